import { randomBytes } from 'node:crypto';
import type { JobRequest } from '../../base/batch';
import { isProblem } from '../../base/problem';
import type { Allocation } from '../../clusters/allocations/allocation';
import { Lease } from '../../clusters/allocations/lease';
import { isHeldFor, reserve, reserveAlone } from '../../clusters/allocations/reserve';
import { Run, type Preparation } from '../../clusters/allocations/run';
import { scratchCandidates } from '../../clusters/files/scratch';
import { FRESH_POLL_MS } from '../../clusters/jobs/poller';
import type { LoginNode } from '../../clusters/loginNode';
import { collectors } from '../../profilers';
import type { Programs, Site } from '../../profilers/profiler';
import { setupScript } from '../../supervisor/layout';
import { probeScratchPart } from '../../supervisor/scratchFiles';
import publishSh from '../../supervisor/sh/publish.sh';
import { statusIfKnown } from '../jobs/awaitStart';
import { allocationFor, type Placement } from '../jobs/placement';
import { followToEnd, type RunEnd, type Watching, type Work } from './follow';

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

export const siteOf = (loginNode: LoginNode): Site => ({
  helpers: publishSh + probeScratchPart(scratchCandidates(loginNode)),
  setup: setupScript(loginNode.config.setup, false),
  prepare: loginNode.scheduler.inJob?.prepare ?? '',
  energyQuery: loginNode.scheduler.inJob?.energyQuery ?? '',
  samplers: collectors.samplers,
});

export const requestForWork = (loginNode: LoginNode, { placement, request }: WorkOptions): JobRequest =>
  'request' in placement ? placement.request : (request ?? loginNode.config.request);

export const requestWork = (
  allocation: Allocation,
  programs: Programs,
  endsJob: boolean,
  first?: Preparation,
): Promise<Run> =>
  Run.request(
    allocation,
    {
      ...programs,
      key: `collect-${randomBytes(4).toString('hex')}`,
      setup: [],
      replace: false,
      work: endsJob ? 'last' : 'busy',
    },
    first,
  );

/** Runs programs in a job that stays busy for them, and follows them to their end. Rejects if they refuse. */
export async function runToEnd(loginNode: LoginNode, work: Work, options: WorkOptions): Promise<RunEnd> {
  const { placement, progress, stop } = options;
  // A job that the user has named is never exchanged for another.
  const mayMove = 'request' in placement || 'allocation' in placement;
  const request = requestForWork(loginNode, options);
  const passedOver: string[] = [];
  if (!('allocation' in placement)) progress.onStep('reserving');

  for (;;) {
    const allocation = await chooseJob(loginNode, work, options, passedOver);

    const isHeld = mayMove && !allocation.isNew;
    const reason = isHeld ? await whyNotUse(allocation, work, request, stop) : undefined;
    const outcome = reason === undefined ? await runIn(allocation, work, options, isHeld) : undefined;
    if (outcome) return outcome;
    progress.onOutput(`Job ${allocation.job} is not used, as ${reason ?? 'it is ending'}.\n`);
    passedOver.push(allocation.record.name);
  }
}

async function chooseJob(
  loginNode: LoginNode,
  work: Work,
  options: WorkOptions,
  passedOver: readonly string[],
): Promise<Allocation> {
  const { placement, progress, stop, ownJob } = options;
  const usual = requestForWork(loginNode, options);
  const enlarged = work.enlarge?.(usual) ?? usual;
  if (passedOver.length > 0) return reserve(loginNode, stop, enlarged, passedOver);
  if (!('request' in placement))
    return allocationFor(loginNode, placement, ({ id }) => progress.onStep('queued', { job: id }), stop);
  if (ownJob) return reserveAlone(loginNode, stop, enlarged);
  // A site may have given the usual job more than it has asked for.
  return reserve(loginNode, stop, enlarged === usual || (await isHeldFor(loginNode, usual, stop)) ? usual : enlarged);
}

async function whyNotUse(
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
  allocation: Allocation,
  work: Work,
  options: WorkOptions,
  mayMove: boolean,
): Promise<RunEnd | undefined> {
  const lease = new Lease(allocation, () => true);
  let run: Run | undefined;
  try {
    options.stop.throwIfAborted();
    run = await requestWork(
      allocation,
      work.programs,
      allocation.isNew && (options.ownJob === true || !options.keepsJob),
      await work.prepare?.(allocation),
    );
    if (run.isTooLate && mayMove) return undefined;
    if (run.isTooLate) await allocation.status(options.stop);
    work.onScheduled?.(run);
    return await followToEnd(run, lease, work, options);
  } catch (error) {
    if (!run && !isProblem(error, 'connection-lost')) await lease.leave();
    if (mayMove && isProblem(error, 'job-ended') && (await run?.hasMissedItsTurn())) return undefined;
    throw error;
  } finally {
    await lease.detach();
  }
}
