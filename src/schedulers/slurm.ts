import { formatClock } from '../base/duration';
import { linesOf } from '../base/text';
import { flag, type ComputeNode, type Job, type JobState, type NodeState, type Scheduler } from './scheduler';

/** These hide jobs and nodes without a word when the user's start-up files set them. */
const UNSET_FILTERS =
  'unset SQUEUE_PARTITION SQUEUE_ACCOUNT SQUEUE_QOS SQUEUE_NAMES SQUEUE_STATES SQUEUE_USERS SQUEUE_LICENSES SINFO_PARTITION';

const END_REASONS: Readonly<Record<string, string>> = {
  BOOT_FAIL: 'its node failed to boot',
  CANCELLED: 'it was cancelled',
  COMPLETED: '',
  COMPLETING: '',
  DEADLINE: 'it missed its deadline',
  FAILED: 'it failed',
  NODE_FAIL: 'its node failed',
  OUT_OF_MEMORY: 'it ran out of memory',
  PREEMPTED: 'it was pre-empted',
  TIMEOUT: 'it reached its walltime',
};

const NODE_STATES: readonly (readonly [RegExp, NodeState])[] = [
  [/^(down|fail|inval)|\*$/, 'down'],
  [/^(drain|maint|reboot|future)/, 'offline'],
  [/^idle/, 'free'],
  [/^mixed/, 'partial'],
  [/^(alloc|completing|reserved|planned)/, 'busy'],
];

export const slurm: Scheduler = {
  id: 'slurm',
  title: 'Slurm',
  detection: 'command -v sbatch && command -v squeue',

  jobs: {
    script: `${UNSET_FILTERS}\nsqueue -h -a -t all -u "$(id -un)" -o '%i|%T|%r|%B|%L|%j'`,
    // A time-out has been seen to exit with 0.
    parse: ({ status, stdout, stderr }) =>
      status === 0 && !/timed out|Unable to contact/.test(stderr) ? linesOf(stdout).flatMap(parseJob) : undefined,
  },

  nodes: {
    script: `${UNSET_FILTERS}\nsinfo -h -N -o '%N|%T|%c|%f|%E'`,
    parse({ status, stdout }) {
      if (status !== 0) return undefined;
      // A node has one row for each of its partitions.
      const rows = linesOf(stdout).flatMap(parseNode);
      return [...new Map(rows.map((node) => [node.name, node])).values()];
    },
  },

  submitCommand: (name, request) => [
    'sbatch',
    ...flag('--partition', request.queue),
    ...flag('--account', request.account),
    ...flag('--time', request.walltimeSeconds && formatClock(request.walltimeSeconds)),
    ...flag('--nodes', request.nodes),
    ...flag('--ntasks', request.tasks),
    ...flag('--gres', request.gpus && `gpu:${request.gpus}`),
    ...flag('--constraint', request.features.join('&')),
    ...request.extraArguments,
    // Last, so that they win: the name is how the job is recognised later.
    ...['--parsable', '--no-requeue', '--output', '/dev/null', '--job-name', name],
  ],

  isExclusive: ({ extraArguments }) => extraArguments.some((word) => /^--exclusive(=user)?$/.test(word)),

  parseSubmission({ status, stdout, stderr }) {
    const id = /^(\d+)(;.*)?$/m.exec(stdout)?.[1];
    if (status === 0 && id !== undefined) return { outcome: 'accepted', id };
    if (stderr.includes('Unable to contact slurm controller')) return { outcome: 'unreachable' };
    return { outcome: status === 0 || /timed out|Zero Bytes/.test(stderr) ? 'uncertain' : 'refused' };
  },

  stepCommand: (id, node, purpose) => [
    ...['srun', '--jobid', id, '--overlap', '--nodes=1', '--ntasks=1', '--nodelist', node, '--quiet'],
    // Buffered output would hang a handshake. Before 22.05, --overlap shares CPUs but not memory or GPUs.
    ...(purpose === 'carrier' ? ['--unbuffered', '--mem=0', '--gres=none'] : ['--pty', '--whole', '--cpu-bind=none']),
  ],

  cancelCommand: (id) => ['scancel', id],
  isCancelled: ({ status, stderr }) => status === 0 || /Invalid job id|already complet/.test(stderr),
};

function parseJob(line: string): Job[] {
  const [id, code, reason, node, timeLeft, ...name] = line.split('|');
  if (!id || !code || reason === undefined || timeLeft === undefined) return [];

  const state = jobState(code, reason);
  const job = { id, name: name.join('|'), state };
  if (state === 'running') return [{ ...job, node, secondsLeft: parseTimeLeft(timeLeft) }];
  return [{ ...job, reason: state === 'ended' ? END_REASONS[code] : reason.replace(/^None$/, '') }];
}

/** A state that is not known here counts as waiting, so that the job is never taken for gone. */
function jobState(code: string, reason: string): JobState {
  if (Object.hasOwn(END_REASONS, code)) return 'ended';
  if (code === 'RUNNING') return 'running';
  return reason.startsWith('JobHeld') ? 'held' : 'queued';
}

/** Reads [days-][hours:]minutes:seconds. A job with no limit has a word there instead. */
function parseTimeLeft(text: string): number | undefined {
  const [, days = 0, hours = 0, minutes, seconds] = /^(?:(\d+)-)?(?:(\d+):)?(\d+):(\d+)$/.exec(text) ?? [];
  return minutes && seconds ? ((+days * 24 + +hours) * 60 + +minutes) * 60 + +seconds : undefined;
}

function parseNode(line: string): ComputeNode[] {
  const [name, state, cpus, features, ...noteParts] = line.split('|');
  if (!name || state === undefined || features === undefined) return [];
  const note = noteParts.join('|');
  return [
    {
      name,
      state: NODE_STATES.find(([pattern]) => pattern.test(state))?.[1] ?? 'unknown',
      cpus: Number(cpus) || 0,
      features: features === '(null)' ? [] : features.split(','),
      note: note === 'none' ? undefined : note,
    },
  ];
}
