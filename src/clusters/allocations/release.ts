import { setTimeout as delay } from 'node:timers/promises';
import type { JobAddress } from '../../base/batch';
import { messageOf, Problem } from '../../base/problem';
import { commandLine } from '../../base/shell';
import { lastLines } from '../../base/text';
import { endScript } from '../../supervisor/allocationFiles';
import { isInJob, liveAllocations, type Snapshot } from '../jobs/snapshot';
import type { LoginNode } from '../loginNode';
import type { Allocation } from './allocation';

const CONFIRMATION_PAUSES_MS = [0, 500, 1000, 2000, 4000];

/** Ends the supervisor, and with it the job unless that is the user's own. */
export async function release({ loginNode, address, path, record, ownsJob }: Allocation): Promise<void> {
  await tell(loginNode, address, endScript(path), ownsJob);
  await confirm(loginNode, address.id, (snapshot) =>
    liveAllocations(snapshot).some((live) => live.record.name === record.name),
  );
}

export async function cancelJob(loginNode: LoginNode, address: JobAddress): Promise<void> {
  await tell(loginNode, address, '', true);
  await confirm(loginNode, address.id, ({ jobs }) =>
    jobs.some((job) => isInJob({ ...address, job: address.id }, job) && job.state !== 'ended'),
  );
}

async function tell(loginNode: LoginNode, address: JobAddress, script: string, cancels: boolean): Promise<void> {
  const job = address.id;
  try {
    const { scheduler } = loginNode;
    const result = await loginNode.run(
      cancels ? `${script}\n${commandLine(scheduler.cancelCommand(address))}` : script,
    );
    if (cancels ? !scheduler.isCancelled(result) : result.status !== 0) throw new Error(lastLines(result.stderr, 2));
  } catch (error) {
    throw new Problem('release-failed', { place: loginNode.name, job, detail: messageOf(error) });
  }
  loginNode.log.info(`${cancels ? 'Released' : 'Left'} job ${job} on ${loginNode.name}`);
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
