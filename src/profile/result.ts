import * as z from 'zod/mini';
import { groupBy } from '../base/collections';
import { titleOfPoint, type Position } from './series';
import { typicalOf } from './verdict';

export const RESULT_FORMAT = 1;
/** A longer diff is not kept. */
export const MOST_DIFF_BYTES = 1e6;

const syncedSchema = z.object({
  /** The absolute path, on the user's computer, of the folder that was sent. */
  folder: z.string(),
  /** The absolute paths of `cwd` on the cluster: as it is named and, if that differs, with its links resolved. */
  directories: z.array(z.string()),
});

export type Synced = z.infer<typeof syncedSchema>;

export const recordSchema = z.object({
  format: z.literal(RESULT_FORMAT),
  tool: z.string(),
  command: z.string(),
  cwd: z.string(),
  job: z.string(),
  /** The name of the allocation that it ran in. */
  allocation: z.string(),
  // Version 0.1 wrote none of the rest.
  synced: z.optional(syncedSchema),
  /** The task's fields that say how the tool records, with their defaults filled in. */
  options: z.optional(z.record(z.string(), z.unknown())),
  repeat: z.optional(z.number()),
  vary: z.optional(z.object({ name: z.string(), values: z.readonly(z.array(z.string())) })),
});

export type ResultRecord = z.infer<typeof recordSchema>;

/** What a run has found on its node. */
export interface Conditions {
  readonly profiledRanks: number;
  readonly ranks: number;
  /** Its CPUs and GPUs, in words. */
  readonly nodeKind: string;
}

/** What a collection has left on the cluster. */
export interface Result {
  /** A directory or, for most that were collected by hand, a file. */
  readonly path: string;
  readonly summaryDirectory: string;
  /** The name that the user has given it. */
  readonly name: string | undefined;
  readonly tool: string;
  /** In milliseconds since 1970. */
  readonly madeAt: number;
  /** Undefined for one that was collected by hand. */
  readonly record: ResultRecord | undefined;
  /** A partial result's program failed or was stopped. A failed result's program never ran under the tool. */
  readonly state: 'queued' | 'running' | 'complete' | 'partial' | 'failed';
  /** Why it is partial or has failed. Undefined if only the scheduler knows, or if `refusal` says why. */
  readonly reason: string | undefined;
  /** Why it has no summary: a problem's code, and perhaps a detail. */
  readonly refusal: string | undefined;
  readonly hasSummary: boolean;
  readonly exitStatus: number | undefined;
  /** The program's wall time where the tool knows it, and otherwise the whole command's. */
  readonly wallSeconds: number | undefined;
  readonly commandSeconds: number | undefined;
  readonly joules: number | undefined;
  readonly conditions?: Conditions | undefined;
  /** The git commit that its code was based on. */
  readonly commit?: string | undefined;
  /** Later runs of its task are compared with it. */
  readonly isPinned?: boolean | undefined;
  /** In a series, the trials that have started, in their order. Each is a result itself. */
  readonly trials?: readonly Result[];
  /** In a trial, where it stands in its series. */
  readonly position?: Position;
}

export const isUnderWay = ({ state }: Result): boolean => state === 'queued' || state === 'running';

/** The series' directory, if the path is a trial's. */
export const seriesAbove = (path: string): string | undefined => /^(.*)\/trial-\d+$/.exec(path)?.[1];

/** The directory that has a result's record, log and revision. A trial's are those of its series. */
export const rootOf = ({ path, position }: Result): string => (position && seriesAbove(path)) ?? path;

export const isWhole = ({ state, hasSummary }: Result): boolean => state === 'complete' && hasSummary;

export const isStudy = ({ record, trials }: Result): boolean => trials !== undefined && record?.vary !== undefined;

/** A study's trials, by their point's title. Any other result has one point, with no title. */
export const pointsOf = (result: Result): Map<string, Result[]> =>
  groupBy(result.trials ?? [result], ({ position }) => titleOfPoint(position?.parameters));

export const wholeByTime = (trials: readonly Result[]): Result[] =>
  trials.filter(isWhole).sort((a, b) => (a.wallSeconds ?? 0) - (b.wallSeconds ?? 0));

/** The whole runs that stand for a result, the fastest first. A study's are those of its last point that has any. */
export const runsOf = (result: Result): Result[] =>
  [...pointsOf(result).values()].map(wholeByTime).findLast((runs) => runs.length > 0) ?? [];

export const middleOf = <T>(items: readonly T[]): T | undefined => items[(items.length - 1) >> 1];

/** The run whose profile is shown for a result: the median one or, failing that, the best that it has. */
export const shownRunOf = (result: Result): Result =>
  middleOf(runsOf(result)) ?? result.trials?.find(({ hasSummary }) => hasSummary) ?? result.trials?.[0] ?? result;

export const wallTimesOf = (runs: readonly Result[]): number[] => runs.flatMap(({ wallSeconds }) => wallSeconds ?? []);

/** Undefined if none of them has a time. */
export function typicalTimeOf(runs: readonly Result[]): number | undefined {
  const times = wallTimesOf(runs);
  return times.length > 0 ? typicalOf(times) : undefined;
}
