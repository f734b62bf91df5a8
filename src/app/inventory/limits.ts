import type { ComputeNode, JobRequest, Queue } from '../../base/batch';
import { formatDuration } from '../../base/duration';

/** What a cluster reports of itself. A list that could not be had is empty, and limits nothing. */
export interface Inventory {
  readonly queues: readonly Queue[];
  readonly nodes: readonly ComputeNode[];
  readonly accounts: readonly string[];
}

export type LimitedField = 'queue' | 'account' | 'walltime' | 'nodes' | 'tasks' | 'gpus' | 'features';

export function queueOf({ queue }: JobRequest, { queues }: Inventory): Queue | undefined {
  return queues.find(({ name, isDefault }) => (queue === undefined ? isDefault : name === queue.replace(/@.*/, '')));
}

/** The nodes that the request's queue can give. */
export function nodesFor(request: JobRequest, inventory: Inventory): ComputeNode[] {
  const name = queueOf(request, inventory)?.name;
  return inventory.nodes.filter(({ queues }) => name === undefined || queues.length === 0 || queues.includes(name));
}

/** Where the request is past what the cluster reports. A QOS or a reservation may yet allow it. */
export function checkLimits(request: JobRequest, inventory: Inventory): Partial<Record<LimitedField, string>> {
  const { account, walltimeSeconds = 0, nodes: count, tasks = 0, gpus = 0, features } = request;
  const queue = queueOf(request, inventory);
  const { name = '', obstacle, maxWalltimeSeconds = Infinity, maxNodes = Infinity } = queue ?? {};
  const nodes = nodesFor(request, inventory);
  const fitting = nodes.filter((node) => features.every((feature) => node.features.includes(feature)));
  const most = (field: 'cpus' | 'gpus'): number => fitting.reduce((largest, node) => Math.max(largest, node[field]), 0);
  const mostNodes = Math.min(maxNodes, fitting.length || Infinity);
  const mostTasks = most('cpus') * (count ?? mostNodes);

  const findings: [LimitedField, unknown, string][] = [
    ['queue', request.queue !== undefined && !queue && inventory.queues.length > 0, 'The cluster lists no such queue'],
    ['queue', obstacle, `${name} is closed: ${obstacle ?? ''}`],
    [
      'account',
      account && inventory.accounts.length > 0 && !inventory.accounts.includes(account),
      'It is not one of your accounts',
    ],
    ['walltime', walltimeSeconds > maxWalltimeSeconds, `${name} allows at most ${formatDuration(maxWalltimeSeconds)}`],
    ['nodes', (count ?? 0) > mostNodes, `At most ${mostNodes} can be had`],
    ['tasks', fitting.length > 0 && tasks > mostTasks, `Those nodes have only ${mostTasks} CPUs`],
    ['gpus', fitting.length > 0 && gpus > most('gpus'), `No such node has more than ${most('gpus')}`],
    ['features', nodes.length > 0 && fitting.length === 0, 'No node has all of these'],
  ];
  return Object.fromEntries(findings.flatMap(([field, isPast, warning]) => (isPast ? [[field, warning]] : [])));
}
