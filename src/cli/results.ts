import { problemOf, reasonOf } from '../app/results/problems';
import { readReport } from '../app/results/report';
import { findResult, listResults } from '../app/results/store';
import { assertCollected, summarise } from '../app/results/summarise';
import { Problem } from '../base/problem';
import { joinFacts } from '../base/words';
import { costOf, describeActivities, describeCallee, formatSeconds, formatShare, titleOfCall } from '../profile/format';
import { describeAdvice, formatNanoseconds, type Span } from '../profile/gpu';
import { isUnderWay } from '../profile/result';
import { isEmpty, type Summary } from '../profile/summary';
import { timelineOf } from '../profile/time';
import type { Context, Flags } from './context';
import type { Output } from './output';
import { workOptions } from './work';

const SHOWN_ROWS = 10;
const SHOWN_ADVICE = 3;
const TIMELINE_BUCKETS = 50;

export async function results({ cluster, output, signal }: Context): Promise<void> {
  const loginNode = await cluster.connect(signal);
  const found = await listResults(loginNode, signal);
  for (const result of found) {
    const { path, tool, state, madeAt, record, wallSeconds, joules } = result;
    const problem = problemOf(result, undefined, cluster.name);
    const reason = reasonOf(result, cluster.name);
    const fields = {
      path,
      tool,
      state,
      madeAt: new Date(madeAt).toISOString(),
      command: record?.command,
      wallSeconds,
      joules,
      code: problem?.code,
      reason,
    };
    output.line(fields, [path, tool, state, reason].filter(Boolean).join('  '));
  }
  if (found.length === 0) output.hint(`No results on ${cluster.name}.`);
}

export async function report(context: Context, path: string, options: Flags): Promise<void> {
  const { cluster, output, signal } = context;
  const loginNode = await cluster.connect(signal);
  let result = await findResult(loginNode, path, signal);
  if (isUnderWay(result))
    throw new Problem('result-unreadable', {
      place: cluster.name,
      path: result.path,
      detail: `it is still ${result.state}`,
    });
  await assertCollected(loginNode, result, signal);
  if (!result.hasSummary) {
    output.hint('It has no summary yet, which is being made in a job.');
    result = await summarise(loginNode, result, workOptions(context, options, true));
  }
  const { summary, problem, warnings } = await readReport(loginNode, result, {
    signal,
    vendored: options.vendored ?? [],
  });
  if (problem && summary.complaint && isEmpty(summary)) throw problem;
  const { functions, lines, ranks, kernels, ranges, calls, advice, missingRanks } = summary;
  const { mpiCalls, regions, threads, metrics, findings, notes, ownShare, tables } = summary;
  const { state, reason, wallSeconds } = result;
  // Without tables, only the wall time is known.
  const time = summary.time ?? { wallSeconds };
  const timeline = output.isJson && tables ? timelineOf(tables.profile, tables.places, TIMELINE_BUCKETS) : undefined;
  output.step(
    {
      ...{ functions, lines, ranks, kernels, ranges, calls, advice, missingRanks, state, reason },
      ...{ time, mpiCalls, regions, threads, metrics, findings, notes, ownShare, timeline },
    },
    '',
  );
  printSummary(summary, output);
  for (const warning of [...(problem ? [problem.message] : []), ...warnings]) cluster.log.warn(warning);
}

/** For a person only. */
export function printSummary(summary: Summary, output: Output): void {
  const { functions, kernels, ranges, calls, lines, advice, mpiCalls, findings, notes, time } = summary;
  const row = (cost: string, share: number, what: string): string =>
    `${cost.padStart(11)} ${formatShare(share).padStart(6)}  ${what}`;
  const spanRow = ({ nanoseconds, share, name, count }: Span): string =>
    row(formatNanoseconds(nanoseconds), share, `${name} × ${count}`);
  const tables = {
    'Wall time':
      time && summary.seconds > 0
        ? [`${formatSeconds(time.wallSeconds).padStart(11)}  ${describeActivities(time)}`]
        : [],
    Findings: findings.map(({ text }) => `  ${text}`),
    Functions: functions
      .filter(({ share }) => share > 0)
      .map((each) =>
        row(costOf(summary, each), each.share, `${each.name} (${each.module}${each.isWaiting ? ', waiting' : ''})`),
      ),
    Kernels: kernels.map(spanRow),
    'NVTX ranges': ranges.map(spanRow),
    'OS calls': calls.map(spanRow),
    Lines: lines
      .filter(({ share }) => share > 0)
      .map((line) =>
        row(costOf(summary, line), line.share, joinFacts([`${line.file}:${line.line}`, describeCallee(line)])),
      ),
    'MPI calls': mpiCalls.map((call) => row(formatSeconds(call.seconds), call.share, titleOfCall(call))),
    Advice: advice.slice(0, SHOWN_ADVICE).map((each) => `  ${describeAdvice(each)}: ${each.text}`),
  };
  const text = Object.entries(tables)
    .flatMap(([title, rows]) => (rows.length > 0 ? [title, ...rows.slice(0, SHOWN_ROWS)] : []))
    .concat(notes);
  if (!output.isJson && text.length > 0) output.line({}, text.join('\n'));
}
