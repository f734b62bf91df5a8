import { setTimeout as delay } from 'node:timers/promises';
import { messageOf, Problem } from '../base/problem';
import { commandLine } from '../base/shell';
import { lastLines } from '../base/text';
import type { JobAddress } from '../schedulers/scheduler';
import { endScript } from '../supervisor/allocationFiles';
import type { Allocation } from './allocation';
import type { Cluster } from './cluster';
import type { Snapshot } from './poller';
import { isInJob, liveAllocations } from './status';

const CONFIRMATION_PAUSES_MS = [0, 500, 1000, 2000, 4000];

/** Ends the supervisor, and with it the job unless that is the user's own. */
export async function release({ cluster, address, path, record, ownsJob }: Allocation): Promise<void> {
  await tell(cluster, address, endScript(path), ownsJob);
  await confirm(cluster, address.id, (snapshot) =>
    liveAllocations(snapshot).some((live) => live.record.name === record.name),
  );
}

export async function cancelJob(cluster: Cluster, address: JobAddress): Promise<void> {
  await tell(cluster, address, '', true);
  await confirm(cluster, address.id, ({ jobs }) =>
    jobs.some((job) => isInJob({ ...address, job: address.id }, job) && job.state !== 'ended'),
  );
}

async function tell(cluster: Cluster, address: JobAddress, script: string, cancels: boolean): Promise<void> {
  const job = address.id;
  try {
    const { scheduler } = cluster;
    const result = await cluster.run(cancels ? `${script}\n${commandLine(scheduler.cancelCommand(address))}` : script);
    if (cancels ? !scheduler.isCancelled(result) : result.status !== 0) throw new Error(lastLines(result.stderr, 2));
  } catch (error) {
    throw new Problem('release-failed', { place: cluster.name, job, words: messageOf(error) });
  }
  cluster.environment.log.info(`${cancels ? 'Released' : 'Left'} job ${job} on ${cluster.name}`);
}

/** Gives the cluster a few seconds to show that it is over. */
async function confirm(cluster: Cluster, job: string, isStillThere: (snapshot: Snapshot) => boolean): Promise<void> {
  try {
    for (const pause of CONFIRMATION_PAUSES_MS) {
      await delay(pause);
      if (!isStillThere(await cluster.poller.snapshot(cluster.connection.closed))) return;
    }
  } catch (error) {
    cluster.environment.log.warn(`The end of job ${job} was not confirmed. ${messageOf(error)}`);
  }
}
