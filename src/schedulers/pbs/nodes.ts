import type { ComputeNode, NodeState } from '../../base/batch';
import { readAttributes, type Attributes } from '../pbsFamily/attributes';
import { nodeState, parseMib } from '../pbsFamily/qsub';
import { positive, type Query } from '../scheduler';

const AVAILABLE = 'resources_available.';
const NOT_FEATURES = ['arch', 'host', 'vnode'];

/** With -v, because a host with several vnodes otherwise has the state "<various>". */
export const nodes: Query<ComputeNode[]> = {
  script: 'pbsnodes -av',
  parse({ status, stdout }) {
    const vnodes = status === 0 ? readAttributes(stdout, /^(?=\S+$)/) : undefined;
    if (!vnodes?.every(({ values }) => values.has('state'))) return undefined;

    const hosts = new Map<string, ComputeNode>();
    for (const vnode of vnodes.map(toNode)) {
      const earlier = hosts.get(vnode.name);
      hosts.set(vnode.name, earlier ? merge(earlier, vnode) : vnode);
    }
    return [...hosts.values()];
  },
};

function toNode({ name, values }: Attributes): ComputeNode {
  const available = (resource: string): string | undefined => values.get(AVAILABLE + resource);
  const queue = values.get('queue');
  return {
    name: available('host') ?? name,
    state: nodeState(values.get('state') ?? '', values.has('jobs')),
    cpus: positive(available('ncpus')) ?? 0,
    memoryMib: parseMib(available('mem')),
    gpus: positive(available('ngpus')) ?? 0,
    features: featuresOf(values),
    queues: queue === undefined ? [] : [queue],
    note: values.get('comment'),
  };
}

/** A site's own resources that are flags or words, rather than amounts. */
function featuresOf(values: Attributes['values']): string[] {
  const features: string[] = [];
  for (const [key, value] of values) {
    const resource = key.startsWith(AVAILABLE) ? key.slice(AVAILABLE.length) : undefined;
    if (resource === undefined || NOT_FEATURES.includes(resource) || /^(\d+([kmgt]?b)?|False)$/i.test(value)) continue;
    features.push(...(value === 'True' ? [resource] : value.split(',').map((word) => `${resource}=${word}`)));
  }
  return features;
}

function merge(a: ComputeNode, b: ComputeNode): ComputeNode {
  return {
    ...a,
    state: mergedState(a, b),
    cpus: a.cpus + b.cpus,
    memoryMib: (a.memoryMib ?? 0) + (b.memoryMib ?? 0) || undefined,
    gpus: a.gpus + b.gpus,
    features: [...new Set([...a.features, ...b.features])],
    note: a.note ?? b.note,
  };
}

/** A host's parent vnode has no CPUs, and is "free" however busy the others are. */
function mergedState(a: ComputeNode, b: ComputeNode): NodeState {
  const states = [a, b].filter(({ cpus, state }) => cpus > 0 || state !== 'free').map(({ state }) => state);
  const [first = 'free', second = first] = states;
  if (first === second) return first;
  return states.some((state) => state === 'free' || state === 'partial') ? 'partial' : first;
}
