import { split } from 'shlex';
import * as z from 'zod/mini';
import type { JobRequest } from '../../base/batch';
import { formatDuration, parseDuration } from '../../base/duration';
import {
  count,
  readWith,
  schemaOf,
  wholeNumber,
  word,
  type Fields,
  type Options,
  type Values,
} from '../../base/option';
import { commandLine } from '../../base/shell';
import type { AllocationRecord } from '../../supervisor/allocationFiles';

const SITE_DEFAULT = "the site's";

/** The fields of a request, as settings and presets have them. */
export const requestOptions = {
  queue: {
    schema: word,
    flag: '--queue <name>',
    label: 'Queue',
    whenUnset: SITE_DEFAULT,
    help: 'The queue or partition.',
  },
  account: {
    schema: word,
    flag: '--account <name>',
    label: 'Account',
    whenUnset: SITE_DEFAULT,
    help: 'The account or project to charge.',
  },
  walltime: {
    schema: readWith(parseDuration),
    flag: '--walltime <duration>',
    label: 'Walltime',
    whenUnset: SITE_DEFAULT,
    help: 'The walltime, such as `90m`, `2h`, `1:30:00` or `1-00:00:00`.',
  },
  nodes: {
    schema: count,
    flag: '--nodes <count>',
    label: 'Nodes',
    whenUnset: SITE_DEFAULT,
    help: 'The number of nodes. A GUI runs on the first.',
  },
  tasks: {
    schema: count,
    flag: '--tasks <count>',
    label: 'Tasks',
    whenUnset: SITE_DEFAULT,
    help: 'The number of tasks, such as MPI ranks, over all nodes.',
  },
  gpus: {
    schema: wholeNumber,
    flag: '--gpus <count>',
    label: 'GPUs',
    whenUnset: 'none',
    help: 'The number of GPUs on each node.',
  },
  features: {
    schema: z.array(word),
    flag: '--feature <name>',
    label: 'Features',
    whenUnset: 'none',
    help: 'Properties that the node must have.',
  },
  schedulerArgs: {
    schema: readWith(split),
    flag: '--scheduler-args <arguments>',
    label: 'More arguments',
    help: "More arguments for the scheduler, such as a QOS, quoted as in a shell. The job's name and output file cannot be changed.",
  },
  interactive: {
    schema: z.boolean(),
    flag: '--interactive',
    label: 'Interactive',
    help: 'Ask for an interactive job, for a queue that refuses batch jobs. If you leave this out, an interactive job is tried after the queue has refused a batch job.',
    see: '[Interactive queues](reserving.md#interactive-queues)',
  },
} satisfies Options;

export const requestSchema = schemaOf(requestOptions);

export type RequestSettings = Fields<typeof requestOptions>;

export function toRequest(fields: Values<typeof requestOptions>): JobRequest {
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
    isInteractive: interactive,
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
