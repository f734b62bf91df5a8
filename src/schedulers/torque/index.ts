import { SITE_DEFAULTS, type ComputeNode, type Job, type JobRequest, type JobState } from '../../base/batch';
import { xml } from '../../base/libraries';
import { qsubJobScripts } from '../pbsFamily/jobScripts';
import {
  nodeState,
  NOT_STARTED,
  parseMib,
  parseQsubReply,
  pbsFamily,
  qsubArguments,
  qsubLaunch,
  serversFor,
} from '../pbsFamily/qsub';
import { positive, type Query, type Scheduler } from '../scheduler';

const SERVER_DOWN = 111;
const UNKNOWN_JOB = 153;
const ALREADY_FINISHED = 170;

const JOB_STATES = new Map<string, JobState>([
  ['R', 'running'],
  ['H', 'held'],
  ['E', 'ended'],
  ['C', 'ended'],
]);
const END_REASONS = new Map([
  ['0', 'its script ended'],
  ['271', 'it was cancelled'],
  ['-1', NOT_STARTED],
  ['-2', NOT_STARTED],
  ['-10', 'it ran out of memory'],
  ['-11', 'it reached its walltime'],
]);

const jobs: Query<Job[]> = {
  script: 'qstat -f -x -u "$(id -un)"',
  parse: ({ status, stdout }) => (status === 0 ? readRecords(stdout, 'Job', toJob) : undefined),
};

export const torque: Scheduler = {
  ...pbsFamily,
  id: 'torque',
  title: 'Torque',
  // PBS Pro prints "pbs_version", and some versions of Torque print on stderr.
  detection: "qstat --version 2>&1 | grep -i '^version: '",
  detectionOrder: 30,
  presets: [
    { name: 'DevCloud', alias: 'devcloud', request: { ...SITE_DEFAULTS, nodes: 1, tasks: 2, features: ['gpu'] } },
  ],

  jobs,
  destinations: serversFor(jobs),
  jobScripts: qsubJobScripts({
    takesNoValue: /^-[EIVXfhnxz]$/,
    arrayOption: '-t',
    arrayAdvice: 'Take -t out, and choose one member with "qsub -v PBS_ARRAYID=1".',
    readsCarriageReturns: true,
    toArguments: (request) => qsubArguments(request, nodeSpecification(request)),
  }),

  nodes: {
    script: 'pbsnodes -x',
    parse: ({ status, stdout }) => (status === 0 ? readRecords(stdout, 'Node', toNode) : undefined),
  },

  launch: (name, request) => qsubLaunch(name, request, nodeSpecification(request), ['-x']),
  parseSubmission: (result) => parseQsubReply(result, SERVER_DOWN),
  isExclusive: ({ extraArguments }) => extraArguments.some((word) => /^-n$|naccesspolicy=single(job|user)/i.test(word)),
  isCancelled: ({ status }) => [0, UNKNOWN_JOB, ALREADY_FINISHED].includes(status),
};

function nodeSpecification({ nodes, tasks, gpus, features, node }: JobRequest): string | undefined {
  const parts = [...features];
  if (tasks) parts.push(`ppn=${Math.ceil(tasks / (nodes ?? 1))}`);
  if (gpus) parts.push(`gpus=${gpus}`);
  return (node ?? nodes ?? parts.length) ? [`nodes=${node ?? nodes ?? 1}`, ...parts].join(':') : undefined;
}

type XmlRecord = Readonly<Record<string, unknown>>;

const XML_OPTIONS = {
  parseTagValue: false,
  // Another job's environment can hold anything, secrets too, so it is not even parsed.
  stopNodes: ['*.Variable_List', '*.submit_args', '*.status'],
};

/**
 * Torque may print several documents back to back, or nothing at all when it has no records. Each record is
 * parsed by itself, so that a large cluster never stands in memory as one tree.
 */
function readRecords<T>(text: string, element: 'Job' | 'Node', read: (record: XmlRecord) => T): T[] | undefined {
  if (text.trim() === '') return [];
  if (!/(<\/Data>|<Data\/>)$/.test(text.trimEnd())) return undefined;
  const parser = new (xml().XMLParser)(XML_OPTIONS);
  try {
    const [, ...bodies] = text.split(`<${element}>`);
    return bodies.map((body) => read(parser.parse(body.slice(0, body.lastIndexOf(`</${element}>`))) as XmlRecord));
  } catch {
    return undefined;
  }
}

function textOf(record: unknown, field: string): string | undefined {
  const value = (record as XmlRecord | undefined)?.[field];
  return typeof value === 'string' && value !== '' ? value : undefined;
}

/** A job that was deleted while it waited has no status. */
const endReason = (status = '271'): string => END_REASONS.get(status) ?? `it failed with status ${status}`;

function toJob(record: XmlRecord): Job {
  const state = JOB_STATES.get(textOf(record, 'job_state') ?? '') ?? 'queued';
  const job = { id: textOf(record, 'Job_Id') ?? '', name: textOf(record, 'Job_Name') ?? '', state };
  if (state === 'ended') {
    const status = textOf(record, 'exit_status');
    const isLeaving = textOf(record, 'job_state') === 'E';
    return { ...job, reason: endReason(status), exitStatus: positive(status), isLeaving };
  }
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
    state: nodeState(textOf(record, 'state') ?? '', textOf(record, 'jobs') !== undefined),
    cpus: Number(textOf(record, 'np')) || 0,
    memoryMib: parseMib(/physmem=(\w+)/.exec(textOf(record, 'status') ?? '')?.[1]),
    gpus: positive(textOf(record, 'gpus')) ?? 0,
    features: textOf(record, 'properties')?.split(',') ?? [],
    queues: [],
    note: textOf(record, 'note'),
  };
}
