import { XMLParser } from 'fast-xml-parser';
import { formatClock } from '../base/duration';
import {
  flag,
  type ComputeNode,
  type Job,
  type JobRequest,
  type JobState,
  type NodeState,
  type Scheduler,
} from './scheduler';

const SERVER_DOWN = 111;
const UNKNOWN_JOB = 153;
const ALREADY_FINISHED = 170;

const JOB_STATES: Readonly<Record<string, JobState>> = { R: 'running', H: 'held', E: 'ended', C: 'ended' };
const END_REASONS: Readonly<Record<string, string>> = { '271': 'it was cancelled', '-11': 'it reached its walltime' };

export const torque: Scheduler = {
  id: 'torque',
  title: 'Torque',
  // PBS Pro prints "pbs_version", and some versions of Torque print on stderr.
  detection: "qstat --version 2>&1 | grep -i '^version: '",

  jobs: {
    script: 'qstat -f -x -u "$(id -un)"',
    parse: ({ status, stdout }) => (status === 0 ? readRecords(stdout, 'Job')?.map(toJob) : undefined),
  },

  nodes: {
    script: 'pbsnodes -x',
    parse: ({ status, stdout }) => (status === 0 ? readRecords(stdout, 'Node')?.map(toNode) : undefined),
  },

  submitCommand: (name, request) => [
    'qsub',
    ...flag('-q', request.queue),
    ...flag('-A', request.account),
    ...flag('-l', nodeSpecification(request)),
    ...flag('-l', request.walltimeSeconds && `walltime=${formatClock(request.walltimeSeconds)}`),
    ...request.extraArguments,
    // Last, so that they win: the name is how the job is recognised later.
    ...['-r', 'n', '-j', 'oe', '-o', '/dev/null', '-N', name],
  ],

  isExclusive: ({ extraArguments }) => extraArguments.some((word) => /^-n$|naccesspolicy=single(job|user)/i.test(word)),

  parseSubmission({ status, stdout, stderr }) {
    const id = /^\d+(\.\S+)?$/m.exec(stdout)?.[0];
    if (status === 0 && id !== undefined) return { outcome: 'accepted', id };
    if (status === SERVER_DOWN) return { outcome: 'unreachable' };
    return { outcome: status === 0 || /End of File|timed? ?out/i.test(stderr) ? 'uncertain' : 'refused' };
  },

  cancelCommand: (id) => ['qdel', id],
  isCancelled: ({ status }) => [0, UNKNOWN_JOB, ALREADY_FINISHED].includes(status),
};

function nodeSpecification({ nodes, tasks, gpus, features }: JobRequest): string | undefined {
  const parts = [...features];
  if (tasks) parts.push(`ppn=${Math.ceil(tasks / (nodes ?? 1))}`);
  if (gpus) parts.push(`gpus=${gpus}`);
  return (nodes ?? parts.length) ? [`nodes=${nodes ?? 1}`, ...parts].join(':') : undefined;
}

type XmlRecord = Readonly<Record<string, unknown>>;

const parser = new XMLParser({
  parseTagValue: false,
  isArray: (name): boolean => ['Data', 'Job', 'Node'].includes(name),
  // Another job's environment can hold anything, secrets too, so it is not even parsed.
  stopNodes: ['*.Variable_List', '*.submit_args'],
});

/** Torque may print several documents back to back, or nothing at all when it has no records. */
function readRecords(xml: string, element: 'Job' | 'Node'): XmlRecord[] | undefined {
  if (xml.trim() === '') return [];
  if (!/(<\/Data>|<Data\/>)\s*$/.test(xml)) return undefined;
  try {
    const { Data } = parser.parse(xml) as { Data?: Partial<Record<string, XmlRecord[]>>[] };
    return Data?.flatMap((document) => document[element] ?? []);
  } catch {
    return undefined;
  }
}

function textOf(record: unknown, field: string): string | undefined {
  const value = (record as XmlRecord | undefined)?.[field];
  return typeof value === 'string' && value !== '' ? value : undefined;
}

function toJob(record: XmlRecord): Job {
  const state = JOB_STATES[textOf(record, 'job_state') ?? ''] ?? 'queued';
  const job = { id: textOf(record, 'Job_Id') ?? '', name: textOf(record, 'Job_Name') ?? '', state };
  if (state === 'ended') return { ...job, reason: END_REASONS[textOf(record, 'exit_status') ?? ''] };
  if (state !== 'running') return { ...job, reason: textOf(record, 'comment')?.replace(/^Not Running: /, '') };

  const remaining = textOf(record.Walltime, 'Remaining');
  return {
    ...job,
    node: textOf(record, 'exec_host')?.split('/')[0],
    secondsLeft: remaining === undefined ? undefined : Number(remaining),
  };
}

function toNode(record: XmlRecord): ComputeNode {
  return {
    name: textOf(record, 'name') ?? '',
    state: nodeState(textOf(record, 'state')?.split(',') ?? [], textOf(record, 'jobs') !== undefined),
    cpus: Number(textOf(record, 'np')) || 0,
    features: textOf(record, 'properties')?.split(',') ?? [],
    note: textOf(record, 'note'),
  };
}

function nodeState(states: readonly string[], hasJobs: boolean): NodeState {
  if (states.includes('offline')) return 'offline';
  if (states.includes('down')) return 'down';
  if (states.some((state) => /^(job-|busy|reserve)/.test(state))) return 'busy';
  if (states.includes('free')) return hasJobs ? 'partial' : 'free';
  return 'unknown';
}
