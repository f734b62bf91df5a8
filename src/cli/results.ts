import { problemOf, reasonOf } from '../app/results/problems';
import { readReport, type Report } from '../app/results/report';
import { findResult, listResults } from '../app/results/store';
import { assertCollected, summarise } from '../app/results/summarise';
import { Problem } from '../base/problem';
import { isUnderWay } from '../profile/result';
import { isEmpty } from '../profile/summary';
import { timelineOf } from '../profile/lanes';
import { outlineOf } from '../profile/trace';
import { hasTimeline } from '../profile/tables';
import type { Context, Flags } from './context';
import { hotPathOf, printReport } from './summary';
import { workOptions } from './work';

const TIMELINE_BUCKETS = 50;

export async function results({ cluster, output, signal }: Context): Promise<void> {
  const loginNode = await cluster.connect(signal);
  const found = await listResults(loginNode, signal);
  for (const result of found) {
    const { path, name, tool, state, madeAt, record, wallSeconds, joules, commit, isPinned } = result;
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
      commit,
      isPinned,
      code: problem?.code,
      reason,
    };
    output.line(fields, [path, tool, state, isPinned && 'pinned', name, reason].filter(Boolean).join('  '));
  }
  if (found.length === 0) output.hint(`No results on ${cluster.name}.`);
}

/** Reads the result at `path`. If it has no summary, one is made in a job. */
export async function reportAt(context: Context, path: string, flags: Flags): Promise<Report> {
  const { cluster, output, signal } = context;
  const loginNode = await cluster.connect(signal);
  let result = await findResult(loginNode, path, signal);
  if (isUnderWay(result))
    throw new Problem('result-unreadable', {
      place: cluster.name,
      path: result.path,
      detail: `it is still ${result.state}`,
      fault: 'under-way',
    });
  await assertCollected(loginNode, result, signal);
  if (!result.hasSummary) {
    output.hint('It has no summary yet, which is being made in a job.');
    result = await summarise(loginNode, result, workOptions(context, flags, true));
  }
  return readReport(loginNode, result, { signal, vendored: flags.vendored ?? [] });
}

export async function report(context: Context, path: string, flags: Flags): Promise<void> {
  const { cluster, output } = context;
  const found = await reportAt(context, path, flags);
  const { summary, problem, warnings } = found;
  if (problem && summary.complaint && isEmpty(summary)) throw problem;
  if (output.isJson) output.line(jsonOf(found), '');
  else printReport(found, output);
  for (const warning of [...(problem ? [problem.message] : []), ...warnings]) cluster.log.warn(warning);
}

function jsonOf({ result, summary, study }: Report): Record<string, unknown> {
  const { tables, trace } = summary;
  return {
    functions: summary.functions,
    lines: summary.lines,
    ranks: summary.ranks,
    kernels: summary.kernels,
    ranges: summary.ranges,
    calls: summary.calls,
    advice: summary.advice,
    missingRanks: summary.missingRanks,
    state: result.state,
    reason: result.reason,
    // Without tables, only the wall time is known.
    time: summary.time ?? { wallSeconds: result.wallSeconds },
    mpiCalls: summary.mpiCalls,
    regions: summary.regions,
    threads: summary.threads,
    metrics: summary.metrics,
    findings: summary.findings,
    notes: summary.notes,
    ownShare: summary.ownShare,
    timeline: tables && hasTimeline(tables.profile) ? timelineOf(tables, TIMELINE_BUCKETS) : undefined,
    copies: summary.copies,
    apiCalls: summary.apiCalls,
    gpus: summary.gpus,
    gpuTimeline: trace && outlineOf(trace, TIMELINE_BUCKETS),
    hotPath: hotPathOf(summary),
    commit: result.commit,
    runs: result.trials?.map((trial) => ({
      result: trial.path,
      ...trial.position,
      state: trial.state,
      wallSeconds: trial.wallSeconds,
    })),
    ...study,
  };
}
