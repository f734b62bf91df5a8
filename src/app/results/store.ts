import { posix } from 'node:path';
import type { DirectorySetting } from '../../base/catalogue/job';
import { Problem } from '../../base/problem';
import { lastLines, linesOf } from '../../base/text';
import { whyEnded } from '../../clusters/allocations/ending';
import { listScratch } from '../../clusters/files/scratch';
import { FRESH_POLL_MS, RESTING_POLL_MS } from '../../clusters/jobs/poller';
import { endReason, liveAllocations, type Snapshot } from '../../clusters/jobs/snapshot';
import type { LoginNode } from '../../clusters/loginNode';
import { resultsOfTask } from '../../profile/baseline';
import { describeJobEnd } from '../../profile/ending';
import { parseResults } from '../../profile/listing';
import { isUnderWay, rootOf, seriesAbove, shownRunOf, type Result } from '../../profile/result';
import { profilers, profilerWithId } from '../../profilers';
import type { Profiler } from '../../profilers/profiler';
import { tailScript } from '../../supervisor/allocationFiles';
import {
  deleteScript,
  listResultsScript,
  locateSummaries,
  pinScript,
  reportsScript,
  saveNameScript,
  saveReasonScript,
} from '../../supervisor/resultFiles';

export const directoryFor = (tool: string): DirectorySetting =>
  profilerWithId(tool)?.directorySetting ?? 'resultsDirectory';

export const RESULT_DIRECTORIES = [...new Set(profilers.map(({ id }) => directoryFor(id)))];

/** The one form in which a result's path is shown: absolute, and with no slash to spare. */
export function absolutePath(loginNode: LoginNode, path: string): string {
  const home = loginNode.environment.variables.get('HOME') ?? '/';
  return posix.resolve(home, path.replace(/^~(?=\/|$)/, '.'));
}

export const rootFor = (loginNode: LoginNode, tool: string): string =>
  absolutePath(loginNode, loginNode.config[directoryFor(tool)]);

/** Whether its job was ended from outside, for a reason that has not been saved with it. */
const lacksReason = ({ state, reason, refusal = 'cancelled' }: Result): boolean =>
  (state === 'partial' || state === 'failed') && reason === undefined && refusal.startsWith('cancelled');

/** The names of allocations that are known to be over, so that their results do not cause a query at every listing. */
const goneAllocations = new WeakMap<LoginNode['cluster'], Set<string>>();

const lists = (snapshot: Snapshot | undefined, allocation: string): boolean =>
  snapshot?.entries.some(({ record }) => record?.name === allocation) ?? false;

async function listAsStored(loginNode: LoginNode, signal: AbortSignal, roots: readonly string[]): Promise<Result[]> {
  const { poller, config } = loginNode;
  // Results can be read while the scheduler is down.
  const poll = (maxAgeMs: number): Promise<Snapshot | undefined> =>
    poller.snapshot(signal, maxAgeMs).catch(() => poller.latest);
  const snapshot = await poll(RESTING_POLL_MS);
  const { stdout } = await loginNode.run(listResultsScript(config.stateDirectory, roots, profilers), signal);
  const listing = locateSummaries(stdout, absolutePath(loginNode, config.stateDirectory));

  /** An allocation that the scheduler has given no answer about counts as running, since it may be. */
  function resultsBy(known: Snapshot | undefined, unanswered: readonly string[] = []): Result[] {
    const live = known ? liveAllocations(known) : [];
    const queued = [
      ...live.filter(({ state }) => state === 'queued' || state === 'held'),
      ...(known?.entries.filter(({ isSubmitting, hasStarted }) => isSubmitting && !hasStarted) ?? []),
    ];
    const unknown = known?.unknown.map(({ entry }) => entry) ?? [];
    const namesOf = (list: readonly { record: { name: string } | undefined }[]): string[] =>
      list.flatMap(({ record }) => record?.name ?? []);
    return parseResults(listing, [...namesOf([...live, ...unknown]), ...unanswered], namesOf(queued));
  }
  const results = resultsBy(snapshot);

  // A result that has not ended is partial only if its job is gone. That job may also be newer than the snapshot.
  const gone = goneAllocations.get(loginNode.cluster) ?? new Set();
  goneAllocations.set(loginNode.cluster, gone);
  const unlisted = results
    .filter(({ state, hasSummary }) => state !== 'complete' || !hasSummary)
    .flatMap(({ record }) => record?.allocation ?? [])
    .filter((name) => !gone.has(name) && !lists(snapshot, name));
  if (unlisted.length > 0 && parseResults(listing, unlisted).some(isUnderWay)) {
    const fresh = poller.failure ? undefined : await poller.snapshot(signal).catch(() => undefined);
    if (!fresh) return resultsBy(snapshot, unlisted);
    for (const name of unlisted) if (!lists(fresh, name)) gone.add(name);
    return resultsBy(fresh);
  }
  // A job that was queued may have started since.
  return results.some(({ state }) => state === 'queued') ? resultsBy(await poll(FRESH_POLL_MS)) : results;
}

