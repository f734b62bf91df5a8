// The options of qsub and qrsh, and their replies.
import { SITE_DEFAULTS, type JobRequest } from '../../base/batch';
import type { CommandOption } from '../../base/commandLine';
import { formatClock, parseDuration } from '../../base/duration';
import type { CommandResult } from '../../base/host';
import { flag, positive, type Submission } from '../scheduler';
import { parseTime } from './output';

export const SUBMIT_COMMANDS = ['qsub', 'qrsh', 'qlogin'];

/** An array's id ends in its range of tasks. */
export const JOB_ID = /[0-9]+([.][0-9]+-[0-9]+:[0-9]+)?/;

const TAKES_NO_VALUE = /^-(clear|cwd|h|hard|help|inherit|noshell|nostdin|notify|soft|terse|V|verbose|verify)$/;

/** These are about the user's own script or terminal, or would hide the job's id. */
const DROPPED = /^-([CNSbeijort]|clear|cwd|display|noshell|nostdin|notify|pty|shell|sync|tc|terse|verbose|verify|wd)$/;

function countOfValues(name: string, next = ''): number {
  if (TAKES_NO_VALUE.test(name)) return 0;
  if (name === '-adds' || name === '-mods') return 3;
  return name === '-pe' || name === '-clears' || (name === '-binding' && /^(env|pe|set)$/.test(next)) ? 2 : 1;
}

/** Unlike getopt's, these options are whole words after one dash, and some take several values. */
export function readQsubOptions(args: readonly string[]): { options: CommandOption[]; operands: string[] } {
  const options: CommandOption[] = [];
  const rest = [...args];
  for (let [name] = rest; name !== undefined && /^-./.test(name); [name] = rest) {
    const length = 1 + countOfValues(name, rest[1]);
    if (rest.length < length) throw new Error(`${name} has no value`);
    const words = rest.splice(0, length);
    options.push({ name, value: words[1], words });
  }
  return { options, operands: rest };
}

/**
 * A job asks for slots in a parallel environment, whose rule spreads them over nodes. Sites name those themselves, so
 * a pattern stands for the usual names.
 */
function parallelEnvironment({ nodes, tasks = nodes ?? 1, extraArguments }: JobRequest): string[] {
  if (tasks === 1 || extraArguments.includes('-pe')) return [];
  return ['-pe', nodes === undefined ? '*' : nodes === 1 ? '*smp*' : '*mpi*', String(tasks)];
}

export function resourceArguments(request: JobRequest): string[] {
  const { queue, account, walltimeSeconds, gpus, features, node, extraArguments } = request;
  const hasOwnGpus = extraArguments.some((word) => /(^|,)\w*gpus?=/i.test(word));
  return [
    ...flag('-q', queue),
    ...flag('-P', account),
    ...flag('-l', walltimeSeconds && `h_rt=${formatClock(walltimeSeconds)}`),
    ...parallelEnvironment(request),
    ...flag('-l', hasOwnGpus ? undefined : gpus && `gpu=${gpus}`),
    ...flag('-l', features.join(',')),
    ...flag('-l', node && `hostname=${node}`),
    ...extraArguments,
  ];
}

export function parseReply({ status, stdout, stderr }: CommandResult): Submission {
  const output = `${stdout}\n${stderr}`;
  const id =
    new RegExp(`^${JOB_ID.source}$`, 'm').exec(stdout)?.[0] ??
    /^Your job(?:-array)? (\d\S*) \(".*"\) has been submitted/m.exec(output)?.[1];
  // With no queue that the user may use, qsub fails, and leaves the job waiting for ever.
  if (id !== undefined) return status === 0 ? { outcome: 'accepted', id } : { outcome: 'refused', strayJob: id };
  if (status === 0 || /failed receiving gdi request|timeout/i.test(output)) return { outcome: 'uncertain' };
  return {
    outcome: /commlib error|unable to (contact|send message to) qmaster/.test(output) ? 'unreachable' : 'refused',
  };
}

export function readCommand([program = '', ...args]: readonly string[]): JobRequest {
  const command = program.replace(/.*\//, '');
  if (!SUBMIT_COMMANDS.includes(command)) throw new Error('expected a line that starts with qsub, qrsh or qlogin');

  let request: JobRequest = { ...SITE_DEFAULTS, isInteractive: command === 'qsub' ? undefined : true };
  let isSoft = false;
  const passOn = (words: readonly string[]): void => {
    request = { ...request, extraArguments: [...request.extraArguments, ...words] };
  };
  for (const { name, value = '', words } of readQsubOptions(args).options.filter((each) => !DROPPED.test(each.name))) {
    if (name === '-soft' || name === '-hard') isSoft = name === '-soft';
    if (name === '-P') request = { ...request, account: value };
    // A soft request is only a preference, which no field can stand for.
    else if (isSoft) passOn(words);
    else if (name === '-q' && request.queue === undefined) request = { ...request, queue: value };
    else if (name !== '-l') passOn(words);
    else {
      const resources = value.split(',');
      for (const resource of resources) request = { ...request, ...fieldsOf(resource) };
      passOn(flag('-l', resources.filter((resource) => !fieldsOf(resource)).join(',')));
    }
  }
  return request;
}

/** Undefined for a resource that no field can stand for exactly. */
function fieldsOf(resource: string): Partial<JobRequest> | undefined {
  const [name, value = ''] = resource.split('=');
  if (name === 'gpu' && Number.isInteger(positive(value))) return { gpus: Number(value) };
  if (name === 'h_rt' && value !== 'INFINITY') return { walltimeSeconds: parseTime(value) ?? parseDuration(value) };
  return undefined;
}
