import type { Cluster } from '../../app/clusters/cluster';
import { describeBlockage } from '../../app/jobs/describe';
import type { ListedAllocation } from '../../app/jobs/listing';
import type { News } from '../../app/jobs/watch';
import { formatTimeLeft } from '../../base/duration';
import { offer } from '../kit/notifications';

/** Someone who has waited for less than this is still watching the progress notification. */
const SHORT_WAIT_MS = 20_000;

/** Says that a job has started, cannot start, or is about to end. `isOpening` is whether a GUI waits for it. */
export function announce(cluster: Cluster, allocation: ListedAllocation, news: News, isOpening: boolean): void {
  const { job, node = 'its node', endsAt = 0, idleAt = 0, isAdopted } = allocation;
  const subject = `Job ${job} on ${cluster.name}`;
  const target = { cluster, allocation };
  if (news.kind === 'started') {
    if (isOpening && news.waitedMs < SHORT_WAIT_MS) return;
    offer(
      'information',
      `${subject} has started on ${node}.`,
      isOpening ? {} : { 'Open GUI': 'openGui', 'Open Terminal': 'openTerminal' },
      target,
    );
  } else if (news.kind === 'blocked') {
    offer('warning', describeBlockage(cluster.name, allocation), { Stop: 'stop' }, target);
  } else if (news.kind === 'idle') {
    offer(
      'warning',
      `${subject} is idle, and will be released: ${formatTimeLeft(idleAt)}.`,
      { 'Keep Until Walltime': 'keep' },
      target,
    );
  } else {
    offer(
      'warning',
      `${subject} is near its walltime: ${formatTimeLeft(endsAt)}.`,
      isAdopted ? {} : { 'Reserve a Follow-on': 'reserveFollowOn' },
      target,
    );
  }
}
