import { rowsIn } from '../figures';
import { formatShare } from '../format';
import { describeAdvice, formatNanoseconds, type Advice, type Kernel, type Span } from '../gpu';
import { searchFor } from './links';
import type { Column, Table } from './table';

export const formatGpuSeconds = (seconds: number): string => formatNanoseconds(seconds * 1e9);

export function spanTable<Row extends Span>(kind: string, spans: readonly Row[], counted = 'Count'): Table<Row> {
  return {
    kind,
    noun: kind,
    rows: rowsIn(
      spans,
      ({ name }) => name,
      ({ share }) => share,
    ),
    hasNoise: false,
    labelOf: ({ name }) => ({ name, link: searchFor(name) }),
    columns: [
      { key: 'seconds', heading: 'Time', valueOf: (row) => row.nanoseconds / 1e9, format: formatGpuSeconds },
      { key: 'share', heading: 'Share', valueOf: (row) => row.share, format: formatShare },
      { key: 'count', heading: counted, valueOf: (row) => row.count },
    ],
  };
}

export function kernelTable(kernels: readonly Kernel[]): Table<Kernel> {
  const shape = (sizes = ''): string => (sizes.match(/\d+/g) ?? []).join('×').replace(/(×1)+$/, '');
  const format = (percent: number): string => formatShare(percent / 100);
  const measured: Column<Kernel>[] = [
    { key: 'grid', heading: 'Grid', valueOf: (row) => shape(row.grid) },
    { key: 'block', heading: 'Block', valueOf: (row) => shape(row.block) },
    { key: 'compute', heading: 'Compute', valueOf: (row) => row.compute, format },
    { key: 'memory', heading: 'Memory', valueOf: (row) => row.memory, format },
    { key: 'occupancy', heading: 'Occupancy', valueOf: (row) => row.occupancy, format },
    { key: 'registers', heading: 'Registers', valueOf: (row) => row.registers },
  ];
  const table = spanTable('kernel', kernels, 'Launches');
  return { ...table, columns: [...table.columns, ...(kernels.some(({ grid }) => grid !== undefined) ? measured : [])] };
}

export function adviceTable(advice: readonly Advice[]): Table<Advice> {
  return {
    kind: 'advice',
    noun: 'suggestion',
    rows: rowsIn(
      advice,
      ({ kernel, text }) => `${kernel} ${text}`,
      ({ speedUp }) => speedUp / 100,
    ),
    hasNoise: false,
    isProse: true,
    labelOf: (row) => ({
      name: describeAdvice(row),
      detail: row.text,
      link: searchFor(row.kernel),
      csv: { name: row.text, where: row.kernel },
    }),
    columns: [{ key: 'share', heading: 'Speed-up', valueOf: (row) => row.speedUp / 100, format: formatShare }],
  };
}
