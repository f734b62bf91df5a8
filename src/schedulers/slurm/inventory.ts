import type { ComputeNode, NodeState, Queue } from '../../base/batch';
import { linesOf } from '../../base/text';
import { positive, type Query } from '../scheduler';
import { parseSlurmTime } from './time';

/** The first that matches wins, as a state comes with flags: IDLE+DRAIN. */
const NODE_STATES: readonly (readonly [RegExp, NodeState])[] = [
  [/(^|\+)(DOWN|FAIL|INVAL|NOT_RESPONDING)|\*/, 'down'],
  [/DRAIN|MAINT|REBOOT|FUTURE/, 'offline'],
  [/^ALLOC|COMPLETING|RESERVED|PLANNED/, 'busy'],
  [/^MIXED/, 'partial'],
  [/^IDLE/, 'free'],
];

const QUEUE_OBSTACLES = new Map([
  ['DOWN', 'it starts no jobs'],
  ['DRAIN', 'it takes no new jobs'],
  ['INACTIVE', 'it takes no new jobs'],
]);

/** Only scontrol has the watts, and it lists a node once however many partitions it is in. */
export const nodes: Query<ComputeNode[]> = {
  script: 'scontrol -o show node',
  parse: ({ status, stdout }) => (status === 0 ? recordsOf(stdout, 'NodeName').map(toNode) : undefined),
};

export const queues: Query<Queue[]> = {
  script: 'scontrol -o show partition',
  parse: ({ status, stdout }) => (status === 0 ? recordsOf(stdout, 'PartitionName').map(toQueue) : undefined),
};

export const accounts: Query<string[]> = {
  script: 'timeout -s KILL 10 sacctmgr -nP show associations user="$(id -un)" format=account',
  parse: ({ status, stdout }) => (status === 0 ? [...new Set(linesOf(stdout))] : undefined),
};

const recordsOf = (stdout: string, firstKey: string): string[] =>
  stdout.split('\n').filter((line) => line.startsWith(`${firstKey}=`));

/** Found by key, because values such as OS hold spaces. Free text comes last, and so cannot pose as a field. */
function field(record: string, key: string): string {
  const at = record.indexOf(` ${key}=`);
  return at < 0 ? '' : wordAt(record, at + key.length + 2);
}

function wordAt(record: string, start: number): string {
  const end = record.indexOf(' ', start);
  return record.slice(start, end < 0 ? undefined : end);
}

const listIn = (value: string): string[] => (value === '' || value === '(null)' ? [] : value.split(','));

function toNode(record: string): ComputeNode {
  const state = field(record, 'State');
  const gpuCounts = [...field(record, 'Gres').matchAll(/(?:^|,)gpu(?::[^:,(]+)?:(\d+)/g)];
  return {
    name: wordAt(record, 'NodeName='.length),
    state: NODE_STATES.find(([pattern]) => pattern.test(state))?.[1] ?? 'unknown',
    cpus: positive(field(record, 'CPUTot')) ?? 0,
    // 1 is what Slurm says when the site has not told it.
    memoryMib: positive(field(record, 'RealMemory').replace(/^1$/, '')),
    gpus: gpuCounts.reduce((sum, [, count]) => sum + Number(count), 0),
    features: listIn(field(record, 'AvailableFeatures')),
    queues: listIn(field(record, 'Partitions')),
    note: noteIn(record),
    watts: positive(field(record, 'CurrentWatts')),
    averageWatts: positive(field(record, 'AveWatts')),
  };
}

function noteIn(record: string): string | undefined {
  const text = / (?:Reason|Comment)=(?!\(null\))(.*)/.exec(record)?.[1];
  return text?.split(/ \[[^\s@]+@\S+\]| Comment=| Extra=/)[0]?.trim();
}

function toQueue(record: string): Queue {
  return {
    name: wordAt(record, 'PartitionName='.length),
    isDefault: field(record, 'Default') === 'YES',
    obstacle: QUEUE_OBSTACLES.get(field(record, 'State')),
    maxWalltimeSeconds: parseSlurmTime(field(record, 'MaxTime')),
    maxNodes: positive(field(record, 'MaxNodes')) ?? positive(field(record, 'TotalNodes')),
  };
}
