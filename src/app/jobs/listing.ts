// A cluster's jobs, as front ends show them.
import type { Job, JobAddress } from '../../base/batch';
import type { Problem } from '../../base/problem';
import {
  caveatOf,
  endedAllocations,
  liveAllocations,
  otherJobs,
  type EndedAllocation,
  type LiveAllocation,
} from '../../clusters/jobs/snapshot';
import { describeNewer } from '../../clusters/jobs/tidy';
import { fullIdOf } from '../../clusters/ownJobs/adopt';
import { isBatchSystem } from '../../schedulers';
import type { Cluster } from '../clusters/cluster';

interface Named {
  /** With its destination, as the user may type it. */
  readonly fullId: string;
  /** The same, without the parts that would crowd a row. */
  readonly shortId: string;
}

export interface ListedAllocation extends LiveAllocation, Named {
  readonly name: string;
  /** Its supervisor is a process on the host itself, and holds no node. */
  readonly isOnHost: boolean;
  /** It is in a job that the user has made. */
  readonly isAdopted: boolean;
  /** Why it may end early. */
  readonly caveat: string | undefined;
}

export interface ListedEnding extends EndedAllocation, Named {
  readonly isOnHost: boolean;
}

/** A job that Remote Profiler has no part in. */
export interface OtherJob extends Job, Named {
  readonly endsAt: number | undefined;
}

export interface JobList {
  /** When it was last up to date, and why it no longer is. */
  readonly takenAt: number | undefined;
  readonly problem: Problem | undefined;
  /** Those on a cluster behind the login node that did not answer. */
  readonly unknown: readonly (Named & { readonly problem: Problem })[];
  readonly live: readonly ListedAllocation[];
  readonly others: readonly OtherJob[];
  /** A sentence for each allocation that this version cannot read. */
  readonly newer: readonly string[];
  /** Those that have ended lately. One that the user has stopped is listed only if its energy is known. */
  readonly ended: readonly ListedEnding[];
}

function idsOf({ loginNode }: Cluster, job: JobAddress): Named {
  const fullId = fullIdOf(job);
  return { fullId, shortId: loginNode.scheduler.jobIds.shorten?.(fullId) ?? fullId };
}

/** As they were last seen. */
export function allocationsOf(cluster: Cluster): ListedAllocation[] {
  return (cluster.snapshot ? liveAllocations(cluster.snapshot) : []).map((live) => ({
    ...live,
    ...idsOf(cluster, { id: live.job, destination: live.destination }),
    name: live.record.name,
    isOnHost: !isBatchSystem(live.record.scheduler),
    isAdopted: live.record.adopted !== undefined,
    caveat: caveatOf(live.record),
  }));
}

export function jobListOf(cluster: Cluster): JobList {
  const { snapshot, pollFailure } = cluster;
  const problem = pollFailure?.problem;
  if (!snapshot) return { takenAt: undefined, problem, unknown: [], live: [], others: [], newer: [], ended: [] };
  const { takenAt } = snapshot;
  return {
    takenAt,
    problem,
    unknown: snapshot.unknown.map((each) => ({
      ...idsOf(cluster, { id: each.entry.job ?? '' }),
      problem: each.problem,
    })),
    live: allocationsOf(cluster),
    others: otherJobs(snapshot).map((job) => ({
      ...job,
      ...idsOf(cluster, job),
      endsAt: job.secondsLeft === undefined ? undefined : takenAt + job.secondsLeft * 1000,
    })),
    newer: snapshot.entries.filter(({ newerFormat }) => newerFormat).map(describeNewer),
    ended: endedAllocations(snapshot)
      .filter(({ wasStopped, joules }) => !wasStopped || joules !== undefined)
      .map((ended) => ({
        ...ended,
        ...idsOf(cluster, { id: ended.job }),
        isOnHost: !isBatchSystem(ended.record.scheduler),
      })),
  };
}

/** Asks the scheduler. */
export async function listAllocations(cluster: Cluster, signal: AbortSignal): Promise<ListedAllocation[]> {
  const loginNode = await cluster.connect(signal);
  const snapshot = await loginNode.poller.snapshot(signal);
  for (const { entry, problem } of snapshot.unknown)
    cluster.log.warn(`Nothing is known of job ${entry.job ?? ''}. ${problem.message}`);
  return allocationsOf(cluster);
}
