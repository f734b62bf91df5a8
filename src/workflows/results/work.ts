import { randomBytes } from 'node:crypto';
import { isProblem } from '../../base/problem';
import type { Allocation } from '../../clusters/allocation';
import type { Cluster } from '../../clusters/cluster';
import type { JobNode } from '../../clusters/jobNode';
import { place, type Placement } from '../../clusters/placement';
import { FRESH_POLL_MS } from '../../clusters/poller';
import { isHeldFor, reserve, reserveAlone, type Reservation } from '../../clusters/reserve';
import { Run } from '../../clusters/run';
import { scratchCandidates, type DirectorySetting } from '../../clusters/scratch';
import type { LiveAllocation } from '../../clusters/status';
import type { JobRequest } from '../../schedulers/scheduler';
import { setupScript } from '../../supervisor/layout';
import { probeScratchPart } from '../../supervisor/scratchFiles';
import publishSh from '../../supervisor/sh/publish.sh';
import type { Programs, Site } from '../../tools/collect/scripts';
import { statusIfKnown } from '../awaitStart';
import { Tenancy } from '../tenancy';
import { followToEnd } from './follow';

export interface Progress {
  /** "reserving", "queued", "waiting", "building", "checking", "collecting", "summarising" or "reconnecting". */
  onStep(step: string, allocation?: Pick<LiveAllocation, 'job'> & Partial<LiveAllocation>): void;
  onOutput(text: string): void;
  /** From here on, the collection needs no client. */
  onScheduled?(path: string, job: string): void;
}

export interface Watching {
  readonly progress: Progress;
  /** Stops the collection. What it has by then is kept, and summarised. */
  readonly stop: AbortSignal;
  /** Stops watching, and lets it run. */
  readonly detach: AbortSignal;
}

export interface WorkOptions extends Watching {
  readonly placement: Placement;
  /** For a new job, where the placement names a held one that will not do. It is the cluster's by default. */
  readonly request?: JobRequest | undefined;
  /** The part of the request that the user has typed for this run. It wins over a job script's directives. */
  readonly overrides?: JobRequest | undefined;
  /** Whether a job that has to be made for this stays afterwards, for the next one. */
  readonly keepsJob: boolean;
  /** Make a job for it even if one is held. */
  readonly ownJob?: boolean | undefined;
}

export interface Work {
  /** The tool's. */
  readonly title: string;
  /** Those of the tool on this computer, if the two must match. */
  readonly localVersions?: readonly string[];
  /** The setting that says where it writes its result. */
  readonly directory?: DirectorySetting;
  readonly programs: Programs;
  /** The request for a job that is made for it. */
  enlarge?(request: JobRequest): JobRequest;
  /** Why a job that is held will not do. */
  whyUnfit?(held: LiveAllocation, request: JobRequest): Promise<string | undefined>;
  /** Called before it is sent to a job. */
  prepare?(allocation: Allocation): Promise<void>;
  onScheduled?(job: string): void;
  onNotes?(notes: readonly string[], node: JobNode): void;
}

export interface Outcome {
  readonly status: number | undefined;
  /** The node's name. */
  readonly place: string;
  /** The last lines of its output. */
  readonly words: string;
}

export const siteOf = (cluster: Cluster): Site => ({
  helpers: publishSh + probeScratchPart(scratchCandidates(cluster)),
  setup: setupScript(cluster.config.setup, false),
});

export const requestOf = (cluster: Cluster, { placement, request }: WorkOptions): JobRequest =>
  'request' in placement ? placement.request : (request ?? cluster.config.request);

export const requestWork = (allocation: Allocation, programs: Programs, endsJob: boolean): Promise<Run> =>
  Run.request(allocation, {
    ...programs,
    key: `collect-${randomBytes(4).toString('hex')}`,
    setup: [],
    replace: false,
    work: endsJob ? 'last' : 'busy',
  });

/** Runs programs in a job that stays busy for them, and follows them to their end. Rejects if they refuse. */
export async function runToEnd(cluster: Cluster, work: Work, options: WorkOptions): Promise<Outcome> {
  const { placement, progress, stop } = options;
  // A job that the user has named is never exchanged for another.
  const mayMove = 'request' in placement || 'allocation' in placement;
  const request = requestOf(cluster, options);
  const passedOver: string[] = [];
  if (!('allocation' in placement)) progress.onStep('reserving');

  for (;;) {
    const reservation = await findJob(cluster, work, options, passedOver);
    const { allocation } = reservation;
    const isHeld = mayMove && !reservation.isNew;
    const reason = isHeld ? await whyPassOver(allocation, work, request, stop) : undefined;
    const outcome = reason === undefined ? await runIn(reservation, work, options, isHeld) : undefined;
    if (outcome) return outcome;
    progress.onOutput(`Job ${allocation.job} is not used, as ${reason ?? 'it is ending'}.\n`);
    passedOver.push(allocation.record.name);
  }
}

async function findJob(
  cluster: Cluster,
  work: Work,
  options: WorkOptions,
  passedOver: readonly string[],
): Promise<Reservation> {
  const { placement, progress, stop, ownJob } = options;
  const usual = requestOf(cluster, options);
  const enlarged = work.enlarge?.(usual) ?? usual;
  if (passedOver.length > 0) return reserve(cluster, stop, enlarged, passedOver);
  if (!('request' in placement))
    return place(cluster, placement, ({ id }) => progress.onStep('queued', { job: id }), stop);
  if (ownJob) return reserveAlone(cluster, stop, enlarged);
  // A site may have given the usual job more than it has asked for.
  return reserve(cluster, stop, enlarged === usual || (await isHeldFor(cluster, usual, stop)) ? usual : enlarged);
}

async function whyPassOver(
  held: Allocation,
  work: Work,
  request: JobRequest,
  signal: AbortSignal,
): Promise<string | undefined> {
  try {
    const live = await statusIfKnown(held, signal, FRESH_POLL_MS);
    return live && (await work.whyUnfit?.(live, work.enlarge?.(request) ?? request));
  } catch (error) {
    if (!isProblem(error, 'job-ended')) throw error;
    return 'it has ended';
  }
}

/** Where it `mayMove`, resolves with undefined if the job ends by itself before the run's turn. */
async function runIn(
  reservation: Reservation,
  work: Work,
  options: WorkOptions,
  mayMove: boolean,
): Promise<Outcome | undefined> {
  const { allocation, isNew } = reservation;
  const tenancy = new Tenancy(reservation, () => true);
  let run: Run | undefined;
  try {
    options.stop.throwIfAborted();
    await work.prepare?.(allocation);
    run = await requestWork(allocation, work.programs, isNew && (options.ownJob === true || !options.keepsJob));
    if (run.isTooLate && mayMove) return undefined;
    if (run.isTooLate) await allocation.status(options.stop);
    work.onScheduled?.(allocation.job);
    return await followToEnd(run, tenancy, work, options);
  } catch (error) {
    if (!run && !isProblem(error, 'connection-lost')) await tenancy.leave();
    if (mayMove && isProblem(error, 'job-ended') && (await run?.hasMissedItsTurn())) return undefined;
    throw error;
  } finally {
    await tenancy.detach();
  }
}
