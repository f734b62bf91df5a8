import type * as vscode from 'vscode';
import { fullIdOf } from '../../clusters/adopt';
import type { Cluster } from '../../clusters/cluster';
import { describeEnding, describeJob } from '../../clusters/describe';
import type { Job } from '../../clusters/inventory';
import {
  caveatOf,
  endedAllocations,
  liveAllocations,
  otherJobs,
  type EndedAllocation,
  type LiveAllocation,
} from '../../clusters/status';
import { describeNewer } from '../../clusters/tidy';
import { firstRows, row, staleRow } from './items';

const MOST_OTHER_JOBS = 20;
const ICONS = { queued: 'clock', held: 'debug-pause', running: 'vm-running', ending: 'loading~spin', ended: 'history' };

/** Ids of PBS and Torque end in the name of their server, which would crowd out the rest. */
const titleOf = (job: string): string => `Job ${job.replace(/\..*/, '')}`;

/** The user's allocations, their other jobs, and what has ended lately. */
export function jobRows(cluster: Cluster): vscode.TreeItem[] {
  const { latest, failure } = cluster.poller;
  const stale = failure ? [staleRow(failure.problem, latest?.takenAt)] : [];
  if (!latest) return stale;
  return [
    ...stale,
    ...latest.unknown.map(({ entry, problem }) =>
      row(titleOf(entry.job ?? ''), 'warning', problem.message, problem.remedy),
    ),
    ...liveAllocations(latest).map((allocation) => allocationRow(cluster, allocation)),
    ...firstRows(otherJobs(latest), MOST_OTHER_JOBS, (job) => otherJobRow(cluster, job, latest.takenAt)),
    ...latest.entries
      .filter(({ newerFormat }) => newerFormat)
      .map((entry) => row('From a newer version', 'info', describeNewer(entry))),
    ...endedAllocations(latest)
      .filter(({ wasStopped, joules }) => !wasStopped || joules !== undefined)
      .map((ended) => endedRow(cluster, ended)),
  ];
}

function allocationRow(cluster: Cluster, allocation: LiveAllocation): vscode.TreeItem {
  const { job, state, record, directory, destination, isHopeless } = allocation;
  const title = record.scheduler === 'none' ? 'Session' : titleOf(fullIdOf({ id: job, destination }));
  const note = record.adopted === undefined ? caveatOf(record) : 'It is your own job: Stop leaves it running.';
  const description = describeJob(allocation) + (record.mode === 'terminal' ? ' · needs the connection' : '');
  const item = row(title, isHopeless ? 'error' : ICONS[state], description, [job, note].filter(Boolean).join('\n'));
  return Object.assign(item, {
    id: `allocation:${cluster.name}:${directory}`,
    contextValue: allocation.isKept ? 'allocation.kept' : 'allocation',
    cluster,
    allocation,
  });
}

function otherJobRow(cluster: Cluster, job: Job, takenAt: number): vscode.TreeItem {
  const endsAt = job.secondsLeft === undefined ? undefined : takenAt + job.secondsLeft * 1000;
  const item = row(
    titleOf(fullIdOf(job)),
    job.state === 'running' ? 'vm' : ICONS[job.state],
    `${job.name} · ${describeJob({ ...job, endsAt })}`,
  );
  return Object.assign(item, { contextValue: 'job', cluster, job: fullIdOf(job) });
}

function endedRow(cluster: Cluster, ended: EndedAllocation): vscode.TreeItem {
  const title = ended.record.scheduler === 'none' ? 'Session' : titleOf(ended.job);
  const command = { title: 'Show Job Log', command: 'remoteProfiler.showJobLog', arguments: [{ cluster, ended }] };
  return Object.assign(row(title, ICONS.ended, describeEnding(ended), 'Click for its log.'), { command });
}
