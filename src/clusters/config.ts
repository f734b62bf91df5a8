import { split } from 'shlex';
import { en } from 'zod/locales';
import * as z from 'zod/mini';
import { parseDuration } from '../base/duration';
import { messageOf } from '../base/problem';
import { schedulers } from '../schedulers';
import type { JobRequest } from '../schedulers/scheduler';

z.config(en());

export interface ClusterConfig {
  /** An ssh alias. */
  readonly host: string;
  readonly name: string;
  /** Detected when undefined. */
  readonly scheduler: string | undefined;
  readonly request: JobRequest;
  readonly setup: readonly string[];
  readonly idleSeconds: number;
  readonly stateDirectory: string;
  /** When undefined, the user is asked about each route that needs consent. */
  readonly allowedRoutes: readonly string[] | undefined;
  readonly vtuneDataDirectory: string;
}

/** Text that `read` turns into a value, or throws a reason for. */
function readWith<T>(read: (text: string) => T): z.ZodMiniType<T, string> {
  return z.pipe(
    z.string(),
    z.transform((text: string, context) => {
      try {
        return read(text);
      } catch (error) {
        context.issues.push({ code: 'custom', message: messageOf(error), input: text });
        return z.NEVER;
      }
    }),
  );
}

const word = z.string().check(z.trim(), z.regex(/^[^\s-]\S*$/, 'expected one word that does not start with "-"'));
const count = z.int().check(z.positive());
const path = z.string().check(z.regex(/^~?\/.*$/, 'expected a path that starts with / or ~/'));

/** The fields of one entry of `remoteProfiler.clusters`. The command line's options mirror them. */
export const clusterSchema = z.strictObject({
  host: word,
  name: z.optional(z.string().check(z.trim(), z.minLength(1))),
  scheduler: z.optional(z.enum(schedulers.map(({ id }) => id))),
  queue: z.optional(word),
  account: z.optional(word),
  walltime: z.optional(readWith(parseDuration)),
  nodes: z.optional(count),
  tasks: z.optional(count),
  gpus: z.optional(z.int().check(z.nonnegative())),
  features: z.optional(z.array(word)),
  schedulerArgs: z.optional(readWith(split)),
  setup: z.optional(z.array(z.string())),
  idleRelease: z.optional(readWith(parseDuration)),
  stateDirectory: z.optional(path),
  allowRoutes: z.optional(z.array(z.enum(['exec', 'job']))),
  vtuneDataDirectory: z.optional(path),
});

type ClusterSettings = z.infer<typeof clusterSchema>;

/** What is known about particular sites, by their ssh alias. */
const PRESETS = {
  devcloud: { name: 'DevCloud', request: { nodes: 1, tasks: 2, features: ['gpu'] } },
} as const;

export const DEVCLOUD = { alias: 'devcloud', name: PRESETS.devcloud.name } as const;

export interface Mistake {
  readonly field: string;
  readonly words: string;
}

export function parseClusterConfig(settings: unknown): ClusterConfig | Mistake {
  const { data, error } = clusterSchema.safeParse(settings);
  if (data) return toConfig(data);
  const [issue] = error.issues;
  return { field: issue?.path.join('.') ?? '', words: issue?.message ?? '' };
}

export function toConfig(settings: ClusterSettings): ClusterConfig {
  const preset = Object.entries(PRESETS).find(([alias]) => alias === settings.host)?.[1];
  // A preset's shape would clash with one that is spelled out in the scheduler's own words.
  const shape = /\bnodes=/.test(settings.schedulerArgs?.join(' ') ?? '') ? undefined : preset?.request;
  return {
    host: settings.host,
    name: settings.name ?? preset?.name ?? settings.host,
    scheduler: settings.scheduler,
    request: {
      queue: settings.queue,
      account: settings.account,
      walltimeSeconds: settings.walltime,
      nodes: settings.nodes ?? shape?.nodes,
      tasks: settings.tasks ?? shape?.tasks,
      gpus: settings.gpus === 0 ? undefined : settings.gpus,
      features: settings.features ?? shape?.features ?? [],
      extraArguments: settings.schedulerArgs ?? [],
    },
    setup: settings.setup ?? [],
    idleSeconds: settings.idleRelease ?? 60 * 60,
    stateDirectory: settings.stateDirectory ?? '~/.remote-profiler',
    allowedRoutes: settings.allowRoutes,
    vtuneDataDirectory: settings.vtuneDataDirectory ?? '~/intel/vtune/projects',
  };
}
