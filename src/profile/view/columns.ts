import { sentence } from '../../base/words';
import { formatAmount, formatSeconds, formatShare } from '../format';
import type { MetricTotal } from '../summary';
import { SECONDS } from '../tables';
import type { Column } from './table';

export const secondsColumn = <Row>(key: string, heading: string, valueOf: (row: Row) => number): Column<Row> => ({
  key,
  heading,
  valueOf,
  format: formatSeconds,
});

/** An amount in the metric's unit, and its share. */
export function costColumns<Row>(
  metric: MetricTotal,
  heading: string,
  shareOf: (row: Row) => number,
  isTotal = false,
): Column<Row>[] {
  const amountKey = metric.unit === SECONDS ? 'seconds' : metric.name;
  const keyOf = (key: string): string => (isTotal ? `total${sentence(key)}` : key);
  const column = (key: string, title: string, scale: number, format: (value: number) => string): Column<Row> => ({
    key: keyOf(key),
    heading: title,
    valueOf: (row) => shareOf(row) * scale,
    format,
    ...(isTotal ? { isTotal } : { ofShare: (share) => share * scale }),
  });
  return [
    column(amountKey, heading, metric.total, (amount) => formatAmount(metric, amount)),
    column('share', `${heading} %`, 1, formatShare),
  ];
}