const lastListings = new WeakMap<LoginNode['cluster'], readonly Result[]>();

/** The last listing, for a guess that is not worth a round trip. */
export const recentResults = async (loginNode: LoginNode, signal: AbortSignal): Promise<readonly Result[]> =>
  lastListings.get(loginNode.cluster) ?? listResults(loginNode, signal);

export async function listResults(loginNode: LoginNode, signal: AbortSignal): Promise<Result[]> {
  const results = await listAsStored(
    loginNode,
    signal,
    RESULT_DIRECTORIES.map((setting) => absolutePath(loginNode, loginNode.config[setting])),
  );
  lastListings.set(loginNode.cluster, results);
  const { latest } = loginNode.poller;
  return results.map((result) =>
    lacksReason(result)
      ? { ...result, reason: describeJobEnd((latest && endReason(latest, result.record?.allocation ?? '')) ?? '') }
      : result,
  );
}

/** The result or the trial at `path`, or the only result in that directory. */
export async function findResult(loginNode: LoginNode, path: string, signal: AbortSignal): Promise<Result> {
  const root = absolutePath(loginNode, path);
  const series = seriesAbove(root);
  const listed = await listAsStored(loginNode, signal, [series ?? root]);
  const found = listed
    .flatMap((each) => (each.path === series ? (each.trials ?? []) : each))
    .filter((each) => series === undefined || `${each.path}/`.startsWith(`${root}/`));
  const result = found.length === 1 ? found[0] : found.find((each) => each.path === root);
  if (result) return lacksReason(result) ? withReason(loginNode, result, signal) : result;
  const detail = found.length === 0 ? 'there is no result there' : `there are ${found.length} results in it`;
  throw new Problem('result-unreadable', { place: loginNode.name, path, detail, fault: 'not-one-result' });
}

/** Asks why its job has ended, and saves the answer, since a scheduler soon forgets. */
async function withReason(loginNode: LoginNode, result: Result, signal: AbortSignal): Promise<Result> {
  const { allocation = '', job = '' } = result.record ?? {};
  const detail = await whyEnded(loginNode, allocation, job, signal);
  const reason = describeJobEnd(detail ?? '');
  if (detail !== undefined) await loginNode.run(saveReasonScript(result.path, reason), signal);
  return { ...result, reason };
}

export async function lastLinesOfLog(loginNode: LoginNode, result: Result, signal: AbortSignal): Promise<string> {
  return lastLines((await loginNode.run(tailScript(rootOf(result), 'output.log'), signal)).stdout);
}

/** Runs a script that writes in `path`. */
async function alter(loginNode: LoginNode, path: string, script: string, signal: AbortSignal): Promise<void> {
  const { status, stderr } = await loginNode.run(script, signal);
  if (status !== 0) throw new Problem('state-unwritable', { place: loginNode.name, detail: lastLines(stderr), path });
}

export async function nameResult(
  loginNode: LoginNode,
  result: Result,
  name: string,
  signal: AbortSignal,
): Promise<void> {
  await alter(loginNode, result.summaryDirectory, saveNameScript(result.summaryDirectory, name), signal);
}

/** A task has at most one pinned result. */
export async function pinResult(
  loginNode: LoginNode,
  result: Result,
  isPinned: boolean,
  signal: AbortSignal,
): Promise<void> {
  const others = resultsOfTask(result.record, await listResults(loginNode, signal)).filter(
    (other) => other.isPinned && other.path !== result.path,
  );
  const script = pinScript(
    result.path,
    isPinned,
    others.map(({ path }) => path),
  );
  await alter(loginNode, result.path, script, signal);
}

export async function deleteResult(loginNode: LoginNode, result: Result, signal: AbortSignal): Promise<void> {
  await alter(loginNode, result.path, deleteScript(result.path, result.summaryDirectory), signal);
}

/** The paths of the tool's own files in a result: one for each rank. */
export async function listReports(loginNode: LoginNode, result: Result, signal: AbortSignal): Promise<string[]> {
  const { path, tool } = shownRunOf(result);
  const marker = profilerWithId(tool)?.marker ?? '';
  return linesOf((await loginNode.run(reportsScript(path, marker), signal)).stdout);
}

/** Throws for a tool that this version does not have. */
export function profilerFor({ name }: LoginNode, tool: string, path: string): Profiler {
  const profiler = profilerWithId(tool);
  if (!profiler)
    throw new Problem('result-unreadable', {
      place: name,
      path,
      detail: 'it is from a newer Remote Profiler',
      fault: 'newer',
    });
  return profiler;
}

/** A place for results on scratch, or else the one that is in use. */
export async function suggestResultsDirectory(loginNode: LoginNode, signal: AbortSignal): Promise<string> {
  const [scratch] = await listScratch(loginNode, signal);
  return scratch ? `${scratch.path}/results` : loginNode.config.resultsDirectory;
}
