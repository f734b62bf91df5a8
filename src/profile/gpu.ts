// The totals that a GPU's profiler reports.
import { sumOf } from '../base/collections';
import { numberIn, type RowsOf } from './readTables';

/** All the instances of one kernel, copy, NVTX range or call. Its share is of the time of all rows of its kind. */
export interface NamedTotal {
  readonly name: string;
  readonly nanoseconds: number;
  readonly share: number;
  readonly count: number;
}

/** Only Nsight Compute measures more than its time. */
export interface Kernel extends NamedTotal {
  /** Those of its longest launch. */
  readonly grid: string | undefined;
  readonly block: string | undefined;
  readonly registers: number | undefined;
  /** Percentages of the peak, weighted by each launch's time. */
  readonly compute: number | undefined;
  readonly memory: number | undefined;
  readonly occupancy: number | undefined;
}

/** Memory copies in one direction, or memsets. */
export interface Copy extends NamedTotal {
  readonly bytes: number;
}

export interface Advice {
  /** The most that following it could take off the kernel's time, in percent. */
  readonly speedUp: number;
  readonly rule: string;
  readonly kernel: string;
  readonly text: string;
}

/** Each list has its largest first. */
export interface GpuSummary {
  readonly kernels: readonly Kernel[];
  readonly copies: readonly Copy[];
  /** The CPU's time in CUDA's functions. */
  readonly apiCalls: readonly NamedTotal[];
  readonly ranges: readonly NamedTotal[];
  /** The CPU's time in calls to the operating system. */
  readonly calls: readonly NamedTotal[];
  readonly advice: readonly Advice[];
}

const optionalText = (field = ''): string | undefined => (field === '' ? undefined : field);
const optionalNumber = (field = ''): number | undefined => (field === '' ? undefined : Number(field));

export function readGpuRows(rowsOf: RowsOf): GpuSummary {
  function totals<T>(kind: string, readRest: (fields: string[]) => T): (NamedTotal & T)[] {
    const rows = rowsOf(kind);
    const total = sumOf(rows, ([, , time]) => numberIn(time));
    return rows
      .map(([, name = '', time, count, ...rest]) => {
        const nanoseconds = numberIn(time);
        return { name, nanoseconds, share: nanoseconds / total || 0, count: numberIn(count), ...readRest(rest) };
      })
      .sort((a, b) => b.nanoseconds - a.nanoseconds);
  }

  return {
    kernels: totals('kernel', ([grid, block, compute, memory, occupancy, registers]) => ({
      grid: optionalText(grid),
      block: optionalText(block),
      compute: optionalNumber(compute),
      memory: optionalNumber(memory),
      occupancy: optionalNumber(occupancy),
      registers: optionalNumber(registers),
    })),
    copies: totals('copy', ([bytes]) => ({ bytes: numberIn(bytes) })),
    apiCalls: totals('api', () => ({})),
    ranges: totals('range', () => ({})),
    calls: totals('call', () => ({})),
    advice: rowsOf('advice')
      .map(([, speedUp, rule = '', kernel = '', text = '']) => ({
        speedUp: numberIn(speedUp),
        rule,
        kernel,
        text,
      }))
      .sort((a, b) => b.speedUp - a.speedUp),
  };
}

export function formatNanoseconds(nanoseconds: number): string {
  const size = Math.abs(nanoseconds);
  const [divisor, unit] = size >= 1e9 ? [1e9, 's'] : size >= 1e6 ? [1e6, 'ms'] : [1e3, 'µs'];
  return `${(nanoseconds / divisor).toFixed(2)} ${unit}`;
}

export const formatGpuSeconds = (seconds: number): string => formatNanoseconds(seconds * 1e9);

/** In powers of 1000, as Nsight has them. */
export function formatBytes(bytes: number): string {
  const power = Math.min(4, Math.floor(Math.log10(Math.max(1, bytes)) / 3));
  return power === 0 ? `${Math.round(bytes)} B` : `${(bytes / 1000 ** power).toFixed(2)} ${'kMGT'.charAt(power - 1)}B`;
}

/** The note for each `lack` row. */
const LACKS: Readonly<Record<string, string>> = {
  'graph-nodes':
    'CUDA graphs were timed as wholes, so the kernels and copies in them are not listed, and their gaps count as work. To see into them, give nsys --cuda-graph-trace=node.',
  'range-lanes':
    "The timeline has only a rank's 8 busiest lanes of NVTX ranges. The table counts the other ranges too.",
  events:
    'nsys could not list the events of a report, so its copies, whole CUDA graphs, idle time and timeline are missing.',
};

export const gpuNotesOf = (rowsOf: RowsOf): string[] => rowsOf('lack').flatMap(([, what = '']) => LACKS[what] ?? []);

export const describeAdvice = ({ speedUp, kernel }: Advice): string => `Up to ${speedUp.toFixed(1)}% off ${kernel}`;
