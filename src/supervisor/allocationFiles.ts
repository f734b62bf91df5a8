import * as z from 'zod/mini';
import { quote } from '../base/shell';
import { linesOf, tryParseJson } from '../base/text';
import { FORMAT, script } from './layout';
import awaitSh from './sh/await.sh';
import listSh from './sh/list.sh';
import machineSh from './sh/machine.sh';
import tidySh from './sh/tidy.sh';
import usersSh from './sh/users.sh';

/** After this, a directory with no job is taken for abandoned. */
const SUBMISSION_SECONDS = 120;

const recordSchema = z.object({
  format: z.literal(FORMAT),
  /** The job's name. Unlike an id, it is known before the scheduler replies and is never reused. */
  name: z.string(),
  idleSeconds: z.number(),
  scheduler: z.string(),
  /** How the supervisor was started. */
  mode: z.enum(['batch', 'detached', 'terminal']),
  /** The id of the user's own job that it was started in. */
  adopted: z.optional(z.string()),
  /** Its job is that of the user's own script, and has the script's name. */
  isJobScript: z.optional(z.boolean()),
  /** A diagnosis has made it, and releases it when the checks are done. */
  isDiagnosis: z.optional(z.boolean()),
  /** In the fields of a cluster's settings. */
  request: z.optional(z.unknown()),
  /** The node that the request names, which settings have no field for. */
  node: z.optional(z.string()),
  /** The clusters that the job may have gone to, where the login node serves several. */
  destinations: z.optional(z.string()),
});

const newerSchema = z.object({ format: z.number().check(z.gt(FORMAT)) });

export type AllocationRecord = z.infer<typeof recordSchema>;

/** What one allocation's directory says. */
export interface AllocationEntry {
  /** KEY.NUMBER, where the key stands for the request. */
  readonly directory: string;
  /** Undefined while it is being written, and for a format that this version does not know. */
  readonly record: AllocationRecord | undefined;
  readonly newerFormat: number | undefined;
  /** How long nobody has used it for. */
  readonly idleSeconds: number;
  /** Whether it is to run until its walltime even so. */
  readonly isKept: boolean;
  /** Since a file in it last came or went. */
  readonly ageSeconds: number;
  readonly isSubmitting: boolean;
  readonly job: string | undefined;
  /** The cluster that has the job or, until that is known, those that it may have gone to. */
  readonly destination: string | undefined;
  readonly hasStarted: boolean;
  /** Whether its supervisor is alive. Only where it was not started by a batch job is this worth knowing. */
  readonly isAlive: boolean;
  /** Where the supervisor runs, as that machine and as the scheduler call it. */
  readonly host: string | undefined;
  readonly nodeName: string | undefined;
  readonly isBusy: boolean;
  /** "released", "idle", "finished", "full", "walltime" or "terminated", once the job is to end. */
  readonly ending: string | undefined;
}

export const listScript = (root: string): string => script(listSh, root);

/** `jobPatternOf` gives the pattern for the ids of the scheduler that a record names. */
export function parseListing(
  stdout: string,
  jobPatternOf: (scheduler: string) => RegExp | undefined,
): AllocationEntry[] {
  return linesOf(stdout).map((line) => {
    const [directory = '', age, idle, flags = '', ending = '', reply = '', pulse = '', ...json] = line.split('|');
    const [host, nodeName] = pulse.split(' ').filter(Boolean);
    const stored = tryParseJson(json.join('|'));
    const record = recordSchema.safeParse(stored).data;
    const ageSeconds = Number(age) || 0;
    // On a full disk, the file that says why is empty.
    const bareEnding = flags.includes('full') ? 'full' : 'released';
    return {
      directory,
      record,
      newerFormat: newerSchema.safeParse(stored).data?.format,
      ageSeconds,
      idleSeconds: Number(idle) || 0,
      isKept: flags.includes('keep'),
      isSubmitting: !flags.includes('job') && ageSeconds < SUBMISSION_SECONDS,
      job: record?.adopted ?? (record && jobPatternOf(record.scheduler)?.exec(reply)?.[0]),
      destination: /;(\S+)/.exec(reply)?.[1] ?? record?.destinations,
      hasStarted: flags.includes('node'),
      isAlive: flags.includes('beating'),
      host,
      nodeName,
      isBusy: flags.includes('busy'),
      ending: flags.includes('ended') ? ending || bareEnding : undefined,
    };
  });
}

/** Prints the line that an allocation's `node` file starts with when its job is on this machine. */
export const machineScript = `${machineSh}machine_name`;

export const parseMachine = (text: string): string | undefined => /^machine .*/m.exec(text)?.[0];

export const parseHostName = (text: string): string | undefined => parseMachine(text)?.split(' ')[1];

export interface PublishedFile {
  readonly name: string;
  readonly text: string;
}

/** Waits up to `seconds` for the first of `files`. The longer the wait, the rarer the looks. */
export function awaitScript(path: string, files: readonly string[], seconds: number): string {
  const pause = Math.max(0.1, seconds / 50);
  return script(awaitSh, path, { looks: Math.ceil(seconds / pause) + 1, pause: pause.toFixed(2) }, files);
}

export function parseAwaited(stdout: string): PublishedFile | undefined {
  const [name, ...lines] = stdout.trim().split('\n');
  return name ? { name, text: lines.join('\n') } : undefined;
}

export const renewScript = (path: string, client: string): string =>
  script(`touch -c "$dir/lease"; touch "$dir/clients/"${quote(client)}`, path);

export const leaveScript = (path: string, client: string): string =>
  script(`rm -f "$dir/clients/"${quote(client)}`, path);

/** `ownClients` is the start of the names of the clients that do not count as others. */
export const usersScript = (path: string, ownClients: string): string => script(usersSh, path, { client: ownClients });

/** The supervisor obeys this even when the scheduler cannot be reached. */
export const endScript = (path: string): string =>
  script('publish "$dir/ended" released 2>/dev/null || touch "$dir/ended"', path);

export const keepScript = (path: string, isKept: boolean): string =>
  script(isKept ? 'touch "$dir/keep"' : 'rm -f "$dir/keep"', path);

export const tidyScript = (root: string, directories: readonly string[]): string =>
  script(tidySh, root, {}, directories);

export const writeTestScript = (root: string): string =>
  script(`umask 077; trap 'rm -f "$dir/.test$$"*' EXIT; mkdir -p "$dir" && publish "$dir/.test$$" test`, root);

export const tailScript = (path: string, file: string): string => script('tail -c 8192 "$dir/$1"', path, {}, [file]);

/** The supervisor's own log and each run's output, with a heading for each. */
export const logScript = (path: string): string =>
  script('cd "$dir" && tail -v -n 200 launch log runs/*/output 2>/dev/null', path);
