import { Problem } from '../../base/problem';
import { lastLines, linesOf } from '../../base/text';
import type { Cluster } from '../../clusters/cluster';
import { RESTING_POLL_MS } from '../../clusters/poller';
import type { DirectorySetting } from '../../clusters/scratch';
import { liveAllocations } from '../../clusters/status';
import { parseResults, type Result } from '../../results/result';
import { parseSummary, type Summary } from '../../results/summary';
import {
  deleteScript,
  listResultsScript,
  readScript,
  reportsScript,
  vtuneLinkScript,
} from '../../supervisor/resultFiles';
import { profilers } from '../../tools/collect';

/** VTune's server shows only what lies under its own directory. */
export const directoryFor = (tool: string): DirectorySetting =>
  tool === 'vtune' ? 'vtuneDataDirectory' : 'resultsDirectory';

export function rootFor({ config }: Cluster, tool: string): string {
  return config[directoryFor(tool)].replace(/\/+$/, '');
}

export async function listResults(
  cluster: Cluster,
  signal: AbortSignal,
  roots = [rootFor(cluster, 'vtune'), rootFor(cluster, '')],
): Promise<Result[]> {
  // Results can be read while the scheduler is down.
  const snapshot = await cluster.poller.snapshot(signal, RESTING_POLL_MS).catch(() => cluster.poller.latest);
  const live = snapshot ? liveAllocations(snapshot).filter(({ state }) => state !== 'ending') : [];
  const { stdout } = await cluster.run(listResultsScript(cluster.config.stateDirectory, roots, profilers), signal);
  return parseResults(
    stdout,
    live.map(({ record }) => record.name),
  );
}

/** The result at `path`, or the only one in that directory. */
export async function findResult(cluster: Cluster, path: string, signal: AbortSignal): Promise<Result> {
  const root = path.replace(/(?<=.)\/+$/, '').replace(/^(?![~/])/, '~/');
  const found = await listResults(cluster, signal, [root]);
  const result = found.length === 1 ? found[0] : found.find((each) => each.path.endsWith(root.replace(/^~/, '')));
  if (result) return result;
  const words = found.length === 0 ? 'there is no result there' : `there are ${found.length} results in it`;
  throw new Problem('result-unreadable', { place: cluster.name, path, words });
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
