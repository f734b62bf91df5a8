import type { JobRequest } from '../../base/batch';
import { formatDuration } from '../../base/duration';
import { counted } from '../../base/words';
import { requestOf } from '../../clusters/config/request';
import type { LiveAllocation } from '../../clusters/jobs/snapshot';
import type { CommandShape } from '../../profilers/collection/command';
import { isBatchSystem, schedulerWithId } from '../../schedulers';
import type { OwnArguments, Scheduler } from '../../schedulers/scheduler';

/** What a collection needs of a job. */
export interface Needs {
  /** What a job that is made for it would have. */
  readonly request: JobRequest;
  readonly shape: Pick<CommandShape, 'hasLauncher' | 'ranks' | 'needsTasks'>;
  readonly usesGpu: boolean;
  /** How long it took the last time. */
  readonly lastSeconds: number | undefined;
}

const SHORTEST_RUN_SECONDS = 30;

/** A request that says nothing of its size gets as many tasks as the command's launcher insists on. */
export function requestFor(
  request: JobRequest,
  { ranks, needsTasks }: Needs['shape'],
  { ownArguments }: Scheduler,
): JobRequest {
  const isSilent =
    request.tasks === undefined && !request.extraArguments.some((word) => ownArguments?.tasks.test(word));
  return isSilent && needsTasks && (ranks ?? 1) > (request.nodes ?? 1) ? { ...request, tasks: ranks } : request;
}

/** Why a job that is held would not do, where a new one would. */
export function whyUnfit(held: LiveAllocation, needs: Needs, now = Date.now()): string | undefined {
  if (held.record.isJobScript) return 'it belongs to a job script';
  if (!isBatchSystem(held.record.scheduler)) return undefined;
  const has = requestOf(held.record);
  const own = schedulerWithId(held.record.scheduler)?.ownArguments;
  return (
    (has && (lackOfGpus(has, needs, own) ?? lackOfTasks(has, held.cpus, needs, own))) ??
    lackOfTime(held, has, needs, now)
  );
}

function lackOfGpus(has: JobRequest, { request, usesGpu }: Needs, own: OwnArguments | undefined): string | undefined {
  const gpusOf = ({ gpus, extraArguments, features }: JobRequest): number =>
    gpus ??
    (extraArguments.some((word) => own?.gpus.test(word)) || features.some((word) => /gpu/i.test(word)) ? NaN : 0);
  const [held, wanted] = [gpusOf(has), gpusOf(request)];
  if (held > 0 && held < wanted) return `it has only ${counted(held, 'GPU')} on each node`;
  // At some sites, the GPUs come with the queue.
  return held === 0 && (wanted !== 0 || (usesGpu && has.queue !== request.queue)) ? 'it has no GPU' : undefined;
}

function lackOfTasks(
  has: JobRequest,
  cpus: number | undefined,
  { request, shape }: Needs,
  own: OwnArguments | undefined,
): string | undefined {
  if (!shape.hasLauncher) return undefined;
  const wanted = Math.min(request.tasks ?? request.nodes ?? 1, shape.ranks ?? Infinity);
  const isSpelledOut = has.extraArguments.some((word) => own?.size.test(word));
  // A site may give a job more CPUs than it has asked for, but a launcher that is given no number goes by the request.
  const asked = has.tasks ?? (isSpelledOut ? Infinity : (has.nodes ?? 1));
  const room = shape.ranks === undefined ? asked : (cpus ?? asked);
  return room < wanted ? `it has room for ${counted(room, 'task')}, and not ${wanted}` : undefined;
}

function lackOfTime(
  { endsAt }: LiveAllocation,
  has: JobRequest | undefined,
  { lastSeconds = 0 }: Needs,
  now: number,
): string | undefined {
  if (endsAt === undefined) return undefined;
  const left = (endsAt - now) / 1000;
  // The supervisor stops a collection this long before the walltime.
  const margin = Math.min(300, Math.max(30, (has?.walltimeSeconds ?? Infinity) / 10));
  const isEnough = left > margin + Math.max(SHORTEST_RUN_SECONDS, 1.2 * lastSeconds);
  return isEnough ? undefined : `it has only ${formatDuration(Math.max(1, left))} left`;
}
