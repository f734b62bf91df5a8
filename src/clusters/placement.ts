import { Problem } from '../base/problem';
import type { Job, JobRequest } from '../schedulers/scheduler';
import { adopt } from './adopt';
import { Allocation } from './allocation';
import type { Cluster } from './cluster';
import { reserve, reserveLoginNode, type Reservation } from './reserve';
import { assertKnown, endReason, liveAllocations, type LiveAllocation } from './status';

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
export async function place(
  cluster: Cluster,
  placement: Placement,
  onWait: (job: Job) => void,
  signal: AbortSignal,
): Promise<Reservation> {
  if ('allocation' in placement) return { allocation: new Allocation(cluster, placement.allocation), isNew: false };
  if ('resume' in placement) return resume(cluster, placement.resume, signal);
  if ('job' in placement) return adopt(cluster, placement.job, onWait, signal);
  return 'request' in placement ? reserve(cluster, signal, placement.request) : reserveLoginNode(cluster, signal);
}

async function resume(cluster: Cluster, name: string, signal: AbortSignal): Promise<Reservation> {
  const snapshot = await cluster.poller.snapshot(signal);
  const live = liveAllocations(snapshot).find(({ record, state }) => record.name === name && state !== 'ending');
  if (live) return { allocation: new Allocation(cluster, live), isNew: false };
  assertKnown(snapshot, ({ record }) => record?.name === name);
  const job = snapshot.entries.find(({ record }) => record?.name === name)?.job ?? name;
  throw new Problem('job-ended', {
    place: cluster.name,
    job,
    words: endReason(snapshot, name) ?? '',
    isStillRunning: false,
  });
}
