import { assignments, commandLine, pathWord } from '../base/shell';
import publishSh from './sh/publish.sh';

/** The version of an allocation's directory, which docs/architecture.md describes. */
export const FORMAT = 1;

export function allocationsRoot(stateDirectory: string): string {
  return `${stateDirectory.replace(/\/+$/, '')}/allocations`;
}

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
