import { problemOf, reasonOf } from '../app/results/problems';
import { readReport } from '../app/results/report';
import { findResult, listResults } from '../app/results/store';
import { assertCollected, summarise } from '../app/results/summarise';
import { Problem } from '../base/problem';
import { isUnderWay } from '../profile/result';
import { isEmpty } from '../profile/summary';
import { timelineOf } from '../profile/lanes';
import type { Context, Flags } from './context';
import { hotPathOf, printSummary } from './summary';
import { workOptions } from './work';

const TIMELINE_BUCKETS = 50;

export async function results({ cluster, output, signal }: Context): Promise<void> {
  const loginNode = await cluster.connect(signal);
  const found = await listResults(loginNode, signal);
  for (const result of found) {
    const { path, name, tool, state, madeAt, record, wallSeconds, joules } = result;
    const problem = problemOf(result, undefined, cluster.name);
    const reason = reasonOf(result, cluster.name);
    const fields = {
      path,
      name,
      tool,
      state,
      madeAt: new Date(madeAt).toISOString(),
      command: record?.command,
      wallSeconds,
      joules,
      code: problem?.code,
      reason,
    };
    output.line(fields, [path, tool, state, name, reason].filter(Boolean).join('  '));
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
  const timeline = output.isJson && tables ? timelineOf(tables, TIMELINE_BUCKETS) : undefined;
  output.step(
    {
      ...{ functions, lines, ranks, kernels, ranges, calls, advice, missingRanks, state, reason },
      ...{
        time,
        mpiCalls,
        regions,
        threads,
        metrics,
        findings,
        notes,
        ownShare,
        timeline,
        hotPath: hotPathOf(summary),
      },
    },
    '',
  );
  printSummary(summary, output);
  for (const warning of [...(problem ? [problem.message] : []), ...warnings]) cluster.log.warn(warning);
}
