import { assignments, commandLine, pathWord, quote } from '../base/shell';
import loginBashSh from './sh/loginBash.sh';
import publishSh from './sh/publish.sh';

/** The version of an allocation's directory, which docs/stored-formats.md describes. */
export const FORMAT = 1;

export function allocationsRoot(stateDirectory: string): string {
  return `${stateDirectory.replace(/\/+$/, '')}/allocations`;
}

/** Whether a message names a run's directory, which lies in the state directory. */
export const namesRunDirectory = (text: string): boolean => /\/allocations\/[^/]+\/runs\//.test(text);

/** Where the summaries of results that were collected by hand are kept. */
export function summariesRoot(stateDirectory: string): string {
  return `${stateDirectory.replace(/\/+$/, '')}/summaries`;
}

/** One of the scripts in sh/, with the helpers, variables and arguments that it expects. */
export function script(
  text: string,
  directory: string,
  variables: Readonly<Record<string, string | number>> = {},
  args: readonly string[] = [],
): string {
  return `${publishSh}\ndir=${pathWord(directory)}\n${assignments(variables)}set -- ${commandLine(args)}\n${text}`;
}

/**
 * Runs the user's lines in a login bash. One that fails is not fatal: oneAPI's setvars.sh fails when it has already
 * run. Options that they or a profile file turn on, such as noclobber, would break a script of ours that follows
 * in the same shell, which is then `isShared`.
 */
export function setupScript(lines: readonly string[], isShared = true): string {
  // Options that are exported are meant for the program.
  const reset = '[[ $(declare -p SHELLOPTS) == "declare -rx"* ]] || set +euCf +o pipefail';
  return [...lines.map((line) => `eval ${quote(line)} || :`), isShared ? 'set +euCf +o pipefail' : reset].join('\n');
}

/** A script that runs `text` in a login bash, after the user's set-up lines. */
export function inLoginBash(setup: readonly string[], text: string): string {
  return `${loginBashSh}login_bash ${quote(`${setupScript(setup)}\n${text}`)}`;
}
