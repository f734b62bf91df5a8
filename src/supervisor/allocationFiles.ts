import * as z from 'zod/mini';
import { quote } from '../base/shell';
import { linesOf, tryParseJson } from '../base/text';
import { FORMAT, script } from './layout';
import awaitSh from './sh/await.sh';
import listSh from './sh/list.sh';
import machineSh from './sh/machine.sh';
import submitSh from './sh/submit.sh';
import supervisorSh from './sh/supervisor.sh';
import usersSh from './sh/users.sh';

const recordSchema = z.looseObject({
  format: z.literal(FORMAT),
  /** The job's name. Unlike an id, it is known before the scheduler replies and is never reused. */
  name: z.string(),
  idleSeconds: z.number(),
});

export type AllocationRecord = z.infer<typeof recordSchema>;

/** What one allocation's directory says. */
export interface AllocationEntry {
  /** KEY.NUMBER, where the key stands for the request. */
  readonly directory: string;
  /** Undefined while it is being written, and for a format that this version does not know. */
  readonly record: AllocationRecord | undefined;
  readonly isSubmitting: boolean;
  readonly isBusy: boolean;
  /** "released" or "idle", once the job has been told to end. */
  readonly ending: string | undefined;
}

export const listScript = (root: string): string => script(listSh, root);

export function parseListing(stdout: string): AllocationEntry[] {
  return linesOf(stdout).map((line) => {
    const [directory = '', flag, ending, ...json] = line.split('|');
    return {
      directory,
      record: recordSchema.safeParse(tryParseJson(json.join('|'))).data,
      isSubmitting: flag === 'submitting',
      isBusy: flag === 'busy',
      ending: ending === '' ? undefined : ending,
    };
  });
}

/** Prints "taken", "unwritable", or "submitted" and then the scheduler's reply. */
export function submitScript(path: string, record: AllocationRecord, command: readonly string[]): string {
  const supervisor = script(machineSh + supervisorSh, path, { name: record.name, idle_limit: record.idleSeconds });
  return script(submitSh, path, { record: JSON.stringify(record), job_script: `#!/bin/sh\n${supervisor}` }, command);
}

/** Prints the line that an allocation's `node` file starts with when its job is on this machine. */
export const machineScript = `${machineSh}machine_name`;

export const parseMachine = (text: string): string | undefined => /^machine .*/m.exec(text)?.[0];

export interface PublishedFile {
  readonly name: string;
  readonly text: string;
}

/** Waits up to `seconds` for the first of `files`. The longer the wait, the rarer the looks. */
export function awaitScript(path: string, files: readonly string[], seconds: number): string {
  const pause = Math.max(0.1, seconds / 30);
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
export const endScript = (path: string): string => script('publish "$dir/ended" released', path);

/** For a job whose id had to be looked up. Until this is written, others wait for the submission. */
export const confirmScript = (path: string, job: string): string => script('publish "$dir/job" "$1"', path, {}, [job]);

export const writeTestScript = (root: string): string =>
  script(`umask 077; trap 'rm -f "$dir/.test$$"*' EXIT; mkdir -p "$dir" && publish "$dir/.test$$" test`, root);

export const removeScript = (path: string): string => script('rm -rf "$dir"', path);

export const tailScript = (path: string, file: string): string => script('tail -c 8192 "$dir/$1"', path, {}, [file]);
