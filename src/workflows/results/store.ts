import { posix } from 'node:path';
import { Problem } from '../../base/problem';
import { lastLines, linesOf } from '../../base/text';
import type { Cluster } from '../../clusters/cluster';
import { whyEnded } from '../../clusters/ending';
import { FRESH_POLL_MS, RESTING_POLL_MS, type Snapshot } from '../../clusters/poller';
import type { DirectorySetting } from '../../clusters/scratch';
import { endReason, liveAllocations } from '../../clusters/status';
import { describeJobEnd } from '../../results/ending';
import { parseResults, type Result } from '../../results/result';
import { parseSummary, type Summary } from '../../results/summary';
import { tailScript } from '../../supervisor/allocationFiles';
import {
  deleteScript,
  listResultsScript,
  locateSummaries,
  readScript,
  reportsScript,
  saveReasonScript,
  vtuneLinkScript,
} from '../../supervisor/resultFiles';
import { profilers } from '../../tools/collect';

/** VTune's server shows only what lies under its own directory. */
export const directoryFor = (tool: string): DirectorySetting =>
  tool === 'vtune' ? 'vtuneDataDirectory' : 'resultsDirectory';

/** The one form in which a result's path is shown: absolute, and with no slash to spare. */
function absolute(cluster: Cluster, path: string): string {
  const home = cluster.loginNode.variables.get('HOME') ?? '/';
  return posix.resolve(home, path.replace(/^~(?=\/|$)/, '.'));
}

export const rootFor = (cluster: Cluster, tool: string): string =>
  absolute(cluster, cluster.config[directoryFor(tool)]);

/** Whether its job was ended from outside, for a reason that has not been saved with it. */
const lacksReason = ({ state, reason, refusal = 'cancelled' }: Result): boolean =>
  (state === 'partial' || state === 'failed') && reason === undefined && refusal.startsWith('cancelled');

async function listAsStored(cluster: Cluster, signal: AbortSignal, roots: readonly string[]): Promise<Result[]> {
  const { poller, config } = cluster;
  // Results can be read while the scheduler is down.
  const poll = (maxAgeMs: number): Promise<Snapshot | undefined> =>
    poller.snapshot(signal, maxAgeMs).catch(() => poller.latest);
  const snapshot = await poll(RESTING_POLL_MS);
  const { stdout } = await cluster.run(listResultsScript(config.stateDirectory, roots, profilers), signal);
  const listing = locateSummaries(stdout, absolute(cluster, config.stateDirectory));

  function resultsBy(known: Snapshot | undefined): Result[] {
    const live = known ? liveAllocations(known) : [];
    const queued = [
      ...live.filter(({ state }) => state === 'queued' || state === 'held'),
      ...(known?.entries.filter(({ isSubmitting, hasStarted }) => isSubmitting && !hasStarted) ?? []),
    ];
    const unknown = known?.unknown.map(({ entry }) => entry) ?? [];
    const namesOf = (list: readonly { record: { name: string } | undefined }[]): string[] =>
      list.flatMap(({ record }) => record?.name ?? []);
    return parseResults(listing, namesOf([...live, ...unknown]), namesOf(queued));
  }
  const results = resultsBy(snapshot);
  // The job of a result that has not ended may be newer than the snapshot, or may have started since.
  const isInDoubt = (result: Result): boolean =>
    result.state === 'queued' ||
    (lacksReason(result) &&
      !result.hasSummary &&
      !snapshot?.entries.some(({ record }) => record?.name === result.record?.allocation));
  return results.some(isInDoubt) ? resultsBy(await poll(FRESH_POLL_MS)) : results;
}

export async function listResults(cluster: Cluster, signal: AbortSignal): Promise<Result[]> {
  const results = await listAsStored(cluster, signal, [rootFor(cluster, 'vtune'), rootFor(cluster, '')]);
  const { latest } = cluster.poller;
  return results.map((result) =>
    lacksReason(result)
      ? { ...result, reason: describeJobEnd((latest && endReason(latest, result.record?.allocation ?? '')) ?? '') }
      : result,
  );
}

/** The result at `path`, or the only one in that directory. */
export async function findResult(cluster: Cluster, path: string, signal: AbortSignal): Promise<Result> {
  const root = absolute(cluster, path);
  const found = await listAsStored(cluster, signal, [root]);
  const result = found.length === 1 ? found[0] : found.find((each) => each.path === root);
  if (result) return lacksReason(result) ? withReason(cluster, result, signal) : result;
  const words = found.length === 0 ? 'there is no result there' : `there are ${found.length} results in it`;
  throw new Problem('result-unreadable', { place: cluster.name, path, words });
}

/** Asks why its job has ended, and saves the answer, since a scheduler soon forgets. */
async function withReason(cluster: Cluster, result: Result, signal: AbortSignal): Promise<Result> {
  const { allocation = '', job = '' } = result.record ?? {};
  const words = await whyEnded(cluster, allocation, job, signal);
  const reason = describeJobEnd(words ?? '');
  if (words !== undefined) await cluster.run(saveReasonScript(result.path, reason), signal);
  return { ...result, reason };
}

export async function lastLinesOfLog(cluster: Cluster, { path }: Result, signal: AbortSignal): Promise<string> {
  return lastLines((await cluster.run(tailScript(path, 'output.log'), signal)).stdout);
}

export async function readSummary(cluster: Cluster, result: Result, signal: AbortSignal): Promise<Summary> {
  const summary = parseSummary(await readSummaryFile(cluster, result, 'summary.tsv', signal));
  if (summary) return summary;
  const words = 'its summary is damaged, or from a newer Remote Profiler';
  throw new Problem('result-unreadable', { place: cluster.name, path: result.path, words });
}

export async function readSummaryFile(
  cluster: Cluster,
  { path, summaryDirectory }: Result,
  file: 'summary.tsv' | 'stacks.tsv',
  signal: AbortSignal,
): Promise<string> {
  const { status, stdout, stderr } = await cluster.run(readScript(summaryDirectory, file), signal);
  if (status !== 0) throw new Problem('result-unreadable', { place: cluster.name, path, words: lastLines(stderr) });
  return stdout;
}

export async function deleteResult(cluster: Cluster, result: Result, signal: AbortSignal): Promise<void> {
  const { status, stderr } = await cluster.run(deleteScript(result.path, result.summaryDirectory), signal);
  if (status !== 0) throw new Problem('state-unwritable', { place: cluster.name, words: lastLines(stderr) });
}

/** The paths of the tool's own files in a result: one for each rank. */
export async function listReports(cluster: Cluster, { path, tool }: Result, signal: AbortSignal): Promise<string[]> {
  const marker = profilers.find(({ id }) => id === tool)?.marker ?? '';
  return linesOf((await cluster.run(reportsScript(path, marker), signal)).stdout);
}

/** The path in VTune's GUI that opens `result`: for one of ours, its first rank. */
export async function vtunePathOf(cluster: Cluster, result: Result, signal: AbortSignal): Promise<string> {
  const { stdout } = await cluster.run(vtuneLinkScript(rootFor(cluster, 'vtune'), result.path), signal);
  return `/ui/${stdout.trimEnd().split('/').map(encodeURIComponent).join('/')}`;
}
