import { ANALYSES, DEFAULT_LAUNCH_COUNT, SECTION_SETS } from '../../workflows/results/spec';

/** One field of a task, as the form asks for it. */
export interface Field {
  readonly name: string;
  readonly label: string;
  /** What to type, or what to choose from. */
  readonly ask: string | readonly string[];
  readonly read?: (text: string) => unknown;
  readonly show?: (value: never) => string;
}

const words = (text: string): string[] => text.split(/[\s,]+/).filter(Boolean);
const YES_OR_NO = { ask: ['false', 'true'], read: (text: string): boolean => text === 'true' };

export const COMMAND: Field = {
  name: 'command',
  label: 'Command',
  ask: 'The command. After a launcher, {profiler} marks where the tool goes: srun -n 4 {profiler} ./app',
};

export const DIRECTORY: Field = {
  name: 'cwd',
  label: 'Directory',
  ask: 'The directory on the cluster to build and run in',
};

const OF_TOOL: Readonly<Record<string, readonly Field[]>> = {
  perf: [{ name: 'stacks', label: 'Call stacks', ask: ['none', 'fp', 'dwarf'] }],
  vtune: [
    { name: 'analysis', label: 'Analysis', ask: ANALYSES },
    {
      name: 'knobs',
      label: 'Knobs',
      ask: 'Knobs, such as sampling-mode=hw',
      read: (text) => Object.fromEntries(words(text).map((knob) => knob.split('=') as [string, string])),
      show: (knobs: object) =>
        Object.entries(knobs)
          .map((pair) => pair.join('='))
          .join(' '),
    },
  ],
  ncu: [
    { name: 'set', label: 'Section set', ask: SECTION_SETS },
    { name: 'kernels', label: 'Kernels', ask: "A kernel's name, or regex:PATTERN. Leave it empty for all" },
    { name: 'launchSkip', label: 'Launches to skip', ask: 'How many matching launches to skip first', read: Number },
    {
      name: 'launchCount',
      label: 'Launches to profile',
      ask: `How many launches to profile: ${DEFAULT_LAUNCH_COUNT} if left empty, and all if 0`,
      read: Number,
    },
    { name: 'importSource', label: 'Put the sources in the report', ...YES_OR_NO },
  ],
  nsys: [{ name: 'trace', label: 'Trace', ask: 'What to trace, such as cuda,nvtx,osrt,mpi' }],
};

export function fieldsFor(tool: string, isAttaching: boolean): Field[] {
  const ifCollecting = (fields: readonly Field[] = []): readonly Field[] => (isAttaching ? [] : fields);
  return [
    COMMAND,
    DIRECTORY,
    { name: 'build', label: 'Build', ask: 'A command that builds the program first, such as make -j' },
    ...ifCollecting(OF_TOOL[tool]),
    { name: 'toolArgs', label: 'More arguments', ask: 'More arguments for the tool, quoted as in a shell' },
    {
      name: 'ranks',
      label: 'Ranks',
      ask: 'The ranks to profile, such as 0 3. Leave it empty for all',
      read: (text) => words(text).map(Number),
    },
    { name: 'before', label: 'Before', ask: 'A command to run just before the program' },
    ...ifCollecting([{ name: 'after', label: 'After', ask: 'A command to run just after it' }]),
    { name: 'ownJob', label: 'In a job of its own', ...YES_OR_NO },
  ];
}
