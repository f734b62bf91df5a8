import { randomBytes } from 'node:crypto';
import { setTimeout as delay } from 'node:timers/promises';
import { digestOf } from '../base/digest';
import { isProblem } from '../base/problem';
import { none } from '../schedulers/none';
import type { JobRequest, Launch, Scheduler } from '../schedulers/scheduler';
import type { AllocationRecord } from '../supervisor/allocationFiles';
import { jobScript, type Blueprint } from '../supervisor/launchFiles';
import { allocationsRoot, FORMAT } from '../supervisor/layout';
import { Allocation } from './allocation';
import type { Cluster } from './cluster';
import { toSettings } from './request';
import { scratchCandidates } from './scratch';
import { assertKnown, jobLeavingSince, leavingJobs, liveAllocations } from './status';
import { submit } from './submit';

export interface Reservation {
  readonly allocation: Allocation;
  /** Whether this call made it. */
  readonly isNew: boolean;
}

/** What a new allocation's record says, beyond what all of them do. */
export interface Particulars extends Pick<
  AllocationRecord,
  'name' | 'mode' | 'adopted' | 'destinations' | 'isJobScript' | 'isDiagnosis'
> {
  readonly scheduler: Scheduler;
  readonly request?: JobRequest;
  readonly header?: string | undefined;
}

type Purpose = Pick<AllocationRecord, 'isDiagnosis'>;

const RIVAL_POLL_MS = 2000;
const BATCH_REFUSED = /cannot submit batch|batch jobs? (is |are )?not|only.* interactive|interactive.* only/i;

const OVER_JOB_LIMIT =
  /per-user limit|Maximum number of jobs|would exceed .*limit|(Max|Grp)SubmitJob|job submit limit/i;
const LEAVING_POLL_MS = 2000;

/** Whether a queue has refused a job because of the jobs that the user has in it already. */
export const isOverJobLimit = (error: unknown): boolean =>
  isProblem(error, 'submit-refused') && OVER_JOB_LIMIT.test(error.message);

export const newName = (): string => `rp-${randomBytes(5).toString('hex')}`;

/** Names whose submission was cut off by a drop. If one of them turns up, it is this process's own. */
const interrupted = new Set<string>();

/** Finds a live allocation for `request` other than those named in `besides`, or submits exactly one. */
export function reserve(
  cluster: Cluster,
  signal: AbortSignal,
  request = cluster.config.request,
  besides: readonly string[] = [],
): Promise<Reservation> {
  const { scheduler } = cluster;
  if (scheduler === none) return reserveLoginNode(cluster, signal);
  return findOrMake(
    cluster,
    keyOf(scheduler, request),
    signal,
    (directory) => submitInTurn(cluster, signal, () => submitRequest(cluster, request, directory)),
    besides,
  );
}

/** Whether `reserve` would find a job for `request`. */
export async function isHeldFor(cluster: Cluster, request: JobRequest, signal: AbortSignal): Promise<boolean> {
  const key = keyOf(cluster.scheduler, request);
  return liveAllocations(await cluster.poller.snapshot(signal)).some(
    ({ directory, state }) => directory.startsWith(`${key}.`) && state !== 'ending',
  );
}

/** A job that no other request finds. */
export function reserveAlone(
  cluster: Cluster,
  signal: AbortSignal,
  request: JobRequest,
  purpose: Purpose = {},
): Promise<Reservation> {
  if (cluster.scheduler === none) return reserveLoginNode(cluster, signal);
  return findOrMake(cluster, digestOf(newName()), signal, (directory) =>
    submitInTurn(cluster, signal, () => submitRequest(cluster, request, directory, purpose)),
  );
}

/** A job that has just been released keeps its place for some seconds, which matters where a queue allows only one. */
export async function submitInTurn<T>(cluster: Cluster, signal: AbortSignal, submitOnce: () => Promise<T>): Promise<T> {
  let snapshot = await cluster.poller.snapshot(signal, Infinity);
  try {
    return await submitOnce();
  } catch (error) {
    if (!isOverJobLimit(error)) throw error;
    const earlier = snapshot;
    snapshot = await cluster.poller.snapshot(signal).catch(() => earlier);
    const leaving = jobLeavingSince(earlier, snapshot);
    if (leaving === undefined) throw error;
    cluster.environment.log.info(`Waiting for job ${leaving} to leave the queue on ${cluster.name}`);
  }
  while (leavingJobs(snapshot).length > 0) {
    await delay(LEAVING_POLL_MS, undefined, { signal });
    snapshot = await cluster.poller.snapshot(signal);
  }
  return submitOnce();
}

