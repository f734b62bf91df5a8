import { split } from 'shlex';
import { commandLine } from '../../base/shell';

export const MARK = '{profiler}';
export const LAUNCHERS = String.raw`srun|mpirun|mpiexec(\.[a-z]+)?|orterun|prterun|aprun|jsrun|ibrun|pbsdsh|torchrun`;

const INTERPRETERS = /^(.*\/)?(ba|z|k|t?c)?sh$/;

export interface CommandShape {
  readonly isMarked: boolean;
  /** A launcher that would itself be profiled, since no mark follows it. */
  readonly bareLauncher: string | undefined;
  /** The program, where it can be told without running the line. */
  readonly program: string | undefined;
  /** The file that a shell is told to run. */
  readonly script: string | undefined;
}

export function shapeOf(command: string): CommandShape {
  const words = wordsOf(command);
  const markAt = words.indexOf(MARK);
  const isMarked = command.includes(MARK);
  const isLauncher = (word: string): boolean => new RegExp(`^(.*/)?(${LAUNCHERS})$`).test(word);
  const profiled = isMarked ? words.slice(markAt + 1, markAt < 0 ? 0 : markAt + 2) : command.split(/[\s;&|()'"`]+/);
  // Earlier commands of a list may change the directory, or make the program.
  const isPlain = !/[;&|\n]/.test(command) && (markAt >= 0 || !isMarked);
  const [program, next] = isPlain ? words.slice(markAt + 1).filter((word) => !/^\w+=/.test(word)) : [];
  const literal = (word: string | undefined): string | undefined =>
    word === undefined || /^-|[$`*?~(<>]/.test(word) ? undefined : word;
  return {
    isMarked,
    bareLauncher: profiled.find(isLauncher),
    program: literal(program),
    script: INTERPRETERS.test(program ?? '') ? literal(next) : undefined,
  };
}

/** The line for words that a shell has split already. */
export const joinCommand = (words: readonly string[]): string =>
  words.map((word) => (word === MARK ? word : commandLine([word]))).join(' ');

export function wordsOf(command: string): string[] {
  try {
    return split(command);
  } catch {
    return command.split(/\s+/);
  }
}
