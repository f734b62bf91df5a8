import type { JobRequest } from '../../base/batch';
import { formatStart, formatTimeLeft } from '../../base/duration';
import { counted, joinFacts } from '../../base/words';
import { toSettings } from '../../clusters/config/request';
import type { EndedAllocation, LiveAllocation } from '../../clusters/jobs/snapshot';

export function describeJob(job: Partial<Omit<LiveAllocation, 'state'>> & { state: string }): string {
  const { state, node, endsAt, reason, startsAt, isHopeless, isBusy, idleAt, isKept } = job;
  const idleness = isKept ? 'kept' : idleAt && `idle, released in ${formatTimeLeft(idleAt).replace(' left', '')}`;
  return state === 'running'
    ? joinFacts([node, idleness, endsAt && formatTimeLeft(endsAt), isBusy && 'collecting'])
    : joinFacts([isHopeless ? 'can never run' : state, reason, startsAt && formatStart(startsAt)]);
}

export function describeBlockage(place: string, { job, reason = '' }: LiveAllocation): string {
  return `Job ${job} on ${place} cannot start for now: ${reason.trim()}. That is usually an outage, so it keeps its place in the queue.`;
}

export function describeEnergy(joules: number): string {
  const wattHours = joules / 3600;
  return wattHours >= 1000 ? `${(wattHours / 1000).toFixed(1)} kWh` : `${wattHours.toFixed(1)} Wh`;
}

export function describeEnding({ reason, joules }: EndedAllocation): string {
  return joinFacts(['ended', reason, joules && describeEnergy(joules)]);
}

export function describeRequest(request: JobRequest): string {
  const {
    queue,
    account,
    walltime,
    nodes,
    tasks,
    gpus,
    features = [],
    schedulerArgs,
    interactive,
  } = toSettings(request);
  const counts = [counted(nodes, 'node'), counted(tasks, 'task'), counted(gpus, 'GPU')];
  const parts = [
    request.node,
    queue,
    account,
    walltime,
    ...counts,
    ...features,
    schedulerArgs,
    interactive && 'interactive',
  ];
  return joinFacts(parts) || "the site's defaults";
}
