import { Problem } from '../base/problem';
import { describeAdvice, formatNanoseconds, type Span } from '../results/gpu';
import { isUnderWay } from '../results/result';
import { costOf, describeImbalance, formatSeconds, formatShare, isEmpty, type Summary } from '../results/summary';
import { assertCollected, summarise } from '../workflows/results/collection';
import { flawOf, reasonOf, warningsOf } from '../workflows/results/problems';
import { findResult, listResults, readSummary } from '../workflows/results/store';
import type { Context, Options } from './options';
import type { Output } from './output';
import { workOptions } from './work';

const SHOWN_ROWS = 10;
const SHOWN_ADVICE = 3;

export async function results({ cluster, output, signal }: Context): Promise<void> {
  await cluster.connect(signal);
  const found = await listResults(cluster, signal);
  for (const result of found) {
    const { path, tool, state, madeAt, record, wallSeconds, joules } = result;
    const flaw = flawOf(result, undefined, cluster.name);
    const reason = reasonOf(result, cluster.name);
    const fields = {
      path,
      tool,
      state,
      madeAt: new Date(madeAt).toISOString(),
      command: record?.command,
      wallSeconds,
      joules,
      code: flaw?.code,
      reason,
    };
    output.line(fields, [path, tool, state, reason].filter(Boolean).join('  '));
  }
  if (found.length === 0) output.hint(`No results on ${cluster.name}.`);
}

export async function report(context: Context, path: string, options: Options): Promise<void> {
  const { cluster, output, signal } = context;
  await cluster.connect(signal);
  let result = await findResult(cluster, path, signal);
  if (isUnderWay(result))
    throw new Problem('result-unreadable', {
      place: cluster.name,
      path: result.path,
      words: `it is still ${result.state}`,
    });
  await assertCollected(cluster, result, signal);
  if (!result.hasSummary) {
    output.hint('It has no summary yet, which is being made in a job.');
    result = await summarise(cluster, result, workOptions(context, options, true));
  }
  const summary = await readSummary(cluster, result, signal);
  const flaw = flawOf(result, summary, cluster.name);
  if (flaw && summary.flaw && isEmpty(summary)) throw flaw;
  const { functions, lines, ranks, kernels, ranges, calls, advice, missingRanks } = summary;
  const { state, reason } = result;
  output.step({ functions, lines, ranks, kernels, ranges, calls, advice, missingRanks, state, reason }, '');
  printSummary(summary, output);
  for (const warning of [...(flaw ? [flaw.message] : []), ...warningsOf(result, summary)])
    cluster.environment.log.warn(warning);
}

/** For a person only. */
export function printSummary(summary: Summary, output: Output): void {
  const { functions, kernels, ranges, calls, lines, advice } = summary;
  const row = (cost: string, share: number, what: string): string =>
    `${cost.padStart(11)} ${formatShare(share).padStart(6)}  ${what}`;
  const spanRow = ({ nanoseconds, share, name, count }: Span): string =>
    row(formatNanoseconds(nanoseconds), share, `${name} × ${count}`);
  const tables = {
    Functions: functions.map(({ seconds, share, name, module, isWaiting }) =>
      row(formatSeconds(seconds), share, `${name} (${module}${isWaiting ? ', waiting' : ''})`),
    ),
    Kernels: kernels.map(spanRow),
    'NVTX ranges': ranges.map(spanRow),
    'OS calls': calls.map(spanRow),
    Lines: lines.map((line) => row(costOf(line), line.share, `${line.file}:${line.line}`)),
    Advice: advice.slice(0, SHOWN_ADVICE).map((each) => `  ${describeAdvice(each)}: ${each.text}`),
  };
  const text = Object.entries(tables)
    .flatMap(([title, rows]) => (rows.length > 0 ? [title, ...rows.slice(0, SHOWN_ROWS)] : []))
    .concat(describeImbalance(summary) ?? []);
  if (!output.isJson && text.length > 0) output.line({}, text.join('\n'));
}
