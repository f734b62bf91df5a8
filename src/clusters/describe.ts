import { formatDuration, formatStart, formatTimeLeft } from '../base/duration';
import { isSuspect, type ComputeNode, type Queue } from './inventory';
import type { EndedAllocation, LiveAllocation } from './status';

type Part = string | number | false | undefined;

const joined = (parts: readonly Part[]): string => parts.filter(Boolean).join(' · ');

export const counted = (number: number | undefined, noun: string): string =>
  number ? `${number} ${noun}${number > 1 ? 's' : ''}` : '';

export function describeHardware({ cpus, memoryMib, gpus }: Pick<ComputeNode, 'cpus' | 'memoryMib' | 'gpus'>): string {
  const memory = memoryMib && (memoryMib < 1024 ? `${memoryMib} MiB` : `${Math.round(memoryMib / 1024)} GiB`);
  return joined([counted(cpus, 'CPU'), memory, counted(gpus, 'GPU')]);
}

export function describeNode(node: ComputeNode): string {
  const power = (watts: number | undefined, when: string): Part =>
    watts && `${watts} W ${when}${isSuspect(watts) ? ' (suspect)' : ''}`;
  return joined([
    node.state,
    describeHardware(node),
    node.features.join(', '),
    power(node.watts, 'now'),
    power(node.averageWatts, 'on average'),
  ]);
}

export function describeQueue({ isDefault, obstacle, maxWalltimeSeconds, maxNodes }: Queue): string {
  const limits = [maxWalltimeSeconds && formatDuration(maxWalltimeSeconds), counted(maxNodes, 'node')].filter(Boolean);
  return joined([isDefault && 'default', obstacle, limits.length > 0 && `up to ${limits.join(' and ')}`]);
}

export function describeJob(job: Partial<Omit<LiveAllocation, 'state'>> & { state: string }): string {
  const { state, node, endsAt, reason, startsAt, isHopeless, isBusy, idleAt, isKept } = job;
  const idleness = isKept ? 'kept' : idleAt && `idle, released in ${formatTimeLeft(idleAt).replace(' left', '')}`;
  return state === 'running'
    ? joined([node, idleness, endsAt && formatTimeLeft(endsAt), isBusy && 'collecting'])
    : joined([isHopeless ? 'can never run' : state, reason, startsAt && formatStart(startsAt)]);
}

export function describeBlockage(place: string, { job, reason = '' }: LiveAllocation): string {
  return `Job ${job} on ${place} cannot start for now: ${reason.trim()}. That is usually an outage, so it keeps its place in the queue.`;
}

export function describeEnergy(joules: number): string {
  const wattHours = joules / 3600;
  return wattHours >= 1000 ? `${(wattHours / 1000).toFixed(1)} kWh` : `${wattHours.toFixed(1)} Wh`;
}

export function describeEnding({ reason, joules }: EndedAllocation): string {
  return joined(['ended', reason, joules && describeEnergy(joules)]);
}
