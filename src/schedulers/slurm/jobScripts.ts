import type { JobRequest } from '../../base/batch';
import { readOptions, type CommandOption } from '../../base/commandLine';
import type { JobScripts, Obstacle, ScriptCall } from '../scheduler';
import { TAKES_NO_VALUE } from './readCommand';

/** Options that only make sense together. A script that has one of a group gets none of that group from the settings. */
const GROUPS = [
  /^(-[Nncw]|--(nodes|ntasks.*|tasks-per-node|cpus-per-task|nodelist))$/,
  /^(-G|--(gres|gpus.*))$/,
  /^--mem(-per-\w+)?$/,
  /^(-s|--(exclusive|oversubscribe))$/,
];

/** The first would hide the job's id, and the second's text becomes a file. */
const DROPPED = /^(-Q|--quiet|--wrap)$/;

const ARRAY_ADVICE = 'Choose one member, as in "sbatch --array=1 job.sh".';

export const jobScriptsWith = (toArguments: (request: JobRequest) => string[]): JobScripts => ({
  program: 'sbatch',
  extensions: ['slurm', 'sbatch'],

  readCall(args) {
    const options: CommandOption[] = [];
    let operands = [':', ...args];
    // A colon goes between the components of a heterogeneous job.
    while (operands[0] === ':') {
      if (operands.length <= args.length) options.push({ name: ':', value: undefined, words: [':'] });
      const component = readOptions(operands.slice(1), TAKES_NO_VALUE);
      options.push(...component.options);
      ({ operands } = component);
    }
    const wrapped = options.findLast(({ name }) => name === '--wrap')?.value;
    const [file, ...scriptArguments] = operands;
    const source = wrapped === undefined ? { file } : { text: `#!/bin/sh\n${wrapped}\n` };
    return { options, ...source, name: wrapped === undefined ? file : 'wrap', scriptArguments };
  },

  // sbatch then lists the options that it has read, from the script, the environment and the command line.
  dryRun: (args) => ['--verbose', '--test-only', ...args.filter((word) => !DROPPED.test(word) || word === '--wrap')],

  plan(call, { header, dryRun }, defaults, overrides) {
    if (!dryRun.includes('defined options'))
      return { refusal: dryRun.replace(/^sbatch: (?!error|fatal|unrec|inval).*\n/gm, '') };
    const defined = new Map(
      [...dryRun.matchAll(/^sbatch: ([a-z][\w-]*) *: (.*)$/gm)].map(([, name, value = '']) => [
        `--${name ?? ''}`,
        value,
      ]),
    );
    const obstacle = obstacleIn(call, header, defined.get('--array'));
    if (obstacle) return obstacle;

    const given = toArguments(overrides);
    const taken = [...defined.keys(), ...readOptions(given, TAKES_NO_VALUE).options.map(({ name }) => name)];
    const isLeftOut = ({ name }: CommandOption): boolean =>
      !GROUPS.some((group) => group.test(name) && taken.some((other) => group.test(other)));
    // Slurm takes the last value that it reads, and reads the command line after the script.
    const filled = readOptions(toArguments(defaults), TAKES_NO_VALUE).options.filter(isLeftOut);
    return {
      directives: filled.map(
        ({ words }) => `#SBATCH ${words.map((word) => `"${word.replace(/["\\]/g, '\\$&')}"`).join(' ')}`,
      ),
      options: [
        '--parsable',
        ...given,
        ...call.options.flatMap(({ name, words }) => (DROPPED.test(name) ? [] : words)),
      ],
    };
  },
});

function obstacleIn({ options }: ScriptCall, header: string, array = '0'): Obstacle | undefined {
  if (!/^(\d+)(-\1)?(%\d+)?$/.test(array))
    return { obstacle: `it is an array of jobs (${array})`, advice: ARRAY_ADVICE };
  if (options.some(({ name }) => name === '--test-only') || /^#SBATCH[^#]*--test-only/m.test(header))
    return { obstacle: '--test-only submits no job', advice: 'Leave that option out.' };
  // sbatch has accepted the script, so this is another file: an unknown option has been taken to have a value.
  if (!header.startsWith('#!'))
    return {
      obstacle: 'it is unclear which argument is the script',
      advice: 'Write each option in full, as --name=value.',
    };
  return undefined;
}
