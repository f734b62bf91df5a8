import { split } from 'shlex';
import type { JobRequest } from '../../base/batch';
import { readOptions, type CommandOption } from '../../base/commandLine';
import { commandLine } from '../../base/shell';
import { WINDOWS_LINE_ENDS, type JobScripts } from '../scheduler';

/** Where PBS and Torque differ. */
interface Dialect {
  readonly takesNoValue: RegExp;
  readonly arrayOption: string;
  readonly arrayAdvice: string;
  /** Whether its qsub turns Windows line ends into plain ones. */
  readonly readsCarriageReturns: boolean;
  toArguments(request: JobRequest): string[];
}

/** qsub refuses a job that gives its shape in two ways. */
const SHAPE = /^(select|place|nodes|procs|ncpus|mpiprocs|ngpus|mem)$/;

/** Each resource of a -l is an option of its own. */
const splitResources = (options: readonly CommandOption[]): CommandOption[] =>
  options.flatMap((option) =>
    option.name === '-l'
      ? (option.value ?? '').split(/,(?=[\w.-]+=)/).map((value) => ({ name: '-l', value, words: ['-l', value] }))
      : option,
  );

function keyOf({ name, value = '' }: CommandOption): string {
  const resource = value.replace(/=.*/, '');
  return name === '-l' || name === '-W' ? (SHAPE.test(resource) ? 'shape' : resource) : name;
}

const without = (options: readonly CommandOption[], others: readonly CommandOption[]): CommandOption[] =>
  options.filter((option) => !others.some((other) => keyOf(other) === keyOf(option)));

export function qsubJobScripts(dialect: Dialect): JobScripts {
  const optionsIn = (words: readonly string[]): CommandOption[] =>
    splitResources(readOptions(words, dialect.takesNoValue).options);

  /** qsub has no dry run. These only tell what the script leaves out; qsub reads them itself, and reports a bad one. */
  function directivesIn(header: string): CommandOption[] {
    return [...header.replace(/\\\r?\n/g, '').matchAll(/^\s*#PBS\s(.*)/gm)].flatMap(([, line = '']) => {
      try {
        return optionsIn(split(line.replace(/\s#.*/, '')));
      } catch {
        return [];
      }
    });
  }

  return {
    program: 'qsub',
    extensions: ['pbs'],
    continuedDirective: '#PBS',

    readCall(args) {
      const { options, operands } = readOptions(args, dialect.takesNoValue);
      // After --, PBS takes a program in the place of a script.
      if (args.at(-operands.length - 1) === '--') {
        const words = commandLine(operands).replace(/^'(\{profiler\}|\$REMOTE_PROFILER)'/, '$1');
        return { options, text: `#!/bin/sh\nexec ${words}\n`, scriptArguments: [] };
      }
      const [first, ...scriptArguments] = operands;
      const file = first === '-' ? undefined : first;
      return { options, file, name: file, scriptArguments };
    },

    plan({ options }, { header, hasCarriageReturns }, defaults, overrides) {
      const typed = splitResources(options);
      const given = without(optionsIn(dialect.toArguments(overrides)), typed);
      const own = [...directivesIn(header), ...given, ...typed];
      const valueOf = (option: string, all = own): string | undefined =>
        all.findLast(({ name }) => name === option)?.value;

      const array = valueOf(dialect.arrayOption);
      if (array !== undefined) return { obstacle: `it is an array of jobs (${array})`, advice: dialect.arrayAdvice };
      if (own.some(({ name }) => name === '-I'))
        return { obstacle: 'it asks for an interactive job', advice: 'Leave -I out, or profile the program itself.' };
      if (hasCarriageReturns && !dialect.readsCarriageReturns) return WINDOWS_LINE_ENDS;

      const filled = without(optionsIn(dialect.toArguments(defaults)), own);
      return {
        directives: [],
        // -z would hide the job's id.
        options: [...filled, ...given, ...options].flatMap(({ name, words }) => (name === '-z' ? [] : words)),
        destination: /@(.+)/.exec(valueOf('-q', [...filled, ...own]) ?? '')?.[1],
      };
    },
  };
}
