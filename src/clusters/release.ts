import { setTimeout as delay } from 'node:timers/promises';
import { messageOf, Problem } from '../base/problem';
import { commandLine } from '../base/shell';
import { lastLines } from '../base/text';
import { endScript } from '../supervisor/allocationFiles';
import type { Allocation } from './allocation';
import type { Cluster } from './cluster';

const CONFIRMATION_PAUSES_MS = [0, 500, 1000, 2000, 4000];

export function release({ cluster, job, path }: Allocation): Promise<void> {
  return cancelJob(cluster, job, endScript(path));
}

/** Cancels a job, and gives the scheduler a few seconds to show that it is over. */
export async function cancelJob(cluster: Cluster, job: string, firstScript = ''): Promise<void> {
  try {
    const { scheduler } = cluster;
    const result = await cluster.run(`${firstScript}\n${commandLine(scheduler.cancelCommand(job))}`);
    if (!scheduler.isCancelled(result)) throw new Error(lastLines(result.stderr, 2));
  } catch (error) {
    throw new Problem('release-failed', { place: cluster.name, job, words: messageOf(error) });
  }
  cluster.environment.log.info(`Released job ${job} on ${cluster.name}`);

  try {
    for (const pause of CONFIRMATION_PAUSES_MS) {
      await delay(pause);
      const { jobs } = await cluster.poller.snapshot(cluster.connection.closed);
      if (!jobs.some(({ id, state }) => id === job && state !== 'ended')) return;
    }
  } catch (error) {
    cluster.environment.log.warn(`The end of job ${job} was not confirmed. ${messageOf(error)}`);
  }
}
