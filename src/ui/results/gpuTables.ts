import { describeAdvice, formatNanoseconds, type Kernel, type Span } from '../../profile/gpu';
import { formatShare } from '../../profile/format';
import type { Summary } from '../../profile/summary';
import type { Table } from './messages';

const cellsOf = ({ share, name, nanoseconds, count }: Span): Table['rows'][number] => [
  share,
  name,
  formatNanoseconds(nanoseconds),
  formatShare(share),
  String(count),
];

export function spanTable(title: string, kind: string, spans: readonly Span[]): Table {
  return { title, headings: [kind, 'Time', 'Share', 'Count'], rows: spans.map(cellsOf) };
}

export function kernelTable({ kernels }: Summary): Table {
  const isMeasured = kernels.some(({ grid }) => grid !== undefined);
  const shape = (sizes = ''): string => (sizes.match(/\d+/g) ?? []).join('×').replace(/(×1)+$/, '');
  const percent = (value: number | undefined): string => (value === undefined ? '' : formatShare(value / 100));
  const metricsOf = ({ grid, block, compute, memory, occupancy, registers }: Kernel): string[] =>
    isMeasured
      ? [shape(grid), shape(block), ...[compute, memory, occupancy].map(percent), String(registers ?? '')]
      : [];
  return {
    title: 'Kernels',
    headings: [
      ...['Kernel', 'Time', 'Share', 'Launches'],
      ...(isMeasured ? ['Grid', 'Block', 'Compute', 'Memory', 'Occupancy', 'Registers'] : []),
    ],
    rows: kernels.map((kernel) => [...cellsOf(kernel), ...metricsOf(kernel)]),
  };
}

export function adviceTable({ advice }: Summary): Table {
  return {
    title: 'Advice',
    headings: [],
    isProse: true,
    rows: advice.map((each) => [each.speedUp / 100, describeAdvice(each), each.text]),
  };
}
