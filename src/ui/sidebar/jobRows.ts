import type { Cluster } from '../../app/clusters/cluster';
import { describeEnding, describeJob } from '../../app/jobs/describe';
import { jobListOf, type ListedAllocation, type OtherJob } from '../../app/jobs/listing';
import { firstRows, Row, staleRows } from './rows';

const MOST_OTHER_JOBS = 20;

const ICONS = { queued: 'clock', held: 'debug-pause', running: 'vm-running', ending: 'loading~spin', ended: 'history' };

const titleOf = ({ shortId, isOnHost }: { shortId: string; isOnHost?: boolean }): string =>
  isOnHost ? 'Session' : `Job ${shortId}`;

/** The user's allocations, their other jobs, and what has ended lately. */
export function jobRows(cluster: Cluster): Row[] {
  const list = jobListOf(cluster);
  return [
    ...staleRows(list),
    ...list.unknown.map(
      (job) => new Row(titleOf(job), 'warning', { description: job.problem.message, more: job.problem.remedy }),
    ),
    ...list.live.map((allocation) => allocationRow(cluster, allocation)),
    ...firstRows(list.others, MOST_OTHER_JOBS, (job) => otherJobRow(cluster, job)),
    ...list.newer.map((description) => new Row('From a newer version', 'info', { description })),
    ...list.ended.map(
      (ended) =>
        new Row(titleOf(ended), ICONS.ended, {
          description: describeEnding(ended),
          more: 'Click for its log.',
          target: { cluster, ended },
          onClick: 'showJobLog',
        }),
    ),
  ];
}

function allocationRow(cluster: Cluster, allocation: ListedAllocation): Row {
  const { job, state, directory, isHopeless, isAdopted, isKept, caveat } = allocation;
  const note = isAdopted ? 'It is your own job: Stop leaves it running.' : caveat;
  return new Row(titleOf(allocation), isHopeless ? 'error' : ICONS[state], {
    id: `allocation:${cluster.name}:${directory}`,
    description: describeJob(allocation) + (caveat ? ' · needs the connection' : ''),
    more: [job, note].filter(Boolean).join('\n'),
    kind: isKept ? 'allocation.kept' : 'allocation.unkept',
    target: { cluster, allocation },
  });
}

function otherJobRow(cluster: Cluster, job: OtherJob): Row {
  return new Row(titleOf(job), job.state === 'running' ? 'vm' : ICONS[job.state], {
    description: `${job.name} · ${describeJob(job)}`,
    kind: 'job',
    target: { cluster, job: job.fullId },
  });
}
