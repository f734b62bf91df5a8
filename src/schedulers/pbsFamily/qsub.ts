// What PBS and Torque have kept in common.
import type { Job, JobAddress, JobRequest, NodeState, Queue } from '../../base/batch';
import { readOptions } from '../../base/commandLine';
import { formatClock, parseDuration } from '../../base/duration';
import type { CommandResult } from '../../base/host';
import { quote } from '../../base/shell';
import {
  flag,
  positive,
  type Destinations,
  type Launch,
  type Query,
  type Scheduler,
  type Submission,
} from '../scheduler';
import { readAttributes, type Attributes } from './attributes';

/** The server of a queue that is written QUEUE@SERVER. */
function serverOf({ queue, extraArguments }: JobRequest): string | undefined {
  const given = extraArguments.flatMap((word, index) =>
    word === '-q' ? (extraArguments[index + 1] ?? []) : (/^-q(.+)/.exec(word)?.[1] ?? []),
  );
  return /@(.+)/.exec(given.at(-1) ?? queue ?? '')?.[1];
}

/** Torque reads the first, and PBS the second. */
const selectServer = (server: string): string => `export PBS_DEFAULT=${quote(server)} PBS_SERVER=${quote(server)}`;

/** The words of a command, sent to the job's server. */
export const onServerOf = ({ destination }: Pick<JobAddress, 'destination'>, words: readonly string[]): string[] =>
  destination === undefined ? [...words] : ['env', `PBS_DEFAULT=${destination}`, `PBS_SERVER=${destination}`, ...words];

export const serversFor = (jobs: Query<Job[]>): Destinations => ({
  of: serverOf,
  select: selectServer,
  jobs: (destination) => ({
    script: `${selectServer(destination)}\n${jobs.script}`,
    parse: (result) => jobs.parse(result)?.map((job) => ({ ...job, destination })),
  }),
});

/** `shape` is the value of -l that says what nodes to take. */
export function qsubArguments(request: JobRequest, shape: string | undefined): string[] {
  const isSpelledOut = request.extraArguments.some((word) => /(^|^-l|,)(select|nodes)=/.test(word));
  return [
    ...flag('-q', request.queue),
    ...flag('-A', request.account),
    ...flag('-l', isSpelledOut ? undefined : shape),
    ...flag('-l', request.walltimeSeconds && `walltime=${formatClock(request.walltimeSeconds)}`),
    ...request.extraArguments,
  ];
}

/** `interactiveEnd` is what comes before the script's path. */
export function qsubLaunch(
  name: string,
  request: JobRequest,
  shape: string | undefined,
  interactiveEnd: readonly string[],
): Launch {
  // The name is last, so that it wins: it is how the job is recognised later.
  const command = ['qsub', ...qsubArguments(request, shape), '-N', name];
  if (!request.isInteractive) return { mode: 'batch', command: [...command, '-r', 'n', '-j', 'oe', '-o', '/dev/null'] };
  // A job that is still waiting outlives its terminal, only to fail when its turn comes.
  const server = serverOf(request);
  const onHangUp = `${server ? `${selectServer(server)}; ` : ''}qselect -u "$(id -un)" -N ${name} | xargs qdel`;
  return { mode: 'terminal', command: [...command, '-I', ...interactiveEnd], onHangUp };
}

export function parseQsubReply({ status, stdout, stderr }: CommandResult, serverDownStatus: number): Submission {
  const id = /^(?:qsub: waiting for job )?(\d+(?:\.\S+)?)(?: to start)?\r?$/m.exec(stdout)?.[1];
  if (status === 0 && id !== undefined) return { outcome: 'accepted', id };
  if (status === serverDownStatus || stderr.includes('cannot connect to server')) return { outcome: 'unreachable' };
  return { outcome: status === 0 || /End of File|timed? ?out/i.test(stderr) ? 'uncertain' : 'refused' };
}

function readQsubCommand([program = '', ...args]: readonly string[]): JobRequest {
  if (!/(^|\/)qsub$/.test(program)) throw new Error('expected a line that starts with qsub');

  let request: JobRequest = { features: [], extraArguments: [] };
  const passOn = (words: readonly string[]): Partial<JobRequest> => ({
    extraArguments: [...request.extraArguments, ...words],
  });
  // The dropped ones are about the user's own script or terminal, or would hide the job's id.
  for (const { name, value = '', words } of readOptions(args, /^-[IVXfhnxz]$/).options.filter(
    (option) => !/^-[NXejkorxz]$/.test(option.name),
  )) {
    if (name === '-q') request = { ...request, queue: value };
    else if (name === '-A') request = { ...request, account: value };
    else if (name === '-I') request = { ...request, isInteractive: true };
    else if (name !== '-l') request = { ...request, ...passOn(words) };
    else {
      const resources = value.split(',');
      const walltime = resources.findLast((resource) => resource.startsWith('walltime='))?.slice('walltime='.length);
      const others = resources.filter((resource) => !resource.startsWith('walltime=')).join(',');
      request = { ...request, ...passOn(flag('-l', others)) };
      if (walltime) request = { ...request, walltimeSeconds: positive(walltime) ?? parseDuration(walltime) };
    }
  }
  return request;
}

