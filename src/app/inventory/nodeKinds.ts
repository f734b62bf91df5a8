import type { ComputeNode, JobRequest, Queue } from '../../base/batch';
import { addTo, getOrAdd } from '../../base/collections';
import type { Scheduler } from '../../schedulers/scheduler';

/** Nodes that are alike in all that a request can ask for. */
export interface NodeKind extends Pick<ComputeNode, 'cpus' | 'memoryMib' | 'gpus' | 'features'> {
  readonly id: string;
  readonly nodes: readonly ComputeNode[];
}

/** A feature with more variants than this, such as rack17 or tier0=x4102, says where a node is and not what. */
const MOST_VARIANTS = 8;

const familyOf = (feature: string): string => feature.replace(/=.*|\d+/g, '');

/** The largest kind first. Within each, the features that set it apart come last. */
export function groupByKind(nodes: readonly ComputeNode[]): NodeKind[] {
  const counts = new Map<string, number>();
  for (const { features } of nodes) for (const feature of features) addTo(counts, feature, 1);
  const variants = new Map<string, number>();
  for (const family of [...counts.keys()].map(familyOf)) addTo(variants, family, 1);
  const distinguishing = new Set(
    [...counts.keys()].filter((feature) => (variants.get(familyOf(feature)) ?? 0) <= MOST_VARIANTS),
  );
  const byCommonness = (a: string, b: string): number =>
    (counts.get(b) ?? 0) - (counts.get(a) ?? 0) || (a < b ? -1 : 1);

  const kinds = new Map<string, NodeKind & { nodes: ComputeNode[] }>();
  for (const node of nodes) {
    const { cpus, memoryMib, gpus } = node;
    const features = node.features.filter((feature) => distinguishing.has(feature)).sort(byCommonness);
    // Identical machines report slightly different amounts of memory.
    const id = [cpus, Math.round(Math.log2(memoryMib ?? 1) * 4), gpus, ...features].join();
    const kind = getOrAdd(kinds, id, () => ({ id, cpus, memoryMib, gpus, features, nodes: [] }));
    kind.nodes.push(node);
  }
  return [...kinds.values()].sort((a, b) => b.nodes.length - a.nodes.length);
}

/** Whether each word of `filter` is in the node's name, state, features, queues or note. */
export function matchesFilter(
  { name, state, features, queues, note = '', gpus }: ComputeNode,
  filter: string,
): boolean {
  const text = [name, state, ...features, ...queues, note, gpus > 0 ? 'gpu' : ''].join(' ').toLowerCase();
  return filter
    .toLowerCase()
    .split(/\s+/)
    .every((word) => text.includes(word));
}

/** `usual`, changed as little as it takes to get this node. */
export function requestForNode(
  usual: JobRequest,
  node: ComputeNode,
  queues: readonly Queue[],
  scheduler: Scheduler,
): JobRequest {
  return { ...fittedTo(usual, node, queues, scheduler), features: [], nodes: undefined, node: node.name };
}

export function requestForKind(
  usual: JobRequest,
  { nodes: [node], features }: NodeKind,
  queues: readonly Queue[],
  scheduler: Scheduler,
): JobRequest {
  return { ...(node ? fittedTo(usual, node, queues, scheduler) : usual), features, node: undefined };
}

function fittedTo(
  usual: JobRequest,
  node: ComputeNode,
  queues: readonly Queue[],
  { ownArguments }: Scheduler,
): JobRequest {
  const defaultQueue = queues.find(({ isDefault }) => isDefault)?.name;
  const isOpen = (name: string): boolean => !queues.some((queue) => queue.name === name && queue.obstacle);
  const hasNode = (name: string): boolean => node.queues.length === 0 || node.queues.includes(name);
  const fits = (name: string): boolean => hasNode(name) && isOpen(name);
  const others = [defaultQueue ?? [], node.queues, queues.map(({ name }) => name)].flat();
  return {
    ...usual,
    queue: fits(usual.queue ?? defaultQueue ?? '') ? usual.queue : (others.find(fits) ?? node.queues[0] ?? usual.queue),
    tasks: usual.tasks && Math.min(usual.tasks, node.cpus * (usual.nodes ?? 1)),
    gpus: Math.min(usual.gpus ?? 1, node.gpus) || undefined,
    // Arguments such as -l select=… would win over the chosen node.
    extraArguments: ownArguments?.withoutShape?.(usual.extraArguments) ?? usual.extraArguments,
  };
}
