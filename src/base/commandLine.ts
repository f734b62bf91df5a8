import { split } from 'shlex';

/** One option of a command that the user has pasted. */
export interface CommandOption {
  /** With its dashes. */
  readonly name: string;
  readonly value: string | undefined;
  /** As it was written. */
  readonly words: readonly string[];
}

/** The words of a line from a site's guide. A leading prompt and the backslashes of continued lines are dropped. */
export const splitPastedLine = (line: string): string[] =>
  split(line.replace(/^\s*[$%>]\s+/, '').replace(/\s\\\s/g, ' '));

/** Reads the options up to the first word that is not one. The `operands` are the words from there on. */
export function readOptions(
  args: readonly string[],
  takesNoValue: RegExp,
): { options: CommandOption[]; operands: string[] } {
  const options: CommandOption[] = [];
  const rest = [...args];
  let word = rest.shift();
  for (; word?.startsWith('-') && word !== '--'; word = rest.shift()) {
    const [, long, longValue, short = word, shortValue] = /^(?:(--[^=]+)(?:=([^]*))?|(-.)([^]+)?)$/.exec(word) ?? [];
    const name = long ?? short;
    const attached = longValue ?? shortValue;
    if (!long && attached && takesNoValue.test(name) && /^[a-z]/i.test(attached)) {
      // Letters that are run together, as in -IV.
      options.push({ name, value: undefined, words: [name] });
      rest.unshift(`-${attached}`);
    } else if (attached !== undefined || takesNoValue.test(name)) {
      options.push({ name, value: attached, words: [word] });
    } else {
      const value = rest.shift();
      if (value === undefined) throw new Error(`${name} has no value`);
      options.push({ name, value, words: [word, value] });
    }
  }
  return { options, operands: word === undefined || word === '--' ? rest : [word, ...rest] };
}
