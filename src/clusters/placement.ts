import type { Job, JobRequest } from '../schedulers/scheduler';
import { adopt } from './adopt';
import { Allocation } from './allocation';
import type { Cluster } from './cluster';
import { reserve, reserveLoginNode, type Reservation } from './reserve';
import type { LiveAllocation } from './status';

/** Where something is to run. */
export type Placement =
  | { readonly request: JobRequest }
  | { readonly allocation: LiveAllocation }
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
  if ('job' in placement) return adopt(cluster, placement.job, onWait, signal);
  return 'request' in placement ? reserve(cluster, signal, placement.request) : reserveLoginNode(cluster, signal);
}
