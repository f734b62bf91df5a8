import { setTimeout as delay } from 'node:timers/promises';
import type { JobAddress } from '../../base/batch';
import { isProblem, messageOf, Problem } from '../../base/problem';
import { commandLine } from '../../base/shell';
import { lastLines } from '../../base/text';
import { endScript } from '../../supervisor/allocationFiles';
import type { ClusterContext, PendingRelease } from '../config/config';
import { isInJob, liveAllocations, type Snapshot } from '../jobs/snapshot';
import type { LoginNode } from '../loginNode';
import type { Allocation } from './allocation';

const CONFIRMATION_PAUSES_MS = [0, 500, 1000, 2000, 4000];
/** No client's name starts with this. */
const NO_CLIENTS = 'nobody';

/**
 * Ends the supervisor, and with it the job unless that is the user's own. If that fails, it is tried again at the next
 * connection, where the clients whose names start with `clients` do not count as using it.
 */
export async function release(allocation: Allocation, clients = NO_CLIENTS): Promise<void> {
  const { loginNode, address, path, record, ownsJob } = allocation;
  try {
    await tellToEnd(loginNode, address, endScript(path), ownsJob);
  } catch (error) {
    throw await releaseLater(loginNode.cluster, address.id, { name: record.name, clients }, error);
  }
  await confirm(loginNode, address.id, (snapshot) =>
    liveAllocations(snapshot).some((live) => live.record.name === record.name),
  );
}

/** For an allocation that should go, and could not be released because of `error`. Resolves with the problem to show. */
export async function releaseLater(
  cluster: ClusterContext,
  job: string,
  pending: PendingRelease,
  error: unknown,
): Promise<Problem> {
  await setPending(cluster, pending.name, pending);
  return isProblem(error, 'release-failed')
    ? error
    : new Problem('release-failed', { place: cluster.config.name, job, detail: messageOf(error), willRetry: true });
}

/** With no `pending`, the allocation with this name is taken off the list. */
export async function setPending({ memory }: ClusterContext, name: string, pending?: PendingRelease): Promise<void> {
  const others = ((await memory.pendingReleases.get()) ?? []).filter((each) => each.name !== name);
  await memory.pendingReleases.set(pending ? [...others, pending] : others);
}

/** For a job of the user's own. It is never tried again unasked, since its id may be another job's by then. */
export async function cancelJob(loginNode: LoginNode, address: JobAddress): Promise<void> {
  const job = address.id;
  try {
    await tellToEnd(loginNode, address, '', true);
  } catch (error) {
    throw new Problem('release-failed', { place: loginNode.name, job, detail: messageOf(error), willRetry: false });
  }
  await confirm(loginNode, job, ({ jobs }) =>
    jobs.some((each) => isInJob({ ...address, job }, each) && each.state !== 'ended'),
  );
}

async function tellToEnd(loginNode: LoginNode, address: JobAddress, script: string, cancels: boolean): Promise<void> {
  const { scheduler } = loginNode;
  const result = await loginNode.run(cancels ? `${script}\n${commandLine(scheduler.cancelCommand(address))}` : script);
  if (cancels ? !scheduler.isCancelled(result) : result.status !== 0) throw new Error(lastLines(result.stderr, 2));
  loginNode.log.info(`${cancels ? 'Released' : 'Left'} job ${address.id} on ${loginNode.name}`);
}

/** Gives the cluster a few seconds to show that it is over. */
async function confirm(
  loginNode: LoginNode,
  job: string,
  isStillThere: (snapshot: Snapshot) => boolean,
): Promise<void> {
  try {
    for (const pause of CONFIRMATION_PAUSES_MS) {
      await delay(pause);
      if (!isStillThere(await loginNode.poller.snapshot(loginNode.connection.closed))) return;
    }
  } catch (error) {
    loginNode.log.warn(`The end of job ${job} was not confirmed. ${messageOf(error)}`);
  }
}
