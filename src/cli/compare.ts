import { InvalidArgumentError } from 'commander';
import { describePassedOver, type Comparison } from '../app/results/comparison';
import { titleOfResult } from '../app/results/describe';
import { describeVerdict, evidenceFor, formatterFor, outcomeOf, type Outcome } from '../app/results/outcome';
import { counted } from '../base/words';
import { formatChange } from '../profile/view/difference';
import { EXIT_FAILED, type Context, type Flags } from './context';
import type { Output } from './output';
import { reportAt } from './results';
import { printSections } from './summary';

const SHOWN_CHANGES = 15;

export interface CompareFlags extends Flags {
  readonly failIfSlower?: number;
  readonly anyway?: boolean;
}

export function readPercent(text: string): number {
  if (!/^\s*(\d+\.?\d*|\.\d+)\s*%?\s*$/.test(text)) throw new InvalidArgumentError('expected a percentage, such as 5');
  return parseFloat(text);
}

function printOutcome(outcome: Outcome, title: string, output: Output): void {
  const { changes, measure } = outcome;
  const format = formatterFor(measure);
  const shown = changes.filter(({ isNoise }) => !isNoise).slice(0, SHOWN_CHANGES);
  const noise = counted(changes.filter(({ isNoise }) => isNoise).length, 'row');
  const sections = {
    [describeVerdict(outcome)]: evidenceFor(outcome, title).map((text) => `  ${text}`),
    Changes: shown.map(
      ({ name, before, after }) =>
        `${formatChange(after - before, format).padStart(11)}  ${name}, from ${format(before)} to ${format(after)}`,
    ),
  };
  printSections(sections, noise === '' ? [] : [`Within the noise: ${noise}.`], output);
}

/** A new result's verdict against its baseline, or why it has none. It is not for --json. */
export function printComparison({ baseline, passedOver }: Comparison, output: Output): void {
  if (baseline) {
    const { outcome, result } = baseline;
    printOutcome(outcome, `${titleOfResult(result)}${result.isPinned ? ', pinned' : ''}`, output);
  }
  if (passedOver) printSections({}, [describePassedOver(passedOver)], output);
}

/** The same, as a field of a JSON line. */
export function verdictOf({ baseline }: Comparison): Record<string, unknown> | undefined {
  const verdict = baseline?.outcome.verdict;
  return (
    verdict && { baseline: baseline.result.path, verdict: verdict.kind, change: verdict.change, margin: verdict.margin }
  );
}

/** As a check, it fails where the program is surely slower, by more than the limit, and where it cannot compare. */
export async function compare(context: Context, paths: readonly [string, string], flags: CompareFlags): Promise<void> {
  const { cluster, output } = context;
  const before = await reportAt(context, paths[0], flags);
  const after = await reportAt(context, paths[1], flags);
  const outcome = outcomeOf(before, after);
  const { differences, measure, sameBinary } = outcome;
  const verdict = differences.length === 0 || flags.anyway ? outcome.verdict : undefined;
  const reason = differences.length > 0 ? differences.join('; ') : 'a run has no time';

  if (output.isJson) {
    const changes = verdict
      ? outcome.changes.map(({ source, ...change }) => ({ ...change, ...(typeof source === 'object' && source) }))
      : [];
    const figures = {
      change: verdict?.change ?? null,
      margin: verdict?.margin ?? null,
      measure,
      before: outcome.before,
      after: outcome.after,
    };
    output.line(
      {
        verdict: verdict?.kind ?? 'incomparable',
        ...figures,
        differences,
        isSameBinary: sameBinary !== undefined,
        changes,
      },
      '',
    );
  } else if (verdict) printOutcome(outcome, titleOfResult(before.result), output);
  else
    printSections(
      {},
      [`incomparable: ${reason}.${outcome.verdict ? ' To compare them all the same, add --anyway.' : ''}`],
      output,
    );

  const limit = flags.failIfSlower;
  if (limit === undefined || (verdict && 100 * verdict.change <= limit)) return;
  if (verdict && verdict.kind !== 'slower') {
    cluster.log.warn(
      `It may be over ${limit}% slower, but the runs are too few or too noisy to tell. Collect both with --repeat 5.`,
    );
    return;
  }
  cluster.log.warn(verdict ? `The check has failed: it is over ${limit}% slower.` : `The check has failed: ${reason}.`);
  process.exitCode = EXIT_FAILED;
}
