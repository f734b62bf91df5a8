import type { ComputeNode, Queue } from '../../base/batch';
import { formatDuration } from '../../base/duration';
import { counted, joinFacts } from '../../base/words';

/** Well above the largest nodes that are built, which draw about 15 kW. */
const MOST_PLAUSIBLE_WATTS = 30_000;

export const isSuspect = (watts: number | undefined): boolean => watts !== undefined && watts > MOST_PLAUSIBLE_WATTS;

export function describeHardware({ cpus, memoryMib, gpus }: Pick<ComputeNode, 'cpus' | 'memoryMib' | 'gpus'>): string {
  const memory = memoryMib && (memoryMib < 1024 ? `${memoryMib} MiB` : `${Math.round(memoryMib / 1024)} GiB`);
  return joinFacts([counted(cpus, 'CPU'), memory, counted(gpus, 'GPU')]);
}

export function describeNode(node: ComputeNode): string {
  const power = (watts: number | undefined, when: string): string | number | undefined =>
    watts && `${watts} W ${when}${isSuspect(watts) ? ' (suspect)' : ''}`;
  return joinFacts([
    node.state,
    describeHardware(node),
    node.features.join(', '),
    power(node.watts, 'now'),
    power(node.averageWatts, 'on average'),
  ]);
}

export function describeQueue({ isDefault, obstacle, maxWalltimeSeconds, maxNodes }: Queue): string {
  const limits = [maxWalltimeSeconds && formatDuration(maxWalltimeSeconds), counted(maxNodes, 'node')].filter(Boolean);
  return joinFacts([isDefault && 'default', obstacle, limits.length > 0 && `up to ${limits.join(' and ')}`]);
}
