import * as z from 'zod/mini';
import { parseDuration } from '../base/duration';
import { schedulers } from '../schedulers';
import type { JobRequest } from '../schedulers/scheduler';
import { path, readWith, word } from './fields';
import { DEVCLOUD, type Preset } from './presets';
import { requestSchema, toRequest } from './request';

export interface ClusterConfig {
  /** An ssh alias. */
  readonly host: string;
  readonly name: string;
  /** Detected when undefined. */
  readonly scheduler: string | undefined;
  readonly request: JobRequest;
  readonly presets: readonly Preset[];
  readonly submitDirectory: string | undefined;
  readonly loginSetup: readonly string[];
  readonly setup: readonly string[];
  readonly idleSeconds: number;
  readonly stateDirectory: string;
  /** When undefined, the user is asked about each route that needs consent. */
  readonly allowedRoutes: readonly string[] | undefined;
  readonly vtuneDataDirectory: string;
  readonly resultsDirectory: string;
}

/** The fields of one entry of `remoteProfiler.clusters`. The command line's options mirror them. */
export const clusterSchema = z.strictObject({
  host: word,
  name: z.optional(z.string().check(z.trim(), z.minLength(1))),
  scheduler: z.optional(z.enum(schedulers.map(({ id }) => id))),
  ...requestSchema.shape,
  presets: z.optional(z.record(z.string(), requestSchema)),
  submitDirectory: z.optional(path),
  loginSetup: z.optional(z.array(z.string())),
  setup: z.optional(z.array(z.string())),
  idleRelease: z.optional(readWith(parseDuration)),
  stateDirectory: z.optional(path),
  allowRoutes: z.optional(z.array(z.enum(['exec', 'job']))),
  vtuneDataDirectory: z.optional(path),
  resultsDirectory: z.optional(path),
});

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

export function toConfig(settings: z.output<typeof clusterSchema>): ClusterConfig {
  const site = settings.host === DEVCLOUD.alias ? DEVCLOUD : undefined;
  const {
    nodes = site?.request.nodes,
    tasks = site?.request.tasks,
    features = site && [...site.request.features],
  } = settings;
  return {
    host: settings.host,
    name: settings.name ?? site?.name ?? settings.host,
    scheduler: settings.scheduler,
    request: toRequest({ ...settings, nodes, tasks, features }),
    presets: Object.entries(settings.presets ?? {}).map(([name, fields]) => ({ name, request: toRequest(fields) })),
    submitDirectory: settings.submitDirectory,
    loginSetup: settings.loginSetup ?? [],
    setup: settings.setup ?? [],
    idleSeconds: settings.idleRelease ?? 60 * 60,
    stateDirectory: settings.stateDirectory ?? '~/.remote-profiler',
    allowedRoutes: settings.allowRoutes,
    vtuneDataDirectory: settings.vtuneDataDirectory ?? '~/intel/vtune/projects',
    resultsDirectory: settings.resultsDirectory ?? '~/remote-profiler-results',
  };
}
