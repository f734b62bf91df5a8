// A result's answer, for a terminal.
import type { Report } from '../app/results/report';
import { heaviest } from '../base/collections';
import { joinFacts } from '../base/words';
import { CallTree } from '../profile/callTree';
import { figuresOf } from '../profile/figures';
import {
  describeActivities,
  describeCallee,
  describeCost,
  formatSeconds,
  formatShare,
  placeOf,
  titleOf,
  titleOfCall,
} from '../profile/format';
import { describeAdvice, formatBytes, formatGpuSeconds, formatNanoseconds, type NamedTotal } from '../profile/gpu';
import type { GpuUse } from '../profile/gpuUse';
import { shownRunOf } from '../profile/result';
import { titleOfPoint, titleOfTrial } from '../profile/series';
import { lineIn, type SourceLine, type Summary } from '../profile/summary';
import { CPU_TIME, SECONDS } from '../profile/tables';
import type { Output } from './output';

const SHOWN_ROWS = 10;
const SHOWN_ADVICE = 3;
const COST_WIDTH = 11;

interface Step extends Partial<SourceLine> {
  readonly name: string;
  readonly seconds: number;
  readonly totalSeconds: number;
  readonly totalShare: number;
}

/** From the outermost call. It is empty for a result that has no stacks in its tables. */
export function hotPathOf(summary: Summary): Step[] {
  const { costs, metric } = figuresOf(summary);
  if (!costs || !summary.hasStacks) return [];
  const seconds = metric.unit === SECONDS ? metric.total : 0;
  return new CallTree(costs, 'topDown').hotPath().map((call) => ({
    name: titleOf(call.function),
    ...costs.sourceOf(call.places),
    seconds: call.self * seconds,
    totalSeconds: call.total * seconds,
    totalShare: call.total,
  }));
}

export function printSections(
  sections: Readonly<Record<string, readonly string[]>>,
  notes: readonly string[],
  output: Output,
): void {
  const text = Object.entries(sections)
    .flatMap(([title, rows]) => (rows.length > 0 ? [title, ...rows] : []))
    .concat(notes)
    // A source line may hold what a terminal would obey.
    .map((line) => line.replace(/\p{Cc}/gu, '\uFFFD'));
  if (text.length > 0) output.line({}, text.join('\n'));
}

function printSummary(summary: Summary, output: Output): void {
  const { functions, kernels, ranges, calls, lines, advice, mpiCalls, findings, notes, time } = summary;
  const { copies, apiCalls, gpus } = summary;
  const [metric = { ...CPU_TIME, total: 0 }] = summary.metrics;
  const row = (cost: string, share: number, what: string): string =>
    `${cost.padStart(COST_WIDTH)} ${formatShare(share).padStart(6)}  ${what}`;
  const totalRow = ({ nanoseconds, share, name, count }: NamedTotal): string =>
    row(formatNanoseconds(nanoseconds), share, `${name} × ${count}`);
  const idleRow = ({ rank, device, seconds, idleSeconds, activeIdleSeconds }: GpuUse): string =>
    row(
      formatGpuSeconds(idleSeconds),
      idleSeconds / seconds || 0,
      `rank ${rank}, GPU ${device} · ${formatGpuSeconds(activeIdleSeconds)} of it between its first work and its last`,
    );
  const first = <Row extends { share: number }>(rows: readonly Row[]): Row[] =>
    rows.filter(({ share }) => share > 0).slice(0, SHOWN_ROWS);

  const sections = {
    'Wall time':
      time && summary.seconds > 0
        ? [`${formatSeconds(time.wallSeconds).padStart(COST_WIDTH)}  ${describeActivities(time)}`]
        : [],
    Findings: findings.map(({ text }) => `  ${text}`),
    'Hot path': hotPathOf(summary).map((step, depth) => {
      const [share, line] = [step.totalShare, lineIn(step)];
      return row(
        describeCost(metric, { share }),
        share,
        `${' '.repeat(depth)}${joinFacts([step.name, line && placeOf(line)])}`,
      );
    }),
    Lines: first(lines).flatMap((line) => [
      row(describeCost(metric, line), line.share, joinFacts([`${line.file}:${line.line}`, describeCallee(line)])),
      ...(line.text === '' ? [] : [`${' '.repeat(row('', 0, '').length + 2)}${line.text}`]),
    ]),
    Functions: first(functions).map((each) =>
      row(describeCost(metric, each), each.share, `${each.name} (${each.module}${each.isWaiting ? ', waiting' : ''})`),
    ),
    Kernels: first(kernels).map(totalRow),
    'Memory copies': first(copies).map((copy) => joinFacts([totalRow(copy), formatBytes(copy.bytes)])),
    'CUDA API': first(apiCalls).map(totalRow),
    'GPU idle time': heaviest(gpus, ({ idleSeconds }) => idleSeconds, SHOWN_ROWS).map(idleRow),
    'NVTX ranges': first(ranges).map(totalRow),
    'OS calls': first(calls).map(totalRow),
    'MPI calls': first(mpiCalls).map((call) => row(describeCost(metric, call), call.share, titleOfCall(call))),
    Advice: advice.slice(0, SHOWN_ADVICE).map((each) => `  ${describeAdvice(each)}: ${each.text}`),
  };
  printSections(sections, notes, output);
}

/** A series' runs or points come first, and then the profile of one run. It is not for --json. */
export function printReport({ result, summary, study }: Report, output: Output): void {
  const { position } = shownRunOf(result);
  if (result.trials && position) {
    const seconds = (value: number | undefined): string =>
      (value === undefined ? '' : formatSeconds(value)).padStart(COST_WIDTH);
    const sections = study
      ? {
          Points: study.points.map(({ parameters, state, wallSeconds, speedUp, efficiency }) => {
            const figures = [
              speedUp ? `speed-up ${speedUp.toFixed(2)}` : state,
              efficiency && `efficiency ${formatShare(efficiency)}`,
            ];
            return `${seconds(wallSeconds)}  ${joinFacts([titleOfPoint(parameters), ...figures])}`;
          }),
          'What stops scaling, with the time that it loses': study.bottlenecks
            .slice(0, SHOWN_ROWS)
            .map(({ name, lostSeconds }) => `${seconds(lostSeconds)}  ${name}`),
        }
      : {
          Runs: result.trials.map(
            ({ wallSeconds, state }, index) =>
              `${seconds(wallSeconds)}  ${joinFacts([`run ${index + 1}`, state !== 'complete' && state])}`,
          ),
        };
    printSections(sections, [`The profile below is of ${titleOfTrial(position, result.record)}.`], output);
  }
  printSummary(summary, output);
}
