import { split } from 'shlex';
import * as z from 'zod/mini';
import { formatDuration, parseDuration } from '../base/duration';
import { splitPastedLine } from '../base/options';
import { commandLine } from '../base/shell';
import type { JobRequest, Scheduler } from '../schedulers/scheduler';
import type { AllocationRecord } from '../supervisor/allocationFiles';
import { counted } from './describe';
import { count, readWith, word } from './fields';

/** The fields of a request, as settings and presets have them. */
export const requestSchema = z.strictObject({
  queue: z.optional(word),
  account: z.optional(word),
  walltime: z.optional(readWith(parseDuration)),
  nodes: z.optional(count),
  tasks: z.optional(count),
  gpus: z.optional(z.int().check(z.nonnegative())),
  features: z.optional(z.array(word)),
  schedulerArgs: z.optional(readWith(split)),
  interactive: z.optional(z.boolean()),
});

export type RequestSettings = z.input<typeof requestSchema>;

export function toRequest(fields: z.output<typeof requestSchema>): JobRequest {
  const { queue, account, walltime, nodes, tasks, gpus, features = [], schedulerArgs = [], interactive } = fields;
  return {
    queue,
    account,
    walltimeSeconds: walltime,
    nodes,
    tasks,
    gpus: gpus === 0 ? undefined : gpus,
    features,
    extraArguments: schedulerArgs,
    isInteractive: interactive ? true : undefined,
  };
}

export function toSettings(request: JobRequest): RequestSettings {
  const { queue, account, walltimeSeconds, nodes, tasks, gpus, features, extraArguments, isInteractive } = request;
  return {
    queue,
    account,
    walltime: walltimeSeconds === undefined ? undefined : formatDuration(walltimeSeconds),
    nodes,
    tasks,
    gpus,
    features: features.length > 0 ? [...features] : undefined,
    schedulerArgs: extraArguments.length > 0 ? commandLine(extraArguments) : undefined,
    interactive: isInteractive,
  };
}

/** The request that an allocation was made for. */
export function requestOf({ request, node }: Pick<AllocationRecord, 'request' | 'node'>): JobRequest | undefined {
  const { data } = requestSchema.safeParse(request);
  return data && { ...toRequest(data), node };
}

/** `request` with one field set as a setting would set it, or what is wrong with the value. */
export function withField(request: JobRequest, name: keyof RequestSettings, value: unknown): JobRequest | string {
  const { data, error } = requestSchema.safeParse({ ...toSettings(request), [name]: value });
  return data ? toRequest(data) : (error.issues[0]?.message ?? '');
}

/** The request in a `qsub`, `sbatch` or `salloc` line. Throws a reason if it has none. */
export function readPastedLine(line: string, scheduler: Scheduler): JobRequest {
  return scheduler.readCommand(splitPastedLine(line));
}

export function describeRequest(request: JobRequest): string {
  const {
    queue,
    account,
    walltime,
    nodes,
    tasks,
    gpus,
    features = [],
    schedulerArgs,
    interactive,
  } = toSettings(request);
  const counts = [counted(nodes, 'node'), counted(tasks, 'task'), counted(gpus, 'GPU')];
  const parts = [
    request.node,
    queue,
    account,
    walltime,
    ...counts,
    ...features,
    schedulerArgs,
    interactive && 'interactive',
  ];
  return parts.filter(Boolean).join(' · ') || "the site's defaults";
}
