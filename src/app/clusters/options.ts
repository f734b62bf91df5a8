import * as z from 'zod/mini';
import type { JobRequest, Preset } from '../../base/batch';
import { parseDuration } from '../../base/duration';
import {
  isMistake,
  oneOf,
  path,
  pathOrHome,
  pickFields,
  readFields,
  readWith,
  word,
  type Fields,
  type Mistake,
  type Options,
} from '../../base/option';
import { anyOf } from '../../base/words';
import type { ClusterConfig } from '../../clusters/config/config';
import { requestOptions, requestSchema, toRequest } from '../../clusters/config/request';
import { isBatchSystem, noScheduler, schedulers } from '../../schedulers';

const lines = z.array(z.string());
const batchSystems = schedulers.flatMap(({ id }) => (isBatchSystem(id) ? `\`${id}\`` : []));

/** The fields of one entry of `remoteProfiler.clusters`. */
export const clusterOptions = {
  host: {
    schema: word,
    isRequired: true,
    help: 'The login node: what you type after `ssh`. `local` is this computer.',
  },
  name: { schema: z.string().check(z.trim(), z.minLength(1)), whenUnset: 'the host', help: 'The name to show.' },
  scheduler: {
    schema: z.enum(schedulers.map(({ id }) => id)),
    flag: '--scheduler <name>',
    whenUnset: 'detected',
    help: `The scheduler: ${anyOf(batchSystems)}. With \`${noScheduler.id}\`, tools run on the host itself.`,
    see: '[No scheduler](reserving.md#no-scheduler)',
  },
  ...requestOptions,
  presets: {
    schema: z.record(z.string(), requestSchema),
    help: 'Named requests that **Reserve…** offers, each with the fields from `queue` to `interactive`.',
  },
  submitDirectory: {
    schema: pathOrHome,
    default: '~',
    flag: '--submit-directory <path>',
    help: "The directory that jobs are submitted from, and start in. A job script uses its task's `cwd`.",
  },
  loginSetup: {
    schema: lines,
    flag: '--login-setup <line>',
    help: 'Shell lines to run on the login node before any scheduler command, such as `module load slurm`.',
    see: '[A scheduler that comes from a module](sites.md#a-scheduler-that-comes-from-a-module)',
  },
  setup: {
    schema: lines,
    flag: '--setup <line>',
    help: 'Shell lines that the job runs before the tool starts, such as `module load vtune`. They run in a login bash, and a line that fails does not stop the tool.',
  },
  idleRelease: {
    schema: readWith(parseDuration),
    default: '60m',
    flag: '--idle-release <duration>',
    help: 'How long a job may stay unused before it ends itself. It is in use while a window or command uses it, or a program is being profiled.',
    see: '[When a job ends](#when-a-job-ends)',
  },
  stateDirectory: {
    schema: path,
    default: '~/.remote-profiler',
    flag: '--state-directory <path>',
    help: 'The directory on the cluster where Remote Profiler keeps the files of its jobs. The login and compute nodes must share it.',
  },
  allowRoutes: {
    schema: z.array(
      oneOf({
        exec: 'Relay the connection through a command on the login node.',
        job: 'Run an sshd of your own inside the job.',
      }),
    ),
    flag: '--allow-route <name>',
    whenUnset: 'ask once',
    help: "Which of the routes `exec` and `job` may be used to reach a compute node. A site's rules may forbid them. An empty list refuses both.",
    see: '[Consent](connecting.md#consent)',
  },
  vtuneDataDirectory: {
    schema: path,
    default: '~/intel/vtune/projects',
    flag: '--vtune-data-directory <path>',
    help: "The directory on the cluster for VTune's results.",
  },
  resultsDirectory: {
    schema: path,
    default: '~/remote-profiler-results',
    flag: '--results-directory <path>',
    help: 'The directory on the cluster for the results of all other profilers.',
  },
} satisfies Options;

export type ClusterFields = Fields<typeof clusterOptions>;

/** The site with this ssh alias, if it is one that needs no settings. */
export const knownSite = (alias: string): Preset | undefined =>
  schedulers.flatMap(({ presets }) => presets).find((preset) => preset.alias === alias);

export function parseClusterConfig(entry: unknown): ClusterConfig | Mistake {
  const fields = readFields(clusterOptions, entry);
  if (isMistake(fields)) return fields;
  const site = knownSite(fields.host);
  const {
    nodes = site?.request.nodes,
    tasks = site?.request.tasks,
    features = site && [...site.request.features],
  } = fields;
  return {
    host: fields.host,
    name: fields.name ?? site?.name ?? fields.host,
    scheduler: fields.scheduler,
    request: toRequest({ ...fields, nodes, tasks, features }),
    presets: Object.entries(fields.presets ?? {}).map(([name, preset]) => ({ name, request: toRequest(preset) })),
    submitDirectory: fields.submitDirectory === '~' ? undefined : fields.submitDirectory,
    loginSetup: fields.loginSetup ?? [],
    setup: fields.setup ?? [],
    idleSeconds: fields.idleRelease,
    stateDirectory: fields.stateDirectory,
    allowedRoutes: fields.allowRoutes,
    vtuneDataDirectory: fields.vtuneDataDirectory,
    resultsDirectory: fields.resultsDirectory,
  };
}

/** The request that `fields` make, without the defaults of a known site. They have to be valid. */
export const requestIn = (fields: Readonly<Record<string, unknown>>): JobRequest =>
  toRequest(requestSchema.parse(pickFields(requestOptions, fields)));
