import type { Problem } from '../../base/problem';
import type { LoginNode } from '../../clusters/loginNode';
import { predecessorOf, type Result } from '../../profile/result';
import { hasLines, type Summary } from '../../profile/summary';
import { profilerWithId } from '../../profilers';
import { readPackedStacks, readPackedSummary, summaryIn } from './contents';
import { problemOf, warningsOf } from './problems';
import { listResults } from './store';

/** Each is gzip in base64. Only format 1 has its stacks apart. */
export interface PackedFiles {
  readonly summary: string;
  readonly stacks?: string | undefined;
}

/** A result with its summary, and all that the user should hear of it. */
export interface Report {
  readonly result: Result;
  readonly summary: Summary;
  /** What it was read from, as it has come from the cluster. */
  readonly files: PackedFiles;
  readonly problem: Problem | undefined;
  readonly warnings: readonly string[];
  /** Its seconds are those of kernels, and not of the CPU. */
  readonly isForGpus: boolean;
  /** What the program needs for its lines to be known, if it lacks them and the tool can have any. */
  readonly linesHint: string | undefined;
}

export interface Comparison {
  readonly report: Report;
  readonly baseline: Report | undefined;
}

export interface Reading {
  readonly signal: AbortSignal;
  /** Directories whose code is not the user's own. */
  readonly vendored: readonly string[];
}

export async function readReport(loginNode: LoginNode, result: Result, { signal, vendored }: Reading): Promise<Report> {
  const files = { summary: await readPackedSummary(loginNode, result, signal) };
  const report = reportOf(loginNode.name, result, files, vendored);
  const { hasStacks, tables } = report.summary;
  if (!hasStacks || tables) return report;
  return { ...report, files: { ...files, stacks: await readPackedStacks(loginNode, result, signal) } };
}

export function reportOf(place: string, result: Result, files: PackedFiles, vendored: readonly string[]): Report {
  const summary = summaryIn(files.summary, place, result, vendored);
  const profiler = profilerWithId(result.tool);
  const isExplained = summary.notes.length > 0 || summary.findings.some(({ kind }) => kind === 'no-debug-info');
  return {
    result,
    summary,
    files,
    problem: problemOf(result, summary, place),
    warnings: warningsOf(result, summary),
    isForGpus: profiler?.isForGpus ?? false,
    linesHint: summary.seconds > 0 && !hasLines(summary) && !isExplained ? profiler?.linesHint : undefined,
  };
}

/** Of two results, the earlier is the baseline. */
export async function readComparison(
  loginNode: LoginNode,
  one: Result,
  other: Result | undefined,
  reading: Reading,
): Promise<Comparison> {
  const [earlier, later] = other && one.madeAt <= other.madeAt ? [one, other] : [other, one];
  const [report, baseline] = await Promise.all([
    readReport(loginNode, later, reading),
    earlier && readReport(loginNode, earlier, reading),
  ]);
  return { report, baseline };
}

/** A result that has just been made, beside the last whole run of the same thing. */
export async function compareWithLast(loginNode: LoginNode, result: Result, reading: Reading): Promise<Comparison> {
  const last = predecessorOf(result, await listResults(loginNode, reading.signal));
  return last
    ? readComparison(loginNode, last, result, reading)
    : readComparison(loginNode, result, undefined, reading);
}
