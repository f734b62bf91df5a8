import { randomBytes } from 'node:crypto';
import { Problem } from '../base/problem';
import { assignments } from '../base/shell';
import { lastLines } from '../base/text';
import { detection, schedulers } from '../schedulers';
import type { Scheduler, Variables } from '../schedulers/scheduler';
import type { Connection } from '../ssh/connection';
import { machineScript, parseMachine } from '../supervisor/allocationFiles';
import { setupScript } from '../supervisor/layout';
import loginBashSh from '../supervisor/sh/loginBash.sh';
import type { ClusterConfig } from './config';
import loginEnvironmentSh from './loginEnvironment.sh';

/**
 * What a terminal on the login node would have. A login shell can take seconds to start, so it is asked once, and
 * these lines give its variables to later scripts.
 */
export interface LoginEnvironment {
  readonly scheduler: Scheduler;
  readonly machine: string | undefined;
  readonly variables: Variables;
  /** For the scheduler's commands: how to find the scheduler, and whatever `loginSetup` has set. */
  readonly preamble: string;
  /** Only how to find the scheduler. It is for a script on a command line, which other users can read. */
  readonly publicPreamble: string;
  /** All of it, since a job inherits the environment that it is submitted from. */
  readonly submitPreamble: string;
}

const SEARCH_PATHS = /^(PATH|LD_LIBRARY_PATH)$/;
/** These describe one shell, and not the user's settings. */
const SHELL_STATE = /^(_|PWD|OLDPWD|SHLVL|SHELLOPTS|BASHOPTS|UID|EUID|PPID|IFS|RP_\w+)$/;

export async function readLoginEnvironment(
  connection: Connection,
  { name: place, scheduler: id, loginSetup }: ClusterConfig,
  signal: AbortSignal,
): Promise<LoginEnvironment> {
  const query = detection(id, connection.client === 'a local shell');
  const mark = randomBytes(12).toString('hex');
  const settings = assignments({
    mark,
    login_setup: setupScript(loginSetup),
    query: `${machineScript}\n${query.script}`,
    scheduler_variables: schedulers.flatMap(({ variables }) => variables?.inTerminal?.source ?? []).join('|'),
  });
  const result = await connection.run(settings + loginBashSh + loginEnvironmentSh, { signal });

  const [, session = '', banners = '', login = '', final = '', stdout] = result.stdout.split(`\n${mark}\n`);
  if (stdout === undefined) {
    const words = lastLines(`${banners}\n${result.stderr}`);
    throw login === ''
      ? new Problem('shell-unusable', { place, words })
      : new Problem('settings-invalid', { place: `"loginSetup" of ${place}`, words: `it ends the shell\n${words}` });
  }
  const scheduler = query.parse({ ...result, stdout });
  if (!scheduler)
    throw new Problem('scheduler-missing', { place, words: loginSetup.length > 0 ? lastLines(result.stderr, 4) : '' });
  return {
    scheduler,
    machine: parseMachine(stdout),
    ...preamblesFor(scheduler, parseVariables(session), parseVariables(login), parseVariables(final)),
  };
}

/** `session` is what scripts have anyway, and `final` is `login` after the set-up lines. */
export function preamblesFor(
  { variables: rules }: Scheduler,
  session: Variables,
  login: Variables,
  final: Variables,
): Omit<LoginEnvironment, 'scheduler' | 'machine'> {
  const names = [...new Set([...session.keys(), ...final.keys()])].filter((name) => !SHELL_STATE.test(name));
  const findsScheduler = (name: string): boolean => SEARCH_PATHS.test(name) || rules?.server.test(name) === true;
  const isOption = (name: string): boolean => rules?.options?.test(name) === true;

  function linesFor(isTaken: (name: string) => boolean, isDropped: (name: string) => boolean): string {
    const lines = names.map((name) => {
      const value = isDropped(name) ? undefined : (isTaken(name) ? final : session).get(name);
      if (value === session.get(name)) return '';
      return value === undefined ? `unset ${name}\n` : `export ${assignments({ [name]: value })}`;
    });
    return lines.join('');
  }

  // Options such as SQUEUE_PARTITION or SCANCEL_STATE would hide jobs from our own commands, without a word.
  return {
    variables: final,
    preamble: linesFor((name) => findsScheduler(name) || login.get(name) !== final.get(name), isOption),
    publicPreamble: linesFor(findsScheduler, isOption),
    submitPreamble: linesFor(
      () => true,
      (name) => rules?.unfitToSubmit?.test(name) === true,
    ),
  };
}

/** Reads `env -0`. Exported functions are left out, as sh cannot set them. */
function parseVariables(text: string): Variables {
  return new Map(
    text.split('\0').flatMap((entry) => {
      const [, name, value = ''] = /^([A-Za-z_]\w*)=([^]*)$/.exec(entry) ?? [];
      return name === undefined ? [] : [[name, value] as const];
    }),
  );
}
