// Reads a result together with its baseline.
import { isProblem, messageOf } from '../../base/problem';
import type { LoginNode } from '../../clusters/loginNode';
import { candidatesFor, differencesBetween, resultsOfTask } from '../../profile/baseline';
import { runsOf, wallTimesOf, type Result } from '../../profile/result';
import { titleOfResult } from './describe';
import { outcomeOf, type Outcome } from './outcome';
import { readReport, type Reading, type Report } from './report';
import { listResults } from './store';

const MOST_HISTORY = 20;

/** A result of the same task, for the chart of its time. */
export interface PastRun extends Pick<Result, 'path' | 'madeAt'> {
  readonly name?: string | undefined;
  readonly times: readonly number[];
}

export interface Comparison {
  readonly report: Report;
  readonly baseline: (Report & { readonly outcome: Outcome }) | undefined;
  /** The result that would have been the baseline, and why it is not. One that differs can be compared all the same. */
  readonly passedOver?: { readonly result: Result; readonly why: string; readonly isReadable: boolean } | undefined;
  /** The earliest first. */
  readonly history?: readonly PastRun[] | undefined;
}

export const comparisonOf = (report: Report, baseline: Report | undefined): Comparison => ({
  report,
  baseline: baseline && { ...baseline, outcome: outcomeOf(baseline, report) },
});

export const describePassedOver = ({ result, why }: NonNullable<Comparison['passedOver']>): string =>
  `It is not compared with ${titleOfResult(result)}: ${why.replace(/\.?$/, '.')}`;

/** However the baseline is damaged, the result itself is shown. */
async function readPair(
  loginNode: LoginNode,
  result: Result,
  earlier: Result | undefined,
  reading: Reading,
): Promise<Comparison> {
  const [report, baseline] = await Promise.allSettled([
    readReport(loginNode, result, reading),
    earlier && readReport(loginNode, earlier, reading),
  ]);
  if (report.status === 'rejected') throw report.reason;
  try {
    if (baseline.status === 'rejected') throw baseline.reason;
    return comparisonOf(report.value, baseline.value);
  } catch (error) {
    reading.signal.throwIfAborted();
    const why = isProblem(error, 'result-unreadable') ? error.facts.detail : `it is damaged (${messageOf(error)})`;
    return {
      report: report.value,
      baseline: undefined,
      passedOver: earlier && { result: earlier, why, isReadable: false },
    };
  }
}

const resultsFor = async (loginNode: LoginNode, { ahead, signal }: Reading): Promise<Result[]> =>
  (await ahead?.results) ?? listResults(loginNode, signal);

/** As far as the listing tells. */
const areAlike = (before: Result, after: Result): boolean =>
  differencesBetween({ result: before }, { result: after }).length === 0;

function historyOf(result: Result, results: readonly Result[]): PastRun[] {
  const alike = resultsOfTask(result.record, results)
    .filter((other) => areAlike(other, result))
    .map((other) => ({ path: other.path, name: other.name, madeAt: other.madeAt, times: wallTimesOf(runsOf(other)) }))
    .filter(({ times }) => times.length > 0);
  const first = Math.max(0, alike.findIndex(({ path }) => path === result.path) - MOST_HISTORY / 2);
  return alike.slice(first, first + MOST_HISTORY).reverse();
}

/** Two results that the user has chosen, which are compared however they differ. */
export async function readComparison(
  loginNode: LoginNode,
  baseline: Result,
  result: Result,
  reading: Reading,
): Promise<Comparison> {
  const [comparison, results] = await Promise.all([
    readPair(loginNode, result, baseline, reading),
    resultsFor(loginNode, reading),
  ]);
  return { ...comparison, history: historyOf(result, results) };
}

/** A result beside its task's pinned baseline, or else the last run before it that was made in the same way. */
export async function compareWithBaseline(loginNode: LoginNode, result: Result, reading: Reading): Promise<Comparison> {
  const results = await resultsFor(loginNode, reading);
  const candidates = candidatesFor(result, results);
  const chosen = candidates.find((other) => areAlike(other, result));
  const comparison = { ...(await readPair(loginNode, result, chosen, reading)), history: historyOf(result, results) };
  const passingOver = (other: Result, differences: readonly string[]): Comparison => ({
    ...comparison,
    passedOver: { result: other, why: differences.join('; '), isReadable: true },
  });

  const { baseline, passedOver } = comparison;
  // Only its summary tells how many ranks a result of version 0.1 had.
  if (baseline?.outcome.differences.length)
    return { ...passingOver(baseline.result, baseline.outcome.differences), baseline: undefined };
  const [best] = candidates;
  return !best || best === chosen || passedOver
    ? comparison
    : passingOver(best, differencesBetween({ result: best }, { result }));
}
