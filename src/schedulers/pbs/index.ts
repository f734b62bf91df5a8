import { SITE_DEFAULTS, type Job, type JobRequest, type JobState } from '../../base/batch';
import { commandLine } from '../../base/shell';
import { linesOf } from '../../base/text';
import { readAttributes, type Attributes } from '../pbsFamily/attributes';
import { qsubJobScripts } from '../pbsFamily/jobScripts';
import {
  NOT_STARTED,
  onServerOf,
  parseClock,
  parseQsubReply,
  pbsFamily,
  qsubArguments,
  qsubLaunch,
  serversFor,
} from '../pbsFamily/qsub';
import { positive, type Query, type Scheduler } from '../scheduler';
import { nodes } from './nodes';

const SERVER_DOWN = 162;
const STATUSES_WHEN_GONE = { finished: 35, unknown: 153, exiting: 168 };
const DELETED_SUBSTATE = '91';
const WALLTIME_STATUS = '-29';

const JOB_STATES = new Map<string, JobState>([
  ['R', 'running'],
  ['H', 'held'],
  ['E', 'ended'],
  ['F', 'ended'],
  ['X', 'ended'],
]);
const END_REASONS = new Map([
  ['0', 'its script ended'],
  ['271', 'it was cancelled'],
  [WALLTIME_STATUS, 'it reached its walltime'],
  ['-1', NOT_STARTED],
  ['-2', NOT_STARTED],
  ['-27', 'it ran out of memory'],
  ['-26', 'it ran out of memory'],
  ['-20', 'its node failed'],
  ['-14', 'its node failed'],
]);

const jobs: Query<Job[]> = {
  // With -u, qstat prints a table that cuts ids short. With -x and history off, it hides even running jobs.
  script: 'set -f; ids=$(qselect -u "$(id -un)") || exit\n[ -z "$ids" ] || TZ=UTC qstat -f -w $ids',
  parse({ status, stdout, stderr }) {
    // A job may end between the two commands.
    const areOnlyGone = stderr !== '' && linesOf(stderr).every((line) => /Unknown Job Id|Job has finished/.test(line));
    return status === 0 || areOnlyGone ? readJobs(stdout) : undefined;
  },
};

/** PBS Professional and OpenPBS. */
export const pbs: Scheduler = {
  ...pbsFamily,
  id: 'pbs',
  title: 'PBS',
  detection: 'qstat --version 2>&1 | grep ^pbs_version',
  detectionOrder: 20,
  presets: [
    {
      name: 'Aurora-style',
      request: {
        ...SITE_DEFAULTS,
        queue: 'debug',
        nodes: 1,
        walltimeSeconds: 3600,
        extraArguments: ['-l', 'filesystems=home:flare', '-l', 'place=scatter'],
      },
    },
  ],
  nodes,

  jobs,
  destinations: serversFor(jobs),
  jobScripts: qsubJobScripts({
    takesNoValue: /^-[IVXfhz]$/,
    arrayOption: '-J',
    arrayAdvice: 'Take -J out, and choose one member with "qsub -v PBS_ARRAY_INDEX=1".',
    readsCarriageReturns: false,
    toArguments: (request) => qsubArguments(request, selection(request)),
  }),

  ending: (job) => ({
    script: commandLine(onServerOf(job, ['qstat', '-x', '-f', '-w', job.id])),
    parse: ({ stdout }) =>
      readJobs(stdout)
        ?.filter(({ state }) => state === 'ended')
        .map(({ reason, exitStatus }) => ({ reason, exitStatus }))[0],
  }),

  launch: (name, request) => qsubLaunch(name, request, selection(request), ['--', '/bin/sh']),
  parseSubmission: (result) => parseQsubReply(result, SERVER_DOWN),
  isExclusive: ({ extraArguments }) => extraArguments.some((word) => /place=[^,]*excl/.test(word)),
  isCancelled: ({ status }) => status === 0 || Object.values(STATUSES_WHEN_GONE).includes(status),
};

function selection({ nodes: count, tasks, gpus, features, node }: JobRequest): string | undefined {
  // A chunk can name a resource only once.
  const resources = new Map(
    features.map((feature) => [feature.split('=')[0], feature.includes('=') ? feature : `${feature}=True`]),
  );
  const perNode = tasks && Math.ceil(tasks / (count ?? 1));
  const parts = [
    ...(perNode ? [`ncpus=${perNode}`, `mpiprocs=${perNode}`] : []),
    ...(gpus ? [`ngpus=${gpus}`] : []),
    ...(node ? [`host=${node}`] : []),
    ...resources.values(),
  ];
  if (count === undefined && parts.length === 0) return undefined;
  // Chunks are not nodes unless they are scattered.
  return [`select=${count ?? 1}`, ...parts].join(':') + (count && count > 1 ? ',place=scatter' : '');
}

const readJobs = (stdout: string): Job[] | undefined => readAttributes(stdout, /^Job Id: /)?.map(toJob);

function toJob({ name: id, values }: Attributes): Job {
  const comment = values.get('comment');
  const isDeleted = values.get('substate') === DELETED_SUBSTATE || comment?.includes(' and terminated') === true;
  // A job that has been deleted goes on "running" until its processes are killed.
  const state = isDeleted ? 'ended' : (JOB_STATES.get(values.get('job_state') ?? '') ?? 'queued');
  const job = { id, name: values.get('Job_Name') ?? '', state };

  if (state === 'ended') {
    const status = comment?.includes('exceeded resource walltime') ? WALLTIME_STATUS : values.get('Exit_status');
    const failure = status === undefined ? undefined : `it failed with status ${status}`;
    // PBS's own statuses are negative. They still hold for a job that was deleted while PBS was ending it.
    const isCancelled = isDeleted && !(status?.startsWith('-') && END_REASONS.has(status));
    return {
      ...job,
      reason: isCancelled ? 'it was cancelled' : (END_REASONS.get(status ?? '') ?? failure),
      exitStatus: positive(status),
      isLeaving: !/^[FX]$/.test(values.get('job_state') ?? ''),
    };
  }
  if (state === 'running') {
    const [limit, used = 0] = ['Resource_List', 'resources_used'].map((group) =>
      parseClock(values.get(`${group}.walltime`)),
    );
    return { ...job, node: values.get('exec_host')?.split('/')[0], secondsLeft: limit && limit - used };
  }
  // Sites turn a server resource off while, say, its file system is down, and the job runs once it is back.
  const isBlocked = comment?.startsWith('Can Never Run: Insufficient amount of server resource') === true;
  return {
    ...job,
    reason: comment?.replace(/^(Not Running|Can Never Run): /, ''),
    startsAt: Date.parse(`${values.get('estimated.start_time') ?? 'never'} UTC`) || undefined,
    isHopeless: comment?.startsWith('Can Never Run') === true && !isBlocked,
    isBlocked,
  };
}
