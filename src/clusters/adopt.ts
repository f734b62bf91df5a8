import { setTimeout as delay } from 'node:timers/promises';
import { digestOf } from '../base/digest';
import { isProblem, Problem } from '../base/problem';
import { commandLine } from '../base/shell';
import { lastLines } from '../base/text';
import type { Job, JobAddress } from '../schedulers/scheduler';
import { parsePublicKeys } from '../ssh/keys/identity';
import { confirmScript, joinScript, removeScript, type Blueprint } from '../supervisor/launchFiles';
import { Allocation } from './allocation';
import type { Cluster } from './cluster';
import { RESTING_POLL_MS, type Snapshot } from './poller';
import { blueprintOf, findOrMake, newName, type Reservation } from './reserve';
import { RouteSearch } from './routes/search';
import { isInJob, liveAllocations } from './status';
import { claim, submit } from './submit';

/**
 * The user's waiting or running job with this id. PBS and Torque take the bare number too. Where the login node serves
 * several clusters, their numbers overlap: then it is the job on the cluster that the settings name, or ID@CLUSTER.
 */
export function findJob(cluster: Cluster, { jobs }: Snapshot, typed: string): Job | undefined {
  const named = jobs.filter(
    (job) => job.state !== 'ended' && (job.id === typed || job.id.startsWith(`${typed}.`) || fullIdOf(job) === typed),
  );
  const usual = cluster.destinationsOf()?.split(',') ?? [];
  const [first, second] = named;
  const preferred = named.filter(({ destination }) => (destination ? usual.includes(destination) : usual.length === 0));
  if (!second || preferred.length === 1) return preferred[0] ?? first;
  throw new Problem('job-ambiguous', { place: cluster.name, job: typed, choices: named.map(fullIdOf) });
}

export const fullIdOf = ({ id, destination }: JobAddress): string => (destination ? `${id}@${destination}` : id);

/** Starts a supervisor in a job that the user has made, once it runs. Ending that supervisor never ends the job. */
export async function adopt(
  cluster: Cluster,
  typedId: string,
  onWait: (job: Job) => void,
  signal: AbortSignal,
): Promise<Reservation> {
  const snapshot = await cluster.poller.snapshot(signal);
  const named = findJob(cluster, snapshot, typedId);
  const own = liveAllocations(snapshot).find((live) => named && isInJob(live, named) && live.state !== 'ending');
  if (own) return { allocation: new Allocation(cluster, own), isNew: false };

  const { scheduler } = cluster;
  const job = await awaitRunning(cluster, typedId, onWait, signal);
  const { id, destination, number, node = '' } = job;
  return findOrMake(cluster, digestOf([scheduler.id, fullIdOf(job)]), signal, async (directory) => {
    const blueprint = blueprintOf(cluster, directory, {
      name: newName(),
      scheduler,
      mode: 'detached',
      adopted: id,
      destinations: destination,
    });
    const allocation = new Allocation(cluster, { directory, record: blueprint.record, job: id, destination, number });
    const command = scheduler.stepCommand?.(job, node, 'supervisor');
    const isOurs = command
      ? (await submit(cluster, blueprint, { command: [...command, '/bin/sh'], mode: 'detached' }, job)) !== undefined
      : await joinOverSsh(allocation, node, blueprint, signal);
    return isOurs ? allocation : undefined;
  });
}

async function awaitRunning(
  cluster: Cluster,
  typedId: string,
  onWait: (job: Job) => void,
  signal: AbortSignal,
): Promise<Job> {
  for (;;) {
    const snapshot = await cluster.poller.snapshot(signal, RESTING_POLL_MS).catch((error: unknown) => {
      if (!isProblem(error, 'scheduler-unavailable', 'command-timed-out')) throw error;
    });
    const job = snapshot && findJob(cluster, snapshot, typedId);
    if (snapshot && !job) throw new Problem('job-unknown', { place: cluster.name, job: typedId });
    if (job?.state === 'running') return job;
    if (job) onWait(job);
    await delay(RESTING_POLL_MS, undefined, { signal });
  }
}

/** Nothing of ours is in the job yet to report the node's keys, so the login node is asked what it sees. */
async function joinOverSsh(
  allocation: Allocation,
  name: string,
  blueprint: Blueprint,
  signal: AbortSignal,
): Promise<boolean> {
  const { cluster, job } = allocation;
  const hostKeys = parsePublicKeys((await cluster.run(commandLine(['ssh-keyscan', '-T', '10', name]), signal)).stdout);
  const { link } = await new RouteSearch(
    { allocation, name, machine: undefined, hostKeys, isSupervised: false },
    signal,
  ).find('user');
  try {
    if (!(await claim(cluster, blueprint, []))) return false;
    const { status, stderr } = await link.run(joinScript(blueprint, job));
    await cluster.run(status === 0 ? confirmScript(blueprint.path, allocation.address) : removeScript(blueprint.path));
    if (status !== 0) throw new Problem('route-failed', { place: name, words: lastLines(stderr) });
    return true;
  } finally {
    link.close();
  }
}
