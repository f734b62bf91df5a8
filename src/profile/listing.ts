// Reads what listResults.sh prints.
import { sumOf } from '../base/collections';
import { linesOf, tryParseJson } from '../base/text';
import { describeCause, describeStatus } from './ending';
import {
  isUnderWay,
  isWhole,
  recordSchema,
  typicalTimeOf,
  type Conditions,
  type Result,
  type ResultRecord,
} from './result';
import { isSeries, positionOf, trialCountOf } from './series';

/** With these problems, the command has started, but no rank has run its program under the tool. */
const NO_TOOL = /^(tool-not-found|profiler-failed|\w+-too-old)/;

/** What a result's allocation is doing, if it is still there. */
type JobState = 'queued' | 'running' | undefined;

function conditionsIn(text = ''): Conditions | undefined {
  const [, profiledRanks, ranks, nodeKind] = /^(\d+) (\d+) (.+)$/.exec(text) ?? [];
  return nodeKind === undefined ? undefined : { profiledRanks: Number(profiledRanks), ranks: Number(ranks), nodeKind };
}

function resultIn(
  fields: readonly string[],
  record: ResultRecord | undefined,
  job: JobState,
  name: string | undefined,
): Result {
  const [tool = '', time, hasSummary, status = '', , summaryDirectory = '', path = '', ...more] = fields;
  const [problem, savedReason, conditions, revision = '', pinned] = more;
  const [exit = '', wall, joules, cause = '', programWall] = status.split(' ');
  const exitStatus = /^\d+$/.test(exit) ? Number(exit) : undefined;
  const refusal = hasSummary || !problem?.trim() ? undefined : problem.trim();

  function ownState(): Result['state'] {
    const isOver = [hasSummary, refusal, savedReason, exit === 'ended'].some(Boolean);
    if (!isOver && job) return job;
    if (exit === 'failed' || NO_TOOL.test(refusal ?? '')) return 'failed';
    // One that has lost its job before it could say how it ended is partial too.
    return exit === '0' ? 'complete' : 'partial';
  }
  function ownReason(): string | undefined {
    if (exitStatus) return `the program ${describeStatus(exitStatus)}`;
    if (exit === 'ended' && cause === '') return 'not all of its runs have succeeded';
    // An earlier release recorded no cause.
    return describeCause(exit === 'interrupted' && cause === '' ? 'user' : cause);
  }
  return {
    path,
    summaryDirectory,
    name,
    tool: record?.tool ?? tool,
    madeAt: (Number(time) || 0) * 1000,
    record,
    state: record ? ownState() : 'complete',
    reason: savedReason?.trim() ? savedReason : ownReason(),
    refusal,
    hasSummary: Boolean(hasSummary),
    exitStatus,
    wallSeconds: Number(programWall) || Number(wall) || undefined,
    commandSeconds: Number(wall) || undefined,
    joules: Number(joules) || undefined,
    conditions: conditionsIn(conditions),
    commit: /^[\da-f]{40,64}(?= )/.exec(revision)?.[0],
    isPinned: Boolean(pinned),
  };
}

/** A series' own files only say that it is over. The rest follows from its trials. */
function withTrials(series: Result, record: ResultRecord, trials: readonly Result[]): Result {
  const whole = trials.filter(isWhole);
  const isComplete = whole.length === trialCountOf(record);
  const hasFailed = series.state === 'failed' || (trials.length > 0 && trials.every(({ state }) => state === 'failed'));
  const hasSummary = !isUnderWay(series) && trials.some((trial) => trial.hasSummary);
  return {
    ...series,
    state: isUnderWay(series) ? series.state : isComplete ? 'complete' : hasFailed ? 'failed' : 'partial',
    reason: isComplete ? undefined : series.reason,
    refusal: hasSummary ? undefined : series.refusal,
    hasSummary,
    wallSeconds: record.vary ? undefined : typicalTimeOf(whole),
    commandSeconds: sumOf(trials, ({ commandSeconds = 0 }) => commandSeconds) || undefined,
    joules: sumOf(trials, ({ joules = 0 }) => joules) || undefined,
    conditions: whole.at(-1)?.conditions,
    trials,
  };
}

/** `live` and `queued` are the names of allocations. The newest result comes first. */
export function parseResults(stdout: string, live: readonly string[], queued: readonly string[] = []): Result[] {
  const names = new Map(
    Array.from(stdout.matchAll(/^name\t(\/[^\t\n]*)\t(.+)$/gm), ([, directory, name]) => [directory, name]),
  );
  // A series' trials follow it.
  const groups: (readonly string[])[][] = [];
  for (const fields of linesOf(stdout).map((line) => line.split('\t'))) {
    if (!fields[6]?.startsWith('/')) continue;
    if (fields[0] === 'trial') groups.at(-1)?.push(fields);
    else groups.push([fields]);
  }

  const results = groups.map(([own = [], ...trialRows]) => {
    const record = recordSchema.safeParse(tryParseJson(own[4])).data;
    const { allocation = '' } = record ?? {};
    const job = queued.includes(allocation) ? 'queued' : live.includes(allocation) ? 'running' : undefined;
    const result = resultIn(own, record, job, names.get(own[5]));
    if (!record || !isSeries(record)) return result;
    const trials = trialRows.map((fields) => ({
      ...resultIn(fields, record, isUnderWay(result) ? job : undefined, names.get(fields[5])),
      commit: result.commit,
      position: positionOf(Number(/\d+$/.exec(fields[6] ?? '')), record),
    }));
    return withTrials(result, record, trials);
  });
  return results.sort((a, b) => b.madeAt - a.madeAt);
}