/** Each chunk may get a node of its own. One that starts with no count, but with a resource or a node's name, is one. */
function extentOf(words: readonly string[]): Pick<JobRequest, 'nodes' | 'walltimeSeconds'> {
  const shape = words.flatMap((word) => /(?:^|^-l|,)(?:select|nodes)=([^,]*)/.exec(word)?.[1] ?? []).at(-1);
  return {
    nodes: shape?.split('+').reduce((sum, chunk) => sum + (positive(chunk.split(':')[0]) ?? 1), 0),
    walltimeSeconds: readQsubCommand(['qsub', ...words]).walltimeSeconds,
  };
}

/** For the statuses -1 and -2, with which the node's daemon gives up before it runs the script. */
export const NOT_STARTED = 'its node could not start it, as happens when your home is missing there';

function toQueue({ name, values }: Attributes, defaultQueue: string | undefined): Queue {
  const obstacles = [
    values.get('enabled') !== 'True' && 'it takes no new jobs',
    values.get('from_route_only') === 'True' && 'it takes jobs only from a routing queue',
    values.get('started') !== 'True' && 'it starts no jobs',
  ];
  return {
    name,
    isDefault: name === defaultQueue,
    obstacle: obstacles.find((obstacle) => obstacle !== false),
    maxWalltimeSeconds: parseClock(values.get('resources_max.walltime')),
    maxNodes: positive(values.get('resources_max.nodect')),
  };
}

export function parseClock(text: string | undefined): number | undefined {
  const [, hours, minutes, seconds] = /^(\d+):(\d\d):(\d\d)$/.exec(text ?? '') ?? [];
  return hours && minutes && seconds ? (+hours * 60 + +minutes) * 60 + +seconds : undefined;
}

export function parseMib(size: string | undefined): number | undefined {
  const [, amount, unit = ''] = /^(\d+)([kmgt]?)b$/i.exec(size ?? '') ?? [];
  return Math.round(Number(amount) * 1024 ** (['', 'k', 'm', 'g', 't'].indexOf(unit.toLowerCase()) - 2)) || undefined;
}

/** The state is a list, such as "offline,job-busy". A node that is partly in use is called free. */
export function nodeState(list: string, hasJobs: boolean): NodeState {
  if (/offline|maintenance/.test(list)) return 'offline';
  if (/down|stale|unresolvable/.test(list)) return 'down';
  if (/job-|busy|res(erve|v-)|provisioning/.test(list)) return 'busy';
  if (/free|sleep/.test(list)) return hasJobs ? 'partial' : 'free';
  return 'unknown';
}

const queues: Query<Queue[]> = {
  script: 'qstat -B -f && qstat -Q -f',
  parse({ status, stdout }) {
    const records = status === 0 ? readAttributes(stdout, /^(?:Server|Queue): /) : undefined;
    const defaultQueue = records?.find(({ values }) => values.has('default_queue'))?.values.get('default_queue');
    return records?.filter(({ values }) => values.has('queue_type')).map((record) => toQueue(record, defaultQueue));
  },
};

const SHAPE = /^(-l)?(select|nodes)=/;

/** The members of `Scheduler` that are the same for PBS and Torque. */
export const pbsFamily = {
  jobIds: {
    pattern: /[0-9]+([.][^ ;]+)?/,
    // The rest is the name of its server.
    shorten: (id) => id.replace(/\..*/, ''),
  },
  variables: { server: /^PBS_(DEFAULT|SERVER|CONF_FILE|EXEC|SERVER_HOME)$/ },
  inJob: {
    idVariable: 'PBS_JOBID',
    timeQuery: () =>
      `qstat -f "$PBS_JOBID" | sed -n 's/^ *Resource_List.walltime =/left/p; s/^ *resources_used.walltime =/used/p'`,
  },
  ownArguments: {
    tasks: /select=|nodes=/,
    size: /select=|nodes=/,
    gpus: /gpu/i,
    extentOf,
    withoutShape: (words) =>
      words.filter((word, index) => !SHAPE.test(word === '-l' ? (words[index + 1] ?? '') : word)),
  },
  queues,
  submitCommands: ['qsub'],
  readCommand: readQsubCommand,
  cancelCommand: (job) => onServerOf(job, ['qdel', job.id]),
} satisfies Partial<Scheduler>;
