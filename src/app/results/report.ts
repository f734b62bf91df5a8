import { isProblem, type Problem } from '../../base/problem';
import type { LoginNode } from '../../clusters/loginNode';
import { parseSummary } from '../../profile/read';
import { isStudy, middleOf, pointsOf, runsOf, shownRunOf, wholeByTime, type Result } from '../../profile/result';
import { studyOf, type Study } from '../../profile/scaling';
import { hasLines, type Summary } from '../../profile/summary';
import { profilerWithId } from '../../profilers';
import type { WhenEnded } from '../profiling/follow';
import { readPackedStacks, readPackedSummary, summaryIn, unpack } from './contents';
import { problemOf, warningsOf } from './problems';
import { listResults } from './store';

const MOST_READ_REPEATS = 5;

/** Each is gzip in base64. Only format 1 has its stacks apart. */
export interface PackedFiles {
  readonly summary: string;
  readonly stacks?: string | undefined;
  /** The summaries of more of a series' trials, by their paths. */
  readonly trials?: Readonly<Record<string, string>> | undefined;
}

/** A result with its summary, and all that the user should hear of it. */
export interface Report {
  readonly result: Result;
  /** Of a series, that of the run that is shown. */
  readonly summary: Summary;
  /** All that have been read, by the path of their run. */
  readonly summaries: ReadonlyMap<string, Summary>;
  readonly study: Study | undefined;
  /** What it was read from, as it has come from the cluster. */
  readonly files: PackedFiles;
  readonly problem: Problem | undefined;
  readonly warnings: readonly string[];
  /** Its seconds are those of kernels, and not of the CPU. */
  readonly isForGpus: boolean;
  /** What the program needs for its lines to be known, if it lacks them and the tool can have any. */
  readonly linesHint: string | undefined;
}

export interface Reading {
  readonly signal: AbortSignal;
  /** Directories whose code is not the user's own. */
  readonly vendored: readonly string[];
  readonly ahead?: ReadAhead | undefined;
}

/** What a comparison is likely to need. Asking for it early saves round trips. */
export interface ReadAhead {
  readonly results: Promise<Result[] | undefined>;
  /** Packed, by the path of their run. */
  readonly summaries: ReadonlyMap<string, Promise<string | undefined> | string>;
}

/** For a run that is about to end. Its baseline is most often among the reports that are `atHand`. */
export function readAhead(
  whenEnded: WhenEnded,
  path: string,
  atHand: readonly Report[],
  signal: AbortSignal,
): ReadAhead {
  const summaries = new Map<string, Promise<string | undefined> | string>(
    atHand.flatMap(({ result, files }) =>
      Object.entries({ ...files.trials, [shownRunOf(result).path]: files.summary }),
    ),
  );
  summaries.set(
    path,
    whenEnded((node) => readPackedSummary(node, { path, summaryDirectory: path }, signal)).catch(() => undefined),
  );
  return { results: whenEnded((node) => listResults(node, signal)).catch(() => undefined), summaries };
}

const packedSummaryOf = async (loginNode: LoginNode, run: Result, { signal, ahead }: Reading): Promise<string> =>
  (await ahead?.summaries.get(run.path)) ?? readPackedSummary(loginNode, run, signal);

/** The median run of each of a study's points or, of repeats, a few from the fastest to the slowest. */
function trialsToRead(result: Result): Result[] {
  if (isStudy(result)) return [...pointsOf(result).values()].flatMap((trials) => middleOf(wholeByTime(trials)) ?? []);
  const runs = runsOf(result);
  const step = Math.max(1, (runs.length - 1) / (MOST_READ_REPEATS - 1));
  return Array.from({ length: MOST_READ_REPEATS }, (_, index) => runs[Math.floor(index * step)] ?? []).flat();
}

/** A damaged one is left out, since the rest still tell. */
async function readOtherTrials(
  loginNode: LoginNode,
  result: Result,
  reading: Reading,
): Promise<Record<string, string>> {
  const others = trialsToRead(result).filter(({ path }) => path !== shownRunOf(result).path);
  const entries = others.map(async (trial) => {
    try {
      return [[trial.path, await packedSummaryOf(loginNode, trial, reading)] as const];
    } catch (error) {
      if (!isProblem(error, 'result-unreadable')) throw error;
      loginNode.log.warn(error.message);
      return [];
    }
  });
  return Object.fromEntries((await Promise.all(entries)).flat());
}

export async function readReport(loginNode: LoginNode, result: Result, reading: Reading): Promise<Report> {
  const { signal, vendored } = reading;
  const [summary, trials] = await Promise.all([
    packedSummaryOf(loginNode, shownRunOf(result), reading),
    result.trials && readOtherTrials(loginNode, result, reading),
  ]);
  const files = { summary, trials };
  const report = reportOf(loginNode.name, result, files, vendored);
  const { hasStacks, tables } = report.summary;
  if (!hasStacks || tables) return report;
  return { ...report, files: { ...files, stacks: await readPackedStacks(loginNode, result, signal) } };
}

export function reportOf(place: string, result: Result, files: PackedFiles, vendored: readonly string[]): Report {
  const summary = summaryIn(files.summary, place, result, vendored);
  const summaries = new Map([[shownRunOf(result).path, summary]]);
  for (const [path, packed] of Object.entries(files.trials ?? {})) {
    const other = parseSummary(unpack(packed), vendored);
    if (other) summaries.set(path, other);
  }
  const profiler = profilerWithId(result.tool);
  const isExplained = summary.notes.length > 0 || summary.findings.some(({ kind }) => kind === 'no-debug-info');
  return {
    result,
    summary,
    summaries,
    study: isStudy(result) ? studyOf(result, summaries) : undefined,
    files,
    problem: problemOf(result, summary, place),
    warnings: warningsOf(result, summary),
    // Without tables, a GPU analysis of VTune's has only its kernels' time.
    isForGpus: profiler?.isForGpus ?? (summary.kernels.length > 0 && !summary.tables),
    linesHint: summary.seconds > 0 && !hasLines(summary) && !isExplained ? profiler?.linesHint : undefined,
  };
}
