import type { Job, JobRequest } from '../../base/batch';
import { Problem } from '../../base/problem';
import { Allocation } from '../../clusters/allocations/allocation';
import { reserve, reserveLoginNode } from '../../clusters/allocations/reserve';
import { endReason, entryOf, liveAllocationOf, type LiveAllocation } from '../../clusters/jobs/snapshot';
import type { LoginNode } from '../../clusters/loginNode';
import { adopt } from '../../clusters/ownJobs/adopt';
import type { Cluster } from '../clusters/cluster';
import { allocationsOf } from './listing';

/** Where something is to run. */
export type Placement =
  | { readonly request: JobRequest }
  | { readonly allocation: LiveAllocation }
  /** An allocation that was in use earlier, by its name. */
  | { readonly resume: string }
  /** A job that the user has made, by its id. */
  | { readonly job: string }
  | { readonly onLoginNode: true };

/** `onWait` hears of a job of the user's that has yet to start. */
export async function allocationFor(
  loginNode: LoginNode,
  placement: Placement,
  onWait: (job: Job) => void,
  signal: AbortSignal,
): Promise<Allocation> {
  if ('allocation' in placement) return new Allocation(loginNode, placement.allocation);
  if ('resume' in placement) return resume(loginNode, placement.resume, signal);
  if ('job' in placement) return adopt(loginNode, placement.job, onWait, signal);
  return 'request' in placement ? reserve(loginNode, signal, placement.request) : reserveLoginNode(loginNode, signal);
}

async function resume(loginNode: LoginNode, name: string, signal: AbortSignal): Promise<Allocation> {
  const snapshot = await loginNode.poller.snapshot(signal);
  const live = liveAllocationOf(snapshot, name);
  if (live && live.state !== 'ending') return new Allocation(loginNode, live);
  const job = entryOf(snapshot, name)?.job ?? name;
  throw new Problem('job-ended', {
    place: loginNode.name,
    job,
    detail: endReason(snapshot, name) ?? '',
    isStillRunning: false,
  });
}

/**
 * A second tool needs no second job, so it goes to one of the allocations named in `inUse`. With `takesIdle`, any
 * running job that is not collecting will do too. Otherwise a job is reserved with `request`.
 */
export function usualPlacement(
  cluster: Cluster,
  inUse: readonly (string | undefined)[],
  request: JobRequest,
  takesIdle: boolean,
): Placement {
  const held = allocationsOf(cluster).filter(
    ({ state, isOnHost, record }) => state !== 'ending' && !isOnHost && !record.isJobScript,
  );
  const allocation =
    held.find(({ name }) => inUse.includes(name)) ??
    held.find(({ state, isBusy }) => takesIdle && state === 'running' && !isBusy);
  return allocation ? { allocation } : { request };
}
