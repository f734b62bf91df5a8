import { posix } from 'node:path';
import * as z from 'zod/mini';
import { linesOf, tryParseJson } from '../base/text';

export const RESULT_FORMAT = 1;

const recordSchema = z.object({
  format: z.literal(RESULT_FORMAT),
  tool: z.string(),
  command: z.string(),
  cwd: z.string(),
  job: z.string(),
  /** The name of the allocation that it ran in. */
  allocation: z.string(),
});

export type ResultRecord = z.infer<typeof recordSchema>;

/** What a collection has left on the cluster. */
export interface Result {
  /** A directory or, for most that were collected by hand, a file. */
  readonly path: string;
  readonly summaryDirectory: string;
  readonly tool: string;
  /** In milliseconds since 1970. */
  readonly madeAt: number;
  /** Undefined for one that was collected by hand. */
  readonly record: ResultRecord | undefined;
  /** Partial means that the program failed or was stopped. */
  readonly state: 'running' | 'complete' | 'partial';
  readonly hasSummary: boolean;
  readonly exitStatus: number | undefined;
  readonly wallSeconds: number | undefined;
  readonly joules: number | undefined;
}

/** Reads lines of TOOL, TIME, HAS_SUMMARY, STATUS, RECORD, SUMMARY_DIRECTORY and PATH, split by tabs. Newest first. */
export function parseResults(stdout: string, liveAllocations: readonly string[]): Result[] {
  const results = linesOf(stdout).flatMap((line): Result[] => {
    const [tool = '', time, hasSummary, status = '', json, summaryDirectory = '', path] = line.split('\t');
    if (!path?.startsWith('/')) return [];
    const record = recordSchema.safeParse(tryParseJson(json)).data;
    const [exit = '', wall, joules] = status.split(' ');
    // One that has lost its job before it could say how it ended is partial too.
    const isRunning = record !== undefined && !hasSummary && liveAllocations.includes(record.allocation);
    return [
      {
        path,
        summaryDirectory,
        tool: record?.tool ?? tool,
        madeAt: (Number(time) || 0) * 1000,
        record,
        state: isRunning ? 'running' : !record || exit === '0' ? 'complete' : 'partial',
        hasSummary: Boolean(hasSummary),
        exitStatus: /^\d+$/.test(exit) ? Number(exit) : undefined,
        wallSeconds: Number(wall) || undefined,
        joules: Number(joules) || undefined,
      },
    ];
  });
  return results.sort((a, b) => b.madeAt - a.madeAt);
}

/** All of perf's files have one name, so theirs includes the directory's. */
export const nameOf = ({ path }: Pick<Result, 'path'>): string =>
  posix.basename(path.replace(/\/(?=perf\.data$)/, ' '));

/** The last whole run of the same thing before `result`. */
export function predecessorOf(result: Result, results: readonly Result[]): Result | undefined {
  const isSame = ({ record }: Result): boolean =>
    record !== undefined &&
    (['tool', 'command', 'cwd'] as const).every((field) => record[field] === result.record?.[field]);
  return results.find(
    (other) =>
      isSame(other) &&
      other.state === 'complete' &&
      other.hasSummary &&
      other.path !== result.path &&
      other.madeAt <= result.madeAt,
  );
}
