import { Problem } from '../../base/problem';
import { commandLine, pathWord, quote } from '../../base/shell';
import type { LoginNode } from '../../clusters/loginNode';
import { MARK, MARK_WORD, shapeOf } from '../../profilers/collection/command';
import { findMarkScript } from '../../profilers/collection/scripts';
import type { CommandFacts, LaunchSpec } from '../../profilers/profiler';
import { jobScriptIn, submitterIn } from '../../schedulers/submitLine';

/** The name of the program or script that the line is about, where that can be told. */
export function subjectOf(command: string): string | undefined {
  const { program, script = program } = shapeOf(command);
  return /[\w.+-]+$/.exec(jobScriptIn(command) ?? script ?? '')?.[0];
}

/** The line for words that a shell has split already. One word that has a mark or submits a job is a whole line. */
export function joinCommand(words: readonly string[]): string {
  const [first = ''] = words;
  if (words.length === 1 && (MARK.test(first) || submitterIn(first) !== undefined)) return first;
  const isSyntax = (word: string): boolean => MARK_WORD.test(word) || (first === 'cd' && word === '&&');
  return words.map((word) => (isSyntax(word) ? word : commandLine([word]))).join(' ');
}

/** A launcher that the line would profile in the place of its program. */
export const bareLauncherIn = (command: string): string | undefined => shapeOf(command).bareLauncher;

/** Refuses a command that would have its launcher profiled, unless a script that the launcher starts has the mark. */
export async function findMark(
  loginNode: LoginNode,
  { command, cwd }: LaunchSpec,
  signal: AbortSignal,
): Promise<CommandFacts> {
  const { bareLauncher, isMarked } = shapeOf(command);
  if (bareLauncher === undefined) return {};
  const search = `cd ${pathWord(cwd)} && bash --norc -p -c ${quote(findMarkScript(command))}`;
  if (!isMarked && (await loginNode.run(search, signal)).status === 0) return { isMarked: true };
  throw new Problem('launcher-unmarked', { place: loginNode.name, launcher: bareLauncher, isInCommand: true });
}
