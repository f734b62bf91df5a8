import { linesOf } from '../../base/text';
import type { Query, Scheduler } from '../scheduler';

const nothing: Query<never[]> = { script: ':', parse: () => [] };

/** No scheduler: the supervisor is a process on the host itself, and its directory is the only record of it. */
export const none: Scheduler = {
  id: 'none',
  title: 'no scheduler',
  detection: 'true',
  detectionOrder: Infinity,
  jobIds: { pattern: /rp-[0-9a-f]+/ },
  presets: [],
  submitCommands: [],
  jobs: nothing,
  queues: nothing,

  nodes: {
    script:
      "uname -n; getconf _NPROCESSORS_ONLN; sed -n 's/^MemTotal: *//p' /proc/meminfo; ls /proc/driver/nvidia/gpus 2>/dev/null",
    parse({ stdout }) {
      const [name, cpus, memory = '', ...gpus] = linesOf(stdout);
      const memoryMib = Math.round(parseInt(memory) / 1024) || undefined;
      return name === undefined
        ? undefined
        : [{ name, state: 'free', cpus: Number(cpus) || 0, memoryMib, gpus: gpus.length, features: [], queues: [] }];
    },
  },

  launch: () => ({ command: ['/bin/sh'], mode: 'detached' }),
  parseSubmission: () => ({ outcome: 'refused' }),
  readCommand() {
    throw new Error('this host has no scheduler');
  },
  isExclusive: () => false,
  cancelCommand: () => ['true'],
  isCancelled: () => true,
};
