import type { ComputeNode, NodeState, Queue } from '../../base/batch';
import { linesOf } from '../../base/text';
import { positive, type Query } from '../scheduler';
import nodesSh from './nodes.sh';
import {
  childrenOf,
  DIVIDER,
  namedValues,
  parseTime,
  partsOf,
  readElements,
  readRecords,
  textOf,
  TIME_LIMITS,
  valueOf,
  type XmlElement,
} from './output';

/** Sites name the resource that counts GPUs themselves. */
const GPU_RESOURCE = /^(n_?|num_)?gpus?(_cards?)?$/i;

export const nodes: Query<ComputeNode[]> = {
  script: nodesSh,
  parse({ stdout }) {
    const [hosts = '', resources = '', settings] = partsOf(stdout);
    if (settings === undefined) return undefined;
    const types = requestableTypes(resources);
    const totals = new Map(
      readRecords(settings, 'hostname').map((host) => [host.get('hostname'), host.get('complex_values')]),
    );
    const all = readElements(hosts, 'qhost', 'host', (host) => toNode(host, types, totals.get(valueOf(host, '@name'))));
    // The one called "global" has no queue, like any other that runs no jobs.
    return all?.filter(({ queues }) => queues.length > 0);
  },
};

/** The type of each resource that a job can ask for and does not use up. */
function requestableTypes(table: string): Map<string, string> {
  return new Map(
    linesOf(table).flatMap((line) => {
      const [name = '', , type = '', , requestable, consumable] = line.split(/\s+/);
      return requestable !== 'NO' && consumable === 'NO' ? [[name, type] as const] : [];
    }),
  );
}

/** `totals` is the host's list of NAME=AMOUNT, where jobs may have taken some. */
function toNode(host: XmlElement, types: ReadonlyMap<string, string>, totals = ''): ComputeNode {
  const values = namedValues(host, 'hostvalue');
  const resources = namedValues(host, 'resourcevalue');
  const instances = childrenOf(host, 'queue');
  const amounts = [...totals.split(',').map((total) => total.split('=')), ...resources];
  const cpus = positive(values.get('num_proc')) ?? 0;
  return {
    name: valueOf(host, '@name'),
    state: stateOf(
      instances.map((instance) => namedValues(instance, 'queuevalue')),
      resources.get('slots'),
      cpus,
    ),
    cpus,
    memoryMib: parseMib(values.get('mem_total')),
    gpus: positive(amounts.find(([name = '']) => GPU_RESOURCE.test(name))?.[1]) ?? 0,
    features: childrenOf(host, 'resourcevalue').flatMap((resource) => featureIn(resource, types)),
    queues: instances.map((instance) => valueOf(instance, '@name')),
  };
}

/** A flag or a word that the site has fixed for this host. */
function featureIn(resource: XmlElement, types: ReadonlyMap<string, string>): string[] {
  const name = valueOf(resource, '@name');
  const type = valueOf(resource, '@dominance') === 'hf' ? (types.get(name) ?? '') : '';
  if (type === 'BOOL') return /^(1|true)/i.test(valueOf(resource)) ? [name] : [];
  return type.endsWith('STRING') ? [`${name}=${valueOf(resource)}`] : [];
}

/** A host has no state of its own: each of its queues has one. `freeSlots` is known where the queues share the host's. */
function stateOf(
  instances: readonly ReadonlyMap<string, string>[],
  freeSlots: string | undefined,
  cpus: number,
): NodeState {
  const lettersOf = (instance: ReadonlyMap<string, string>): string => instance.get('state_string') ?? '';
  const open = instances.filter((instance) => !/[uEcodDsC]/.test(lettersOf(instance)));
  if (open.length === 0) return instances.every((instance) => /[uE]/.test(lettersOf(instance))) ? 'down' : 'offline';

  const used = instances.reduce((sum, instance) => sum + Number(instance.get('slots_used')), 0);
  const hasRoom = open.some(
    (instance) =>
      !/[aAS]/.test(lettersOf(instance)) && Number(instance.get('slots_used')) < Number(instance.get('slots')),
  );
  if (!hasRoom || (freeSlots === undefined ? used >= cpus : Number(freeSlots) <= 0)) return 'busy';
  return used > 0 ? 'partial' : 'free';
}

function parseMib(size = ''): number | undefined {
  const [, amount, unit = ''] = /^([\d.]+)([KMGT]?)$/.exec(size) ?? [];
  return Math.round(Number(amount) * 1024 ** (['', 'K', 'M', 'G', 'T'].indexOf(unit) - 2)) || undefined;
}

/** None is the default: a job goes to any that suits it. */
export const queues: Query<Queue[]> = {
  script: `qstat -g c -xml && echo '${DIVIDER}' && qconf -sq '*'`,
  parse({ stdout }) {
    const [summary = '', settings] = partsOf(stdout);
    if (settings === undefined) return undefined;
    const records = readRecords(settings, 'qname');
    return readElements(summary, 'job_info', 'cluster_queue_summary', (queue) => {
      const name = textOf(queue, 'name');
      const record = records.find((each) => each.get('qname') === name);
      const limit = Math.min(...TIME_LIMITS.map((key) => longestIn(record?.get(key))));
      const isStopped = textOf(queue, 'manual_intervention') === textOf(queue, 'total');
      return {
        name,
        isDefault: false,
        obstacle: isStopped ? 'it starts no jobs' : undefined,
        maxWalltimeSeconds: positive(String(limit)),
      };
    });
  },
};

/** Some of a queue's hosts may have a limit of their own, as in "1:00:00,[@long=48:00:00]". */
const longestIn = (limits = ''): number =>
  Math.max(...limits.split(',').map((limit) => parseTime(limit.replace(/^.*=|\]$/g, '').trim()) ?? Infinity));

/** Jobs are charged to projects. Their lists of users are not read, so these are all of the site's. */
export const accounts: Query<string[]> = {
  script: 'qconf -sprjl',
  parse: ({ status, stdout }) => (status === 0 ? linesOf(stdout).filter((line) => /^\S+$/.test(line)) : undefined),
};
