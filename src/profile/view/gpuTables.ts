import { rowsIn } from '../figures';
import { formatShare } from '../format';
import {
  describeAdvice,
  formatBytes,
  formatGpuSeconds,
  type Advice,
  type Copy,
  type Kernel,
  type NamedTotal,
} from '../gpu';
import type { GpuUse } from '../gpuUse';
import { searchFor } from './links';
import type { Column, Table } from './table';

export function totalsTable<Row extends NamedTotal>(
  kind: string,
  totals: readonly Row[],
  counted = 'Count',
): Table<Row> {
  return {
    kind,
    noun: kind,
    rows: rowsIn(
      totals,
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
  const table = totalsTable('kernel', kernels, 'Launches');
  return { ...table, columns: [...table.columns, ...(kernels.some(({ grid }) => grid !== undefined) ? measured : [])] };
}

export function copyTable(copies: readonly Copy[]): Table<Copy> {
  const table = totalsTable('copy', copies);
  const rateOf = ({ bytes, nanoseconds }: Copy): number | undefined =>
    nanoseconds > 0 ? (1e9 * bytes) / nanoseconds : undefined;
  return {
    ...table,
    noun: 'operation',
    labelOf: ({ name }) => ({ name }),
    columns: [
      ...table.columns,
      { key: 'bytes', heading: 'Size', valueOf: (row) => row.bytes, format: formatBytes },
      { key: 'bytesPerSecond', heading: 'Rate', valueOf: rateOf, format: (rate) => `${formatBytes(rate)}/s` },
    ],
  };
}

export const apiTable = (calls: readonly NamedTotal[]): Table<NamedTotal> => ({
  ...totalsTable('api', calls),
  noun: 'function',
  caption: "This is the CPU's time. A call that waits for the GPU includes the work that it waits for.",
});

export function gpuTable(gpus: readonly GpuUse[]): Table<GpuUse> {
  const nameOf = ({ rank, device }: GpuUse): string => `Rank ${rank}, GPU ${device}`;
  const idleShareOf = ({ idleSeconds, seconds }: GpuUse): number => idleSeconds / seconds || 0;
  const time = (key: keyof GpuUse, heading: string): Column<GpuUse> => ({
    key,
    heading,
    valueOf: (row) => row[key],
    format: formatGpuSeconds,
  });
  return {
    kind: 'gpu',
    noun: 'GPU',
    caption: 'Work that overlaps counts once. Gaps are the idle time between the first work and the last.',
    rows: rowsIn(gpus, nameOf, idleShareOf),
    hasNoise: false,
    labelOf: (row) => ({ name: nameOf(row), onChoose: { ranks: String(row.rank) } }),
    columns: [
      time('idleSeconds', 'Idle'),
      { key: 'idleShare', heading: 'Idle %', valueOf: idleShareOf, format: formatShare },
      time('activeIdleSeconds', 'Gaps'),
      time('kernelSeconds', 'Kernels'),
      time('copySeconds', 'Copies'),
      time('seconds', 'Traced'),
    ],
  };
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
