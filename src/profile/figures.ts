// A result's figures for one filter and one metric. Each list is worked out when it is first asked for.
import { itemAt, lazily } from '../base/collections';
import { Costs } from './costs';
import { placeOf } from './format';
import { regionsOf } from './regions';
import { Selection, type Filter } from './selection';
import type { Cost, FunctionTime, LineTime, MetricTotal, Rows, Summary } from './summary';
import { ALL_TIME, CPU_TIME, isCpuTime, SECONDS, type Metric } from './tables';
import { threadsOf, timeOf } from './time';

export interface Figures {
  /** What the shares are of. */
  readonly metric: MetricTotal;
  /** An inlined function has its own cost here. */
  readonly functions: () => Rows<FunctionTime>;
  readonly lines: () => Rows<LineTime>;
  readonly mpiCalls: () => Summary['mpiCalls'];
  readonly regions: () => Summary['regions'];
  readonly threads: () => Summary['threads'];
  readonly wall: () => Pick<Summary, 'time' | 'ranks'>;
  /** Undefined for a result without tables, which cannot be filtered either. */
  readonly costs: Costs | undefined;
}

/** The metrics that the user can choose from. The first is the default. */
export function metricsOf({ tables, metrics }: Summary): Metric[] {
  const measured = tables?.profile.metrics ?? [];
  const events = measured.filter(({ unit }) => unit !== SECONDS);
  const hasOtherTime = measured.some((metric) => metric.unit === SECONDS && !isCpuTime(metric));
  if (metrics[0] && metrics[0].unit !== SECONDS) return events;
  return [CPU_TIME, ...(hasOtherTime ? [ALL_TIME] : []), ...events];
}

/** Rows that have all been made already. */
export function rowsIn<Row>(
  list: readonly Row[],
  searchTextOf: (row: Row) => string,
  shareOf: (row: Row) => number,
): Rows<Row> {
  const at = (index: number): Row => itemAt(list, index);
  const shareAt = (index: number): number => shareOf(at(index));
  return {
    length: list.length,
    shareAt,
    totalShareAt: shareAt,
    searchTextAt: (index) => searchTextOf(at(index)).toLowerCase(),
    make: (indexes) => indexes.map(at),
  };
}

export function figuresOf(summary: Summary, filter: Filter = {}, metricName?: string): Figures {
  const { tables } = summary;
  const shareOf = ({ share }: Cost): number => share;
  const whole = { regions: () => summary.regions, threads: () => summary.threads, wall: () => summary };
  if (!tables) {
    return {
      ...whole,
      metric: { ...CPU_TIME, total: summary.seconds },
      functions: () => rowsIn(summary.functions, ({ name, module }) => `${name} ${module}`, shareOf),
      lines: () => rowsIn(summary.lines, (line) => `${placeOf(line)} ${line.text}`, shareOf),
      mpiCalls: () => summary.mpiCalls,
      costs: undefined,
    };
  }

  const metrics = metricsOf(summary);
  const selection = new Selection(tables, filter);
  const costs = new Costs(selection, metrics.find(({ name }) => name === metricName) ?? metrics[0] ?? CPU_TIME);
  const selected = {
    regions: lazily(() => regionsOf(selection)),
    threads: lazily(() => threadsOf(selection)),
    wall: lazily(() => timeOf(selection)),
  };
  const { metric, sum, functions, lines, mpiCalls } = costs;
  const isFiltered = Object.values(filter).some(Boolean);
  return { ...(isFiltered ? selected : whole), metric: { ...metric, total: sum }, functions, lines, mpiCalls, costs };
}
