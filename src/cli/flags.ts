import { InvalidArgumentError, Option as Flag, type Command } from 'commander';
import { kindOf, pairsIn, plainHelp, type Mistake, type Option, type Options } from '../base/option';

const collectWords = (word: string, earlier: string[] = []): string[] => [...earlier, word];

function collectPair(pair: string, earlier: object = {}): object {
  if (!pair.includes('=')) throw new InvalidArgumentError('expected NAME=VALUE');
  return { ...earlier, ...pairsIn([pair]) };
}

const readNumbers = (list: string): number[] =>
  list.split(',').map((word) => (word.trim() === '' ? NaN : Number(word)));

function toFlag(syntax: string, option: Option): Flag {
  const kind = kindOf(option);
  const isRepeatable = kind === 'words' || kind === 'pairs';
  const help = plainHelp(option);
  const flag = new Flag(
    syntax,
    syntax.startsWith('--no-')
      ? `Do not ${help.replace(/^./, (letter) => letter.toLowerCase())}`
      : `${help}${isRepeatable ? ' You can repeat this flag.' : ''}`,
  );
  if (kind === 'number') return flag.argParser(Number);
  if (kind === 'numbers') return flag.argParser(readNumbers);
  if (kind === 'words') return flag.argParser(collectWords);
  return kind === 'pairs' ? flag.argParser(collectPair) : flag;
}

export function addFlags(command: Command, options: Options): Command {
  for (const option of Object.values(options)) if (option.flag) command.addOption(toFlag(option.flag, option));
  return command;
}

/** The fields that the user has given flags for, as a setting or a task would have them. */
export function fieldsGiven(command: Command, options: Options): Record<string, unknown> {
  return Object.fromEntries(
    Object.entries(options).flatMap(([name, { flag }]) => {
      const attribute = flag && new Flag(flag).attributeName();
      return attribute && command.getOptionValueSource(attribute) === 'cli'
        ? [[name, command.getOptionValue(attribute)]]
        : [];
    }),
  );
}

/** A mistake, under the name by which the user knows the field here. */
export function describeMistake(
  { field, detail }: Mistake,
  options: Readonly<Record<string, Partial<Option>>>,
): string {
  const [name = ''] = field.split('.');
  return `${options[name]?.flag?.replace(/ .*/, '') ?? (name === 'host' ? 'CLUSTER' : name.toUpperCase())}: ${detail}`;
}
