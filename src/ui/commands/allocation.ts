import { Allocation } from '../../clusters/allocation';
import { requestOf } from '../../clusters/request';
import { liveAllocations } from '../../clusters/status';
import { withProgress } from '../cancellation';
import { reserveOnly } from './reserve';
import type { Services, Target } from './target';

export const keep = (_services: Services, target: Target): Promise<void> => setKept(target, true);
export const releaseWhenIdle = (_services: Services, target: Target): Promise<void> => setKept(target, false);

async function setKept({ cluster, allocation }: Target, isKept: boolean): Promise<void> {
  if (!cluster || !allocation) return;
  await withProgress(cluster.name, `telling job ${allocation.job}`, async (signal) => {
    await cluster.connect(signal);
    await new Allocation(cluster, allocation).keep(isKept, signal);
    await cluster.poller.snapshot(signal);
  });
}

/** Another job with the same request, which the next Profile finds once this one is over. */
export async function reserveFollowOn({ requests }: Services, { cluster, allocation }: Target): Promise<void> {
  if (!cluster || !allocation) return;
  const { record } = allocation;
  await reserveOnly(cluster, requestOf(record) ?? requests.usualFor(cluster), { besides: [record.name] });
}

export async function showJobLog({ documents }: Services, { cluster, allocation, ended, gui }: Target): Promise<void> {
  const snapshot = cluster?.poller.latest;
  const ofGui =
    snapshot && liveAllocations(snapshot).find(({ record }) => record.name === gui?.session.state.allocationName);
  const known = allocation ?? ended ?? ofGui;
  if (!cluster || !known) return;
  const log = await withProgress(cluster.name, `reading the log of job ${known.job}`, async (signal) => {
    await cluster.connect(signal);
    return new Allocation(cluster, known).readLog(signal);
  });
  const heading = ended ? `Job ${ended.job} has ended${ended.reason ? `: ${ended.reason}` : ''}.\n\n` : '';
  await documents.show(`Job ${known.job}.log`, heading + (log || 'It has written no log.\n'));
}