async function submitRequest(
  cluster: Cluster,
  request: JobRequest,
  directory: string,
  purpose: Purpose = {},
): Promise<Allocation | undefined> {
  const { scheduler, environment } = cluster;
  try {
    return await launch(cluster, scheduler, request, directory, purpose);
  } catch (error) {
    if (request.isInteractive || !isProblem(error, 'submit-refused') || !BATCH_REFUSED.test(error.message)) throw error;
    environment.log.info(`Asking for an interactive job instead. ${error.message}`);
    return launch(cluster, scheduler, { ...request, isInteractive: true }, directory, purpose);
  }
}

/** A supervisor on the login node itself. */
export function reserveLoginNode(cluster: Cluster, signal: AbortSignal): Promise<Reservation> {
  return findOrMake(cluster, cluster.loginNode.key, signal, (directory) =>
    launch(cluster, none, { features: [], extraArguments: [] }, directory),
  );
}

/** What `reserve` would run, but for the random name and the directory's number. */
export function preview(cluster: Cluster, request: JobRequest): { launch: Launch; script: string } {
  const { scheduler } = cluster;
  const name = 'rp-XXXXXXXXXX';
  const launch = scheduler.launch(name, request);
  const particulars = { name, scheduler, request, mode: launch.mode, header: launch.header };
  return { launch, script: jobScript(blueprintOf(cluster, `${keyOf(scheduler, request)}.N`, particulars)) };
}

/** `make` resolves with undefined when another client has claimed the directory first. */
export async function findOrMake(
  cluster: Cluster,
  key: string,
  signal: AbortSignal,
  make: (directory: string) => Promise<Allocation | undefined>,
  besides: readonly string[] = [],
): Promise<Reservation> {
  const hasKey = ({ directory }: { directory: string }): boolean => directory.startsWith(`${key}.`);
  for (;;) {
    const snapshot = await cluster.poller.snapshot(signal);
    assertKnown(snapshot, hasKey);
    const usable = liveAllocations(snapshot).filter(
      (each) => hasKey(each) && each.state !== 'ending' && !besides.includes(each.record.name),
    );
    const live = usable.find(({ state }) => state === 'running') ?? usable[0];
    if (live) return { allocation: new Allocation(cluster, live), isNew: interrupted.delete(live.record.name) };

    const earlier = snapshot.entries.filter(hasKey);
    if (earlier.some(({ isSubmitting }) => isSubmitting)) {
      await delay(RIVAL_POLL_MS, undefined, { signal });
      continue;
    }

    signal.throwIfAborted();
    const number = Math.max(0, ...earlier.map(({ directory }) => Number(directory.split('.')[1]) || 0)) + 1;
    const allocation = await make(`${key}.${number}`);
    if (allocation) return { allocation, isNew: true };
  }
}

export function blueprintOf(cluster: Cluster, directory: string, { header, ...particulars }: Particulars): Blueprint {
  const { config } = cluster;
  const { scheduler, request, destinations } = particulars;
  return {
    path: `${allocationsRoot(config.stateDirectory)}/${directory}`,
    record: {
      format: FORMAT,
      idleSeconds: config.idleSeconds,
      ...particulars,
      scheduler: scheduler.id,
      request: request && toSettings(request),
      node: request?.node,
    },
    submitDirectory: config.submitDirectory,
    header,
    scratchCandidates: scratchCandidates(cluster),
    timeQuery: scheduler.timeQuery?.(destinations !== undefined),
    walltimeSeconds: request?.walltimeSeconds,
  };
}

/** Spelled out, so that the order in which a request was put together makes no difference. */
function keyOf({ id }: Scheduler, request: JobRequest): string {
  const { queue, account, walltimeSeconds, nodes, tasks, gpus, features, extraArguments, node } = request;
  return digestOf([id, queue, account, walltimeSeconds, nodes, tasks, gpus, features, extraArguments, node]);
}

async function launch(
  cluster: Cluster,
  scheduler: Scheduler,
  request: JobRequest,
  directory: string,
  purpose: Purpose = {},
): Promise<Allocation | undefined> {
  const name = newName();
  const how = scheduler.launch(name, request);
  const destinations = scheduler === none ? undefined : cluster.destinationsOf(request);
  const { mode, header } = how;
  const blueprint = blueprintOf(cluster, directory, {
    name,
    scheduler,
    mode,
    header,
    request,
    destinations,
    ...purpose,
  });
  const job = await submit(cluster, blueprint, how, scheduler === none ? { id: name } : undefined).catch(
    (error: unknown) => {
      if (isProblem(error, 'connection-lost')) interrupted.add(name);
      throw error;
    },
  );
  return job && new Allocation(cluster, { ...job, directory, record: blueprint.record, job: job.id });
}
