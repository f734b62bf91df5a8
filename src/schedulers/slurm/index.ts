import { formatClock } from '../../base/duration';
import { flag, type JobRequest, type Scheduler } from '../scheduler';
import { accounts, nodes, queues } from './inventory';
import { ending, jobs } from './jobs';
import { readCommand } from './readCommand';

/** One task that leaves room for others. */
const SPARE_STEP = ['--overlap', '--nodes=1', '--ntasks=1', '--quiet'];
/** Without these, whatever the task starts would be held to one CPU. */
const WHOLE_NODE = ['--whole', '--cpu-bind=none'];

const STEP_FLAGS = {
  // Buffered output would hang a handshake. Before 22.05, --overlap shares CPUs but not memory or GPUs.
  carrier: ['--unbuffered', '--mem=0', '--gres=none'],
  terminal: ['--pty', ...WHOLE_NODE],
  supervisor: WHOLE_NODE,
};

export const slurm: Scheduler = {
  id: 'slurm',
  title: 'Slurm',
  detection: 'command -v sbatch && command -v squeue',
  jobs,
  nodes,
  queues,
  accounts,
  ending,
  timeQuery: `squeue -h -j "$SLURM_JOB_ID" -o 'left %L'`,
  readCommand,

  launch(name, request) {
    // Last, so that it wins: the name is how the job is recognised later.
    const args = [...resourceArguments(request), '--job-name', name];
    return request.isInteractive
      ? { mode: 'detached', command: ['salloc', ...args, 'srun', ...SPARE_STEP, ...WHOLE_NODE, '/bin/sh'] }
      : { mode: 'batch', command: ['sbatch', ...args, '--parsable', '--no-requeue', '--output', '/dev/null'] };
  },

  parseSubmission({ status, stdout, stderr }) {
    const id = /^(?:salloc: (?:Pending|Granted) job allocation )?(\d+)(;.*)?$/m.exec(stdout)?.[1];
    if (status === 0 && id !== undefined) return { outcome: 'accepted', id };
    if (stderr.includes('Unable to contact slurm controller')) return { outcome: 'unreachable' };
    return { outcome: status === 0 || /timed out|Zero Bytes/.test(stderr) ? 'uncertain' : 'refused' };
  },

  isExclusive: ({ extraArguments }) => extraArguments.some((word) => /^--exclusive(=user)?$/.test(word)),
  stepCommand: (id, node, purpose) => [
    'srun',
    '--jobid',
    id,
    ...flag('--nodelist', node),
    ...SPARE_STEP,
    ...STEP_FLAGS[purpose],
  ],
  cancelCommand: (id) => ['scancel', id],
  isCancelled: ({ status, stderr }) => status === 0 || /Invalid job id|already complet/.test(stderr),
};

function resourceArguments(request: JobRequest): string[] {
  return [
    ...flag('--partition', request.queue),
    ...flag('--account', request.account),
    ...flag('--time', request.walltimeSeconds && formatClock(request.walltimeSeconds)),
    ...flag('--nodes', request.nodes),
    ...flag('--ntasks', request.tasks),
    ...flag('--gres', request.gpus && `gpu:${request.gpus}`),
    ...flag('--constraint', request.features.join('&')),
    ...flag('--nodelist', request.node),
    ...request.extraArguments,
  ];
}
