import { setTimeout as delay } from 'node:timers/promises';
import type { Job, JobAddress } from '../../base/batch';
import { Problem } from '../../base/problem';
import { commandLine } from '../../base/shell';
import { digestOf, lastLines } from '../../base/text';
import { parsePublicKeys } from '../../ssh/keys/identity';
import { confirmScript, joinScript, removeScript, type AllocationPlan } from '../../supervisor/launchFiles';
import { Allocation } from '../allocations/allocation';
import { findOrMake, newName, planAllocation } from '../allocations/reserve';
import { claim, submit } from '../allocations/submit';
import { isSchedulerSilent, RESTING_POLL_MS } from '../jobs/poller';
import { isInJob, liveAllocations, type Snapshot } from '../jobs/snapshot';
import type { LoginNode } from '../loginNode';
import { RouteSearch } from '../routes/search';

const FIRST_POLL_MS = 2000;

/**
 * The user's waiting or running job with this id. Its short form will do. Where the login node serves
 * several clusters, their numbers overlap: then it is the job on the cluster that the settings name, or ID@CLUSTER.
 */
export function findJob(loginNode: LoginNode, { jobs }: Snapshot, typed: string): Job | undefined {
  const named = jobs.filter((job) => job.state !== 'ended' && isNamedBy(loginNode, job, typed));
  const usual = loginNode.destinationsOf()?.split(',') ?? [];
  const [first, second] = named;
  const preferred = named.filter(({ destination }) => (destination ? usual.includes(destination) : usual.length === 0));
  if (!second || preferred.length === 1) return preferred[0] ?? first;
  throw new Problem('job-ambiguous', { place: loginNode.name, job: typed, choices: named.map(fullIdOf) });
}

export function isNamedBy({ scheduler }: LoginNode, job: JobAddress, typed: string): boolean {
  const { id } = job;
  return [id, fullIdOf(job), scheduler.jobIds.shorten?.(id)].includes(typed) || id.startsWith(`${typed}.`);
}

export const fullIdOf = ({ id, destination }: JobAddress): string => (destination ? `${id}@${destination}` : id);

/** Starts a supervisor in a job that the user has made, once it runs. Ending that supervisor never ends the job. */
export async function adopt(
  loginNode: LoginNode,
  typedId: string,
  onWait: (job: Job) => void,
  signal: AbortSignal,
): Promise<Allocation> {
  const snapshot = await loginNode.poller.snapshot(signal);
  const named = findJob(loginNode, snapshot, typedId);
  const own = liveAllocations(snapshot).find((live) => named && isInJob(live, named) && live.state !== 'ending');
  if (own) return new Allocation(loginNode, own);

  const { scheduler } = loginNode;
  const job = await awaitRunning(loginNode, typedId, onWait, signal);
  const { id, destination, number, node = '' } = job;
  return findOrMake(loginNode, digestOf([scheduler.id, fullIdOf(job)]), signal, async (directory) => {
    const plan = planAllocation(loginNode, directory, {
      name: newName(),
      scheduler,
      mode: 'detached',
      adopted: id,
      destinations: destination,
    });
    const allocation = new Allocation(
      loginNode,
      { directory, record: plan.record, job: id, destination, number },
      true,
    );
    const command = scheduler.stepCommand?.(job, node, 'supervisor');
    const isOurs = command
      ? (await submit(loginNode, plan, { command: [...command, '/bin/sh'], mode: 'detached' }, job)) !== undefined
      : await joinOverSsh(allocation, node, plan, signal);
    return isOurs ? allocation : undefined;
  });
}

async function awaitRunning(
  loginNode: LoginNode,
  typedId: string,
  onWait: (job: Job) => void,
  signal: AbortSignal,
): Promise<Job> {
  // A job that has just been submitted often starts within seconds, so the pauses are short at first.
  for (let pauseMs = FIRST_POLL_MS; ; pauseMs = Math.min(pauseMs * 2, RESTING_POLL_MS)) {
    const snapshot = await loginNode.poller.snapshot(signal, pauseMs / 2).catch((error: unknown) => {
      if (!isSchedulerSilent(error)) throw error;
    });
    const job = snapshot && findJob(loginNode, snapshot, typedId);
    if (snapshot && !job) throw new Problem('job-unknown', { place: loginNode.name, job: typedId });
    if (job?.state === 'running') return job;
    if (job) onWait(job);
    await delay(pauseMs, undefined, { signal });
  }
}

/** Nothing of ours is in the job yet to report the node's keys, so the login node is asked what it sees. */
async function joinOverSsh(
  allocation: Allocation,
  name: string,
  plan: AllocationPlan,
  signal: AbortSignal,
): Promise<boolean> {
  const { loginNode, job } = allocation;
  const hostKeys = parsePublicKeys(
    (await loginNode.run(commandLine(['ssh-keyscan', '-T', '10', name]), signal)).stdout,
  );
  const { connection } = await new RouteSearch(
    { allocation, name, machine: undefined, hostKeys, isSupervised: false },
    signal,
  ).find('user');
  try {
    if (!(await claim(loginNode, plan, []))) return false;
    // The processes of an array's member know it by its number.
    const script = joinScript(plan, allocation.address.number ?? job, loginNode.scheduler.inJob?.idVariable ?? '');
    const { status, stderr } = await connection.run(script);
    await loginNode.run(status === 0 ? confirmScript(plan.path, allocation.address) : removeScript(plan.path));
    if (status !== 0) throw new Problem('route-failed', { place: name, detail: lastLines(stderr), job });
    return true;
  } finally {
    connection.close();
  }
}
