import { randomBytes } from 'node:crypto';
import type { JobRequest } from '../../base/batch';
import type { Logger } from '../../base/environment';
import type { CommandResult } from '../../base/host';
import { Problem } from '../../base/problem';
import { assignments } from '../../base/shell';
import { digestOf, lastLines } from '../../base/text';
import { detection, isBatchSystem, noScheduler, schedulers } from '../../schedulers';
import type { Scheduler, Variables } from '../../schedulers/scheduler';
import type { Connection } from '../../ssh/connection';
import { machineScript, parseMachine } from '../../supervisor/allocationFiles';
import { setupScript } from '../../supervisor/layout';
import loginBashSh from '../../supervisor/sh/loginBash.sh';
import type { ClusterConfig } from '../config/config';
import loginEnvironmentSh from './environment.sh';

/**
 * What a terminal on the login node would have. A login shell can take seconds to start, so it is asked once, and
 * these lines give its variables to later scripts.
 */
export interface LoginEnvironment {
  /** The login that it was read over. An alias may lead to another node each time. */
  readonly connection: Connection;
  /** The key of allocations that run on the login node itself. A cluster's login nodes share it, but workstations with one home do not. */
  readonly key: string;
  readonly scheduler: Scheduler;
  readonly machine: string | undefined;
  readonly variables: Variables;
  /** For the scheduler's commands: how to find the scheduler, and whatever `loginSetup` has set. */
  readonly preamble: string;
  /** Only how to find the scheduler. It is for a script on a command line, which other users can read. */
  readonly publicPreamble: string;
  /** The whole environment, since a job inherits the environment that it is submitted from. */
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
    const detail = lastLines(`${banners}\n${result.stderr}`);
    throw login === ''
      ? new Problem('shell-unusable', { place, detail })
      : new Problem('settings-invalid', { place: `"loginSetup" of ${place}`, detail: `it ends the shell\n${detail}` });
  }
  const scheduler = query.parse({ ...result, stdout });
  if (!scheduler)
    throw new Problem('scheduler-missing', {
      place,
      supported: schedulers.flatMap(({ id, title }) => (isBatchSystem(id) ? title : [])),
      detail: loginSetup.length > 0 ? lastLines(result.stderr, 4) : '',
    });
  const machine = parseMachine(stdout);
  return {
    connection,
    key: digestOf([noScheduler.id, isBatchSystem(scheduler.id) ? scheduler.id : machine?.split(' ')[1]]),
    scheduler,
    machine,
    ...preamblesFor(scheduler, parseVariables(session), parseVariables(login), parseVariables(final)),
  };
}

/** `session` is what scripts have anyway, and `final` is `login` after the set-up lines. */
function preamblesFor(
  { variables: rules }: Scheduler,
  session: Variables,
  login: Variables,
  final: Variables,
): Omit<LoginEnvironment, 'connection' | 'key' | 'scheduler' | 'machine'> {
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

/** The part of a login node that asks the scheduler. */
export interface LoginShell {
  readonly name: string;
  readonly config: ClusterConfig;
  readonly log: Logger;
  readonly environment: LoginEnvironment;
  readonly scheduler: Scheduler;
  /** Where the login node serves several clusters, those that `request` may go to. */
  destinationsOf(request?: JobRequest): string | undefined;
  /** Runs a script where it can use the scheduler's commands. */
  run(script: string, signal?: AbortSignal): Promise<CommandResult>;
}
