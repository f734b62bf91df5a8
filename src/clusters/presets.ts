import type { JobRequest } from '../schedulers/scheduler';

export interface Preset {
  readonly name: string;
  readonly request: JobRequest;
}

const HOUR = 3600;
const plain = { features: [], extraArguments: [] };

/** The one site that needs no settings at all. */
export const DEVCLOUD = {
  alias: 'devcloud',
  name: 'DevCloud',
  request: { ...plain, nodes: 1, tasks: 2, features: ['gpu'] },
} as const;

/** Places to start from, by scheduler. */
export const STARTING_PRESETS: Readonly<Partial<Record<string, readonly Preset[]>>> = {
  slurm: [
    { name: 'One CPU node', request: { ...plain, nodes: 1, walltimeSeconds: HOUR, extraArguments: ['--exclusive'] } },
    { name: 'One GPU', request: { ...plain, nodes: 1, gpus: 1, walltimeSeconds: HOUR } },
  ],
  pbs: [
    {
      name: 'Aurora-style',
      request: {
        ...plain,
        queue: 'debug',
        nodes: 1,
        walltimeSeconds: HOUR,
        extraArguments: ['-l', 'filesystems=home:flare', '-l', 'place=scatter'],
      },
    },
  ],
  torque: [DEVCLOUD],
};
