import { randomBytes } from 'node:crypto';
import { setTimeout as delay } from 'node:timers/promises';
import { SITE_DEFAULTS, type JobRequest } from '../../base/batch';
import { isProblem } from '../../base/problem';
import { digestOf } from '../../base/text';
import { isBatchSystem, noScheduler } from '../../schedulers';
import type { Launch, Scheduler } from '../../schedulers/scheduler';
import type { AllocationRecord } from '../../supervisor/allocationFiles';
import { jobScript, type AllocationPlan } from '../../supervisor/launchFiles';
import { allocationsRoot, FORMAT } from '../../supervisor/layout';
import { toSettings } from '../config/request';
import { scratchCandidates } from '../files/scratch';
import { assertKnown, jobLeavingSince, leavingJobs, liveAllocations } from '../jobs/snapshot';
import type { LoginNode } from '../loginNode';
import { Allocation } from './allocation';
import { submit } from './submit';

/** What a new allocation's record says, beyond what all of them do. */
interface AllocationDetails extends Pick<
  AllocationRecord,
  'name' | 'mode' | 'adopted' | 'destinations' | 'isJobScript' | 'isDiagnosis'
> {
  readonly scheduler: Scheduler;
  readonly request?: JobRequest;
  readonly header?: string | undefined;
}

type Purpose = Pick<AllocationRecord, 'isDiagnosis'>;

/** While another client is submitting the same request. */
const RIVAL_POLL_MS = 2000;
const LEAVING_POLL_MS = 2000;

/** Whether a queue has refused a job because of the jobs that the user has in it already. */
export const isOverJobLimit = (error: unknown): boolean =>
  isProblem(error, 'submit-refused') && error.facts.reason === 'job-limit';

export const newName = (): string => `rp-${randomBytes(5).toString('hex')}`;

/** Finds a live allocation for `request` other than those named in `besides`, or submits exactly one. */
export function reserve(
  loginNode: LoginNode,
  signal: AbortSignal,
  request = loginNode.config.request,
  besides: readonly string[] = [],
): Promise<Allocation> {
  const { scheduler } = loginNode;
  if (!isBatchSystem(scheduler.id)) return reserveLoginNode(loginNode, signal);
  return findOrMake(
    loginNode,
    keyOf(scheduler, request),
    signal,
    (directory) => submitInTurn(loginNode, signal, () => submitRequest(loginNode, request, directory)),
    besides,
  );
}

/** Whether `reserve` would find a job for `request`. */
export async function isHeldFor(loginNode: LoginNode, request: JobRequest, signal: AbortSignal): Promise<boolean> {
  const key = keyOf(loginNode.scheduler, request);
  return liveAllocations(await loginNode.poller.snapshot(signal)).some(
    ({ directory, state }) => directory.startsWith(`${key}.`) && state !== 'ending',
  );
}

/** A job that no other request finds. */
export function reserveAlone(
  loginNode: LoginNode,
  signal: AbortSignal,
  request: JobRequest,
  purpose: Purpose = {},
): Promise<Allocation> {
  if (!isBatchSystem(loginNode.scheduler.id)) return reserveLoginNode(loginNode, signal);
  return findOrMake(loginNode, digestOf(newName()), signal, (directory) =>
    submitInTurn(loginNode, signal, () => submitRequest(loginNode, request, directory, purpose)),
  );
}

/** A job that has just been released keeps its place for some seconds, which matters where a queue allows only one. */
export async function submitInTurn<T>(
  loginNode: LoginNode,
  signal: AbortSignal,
  submitOnce: () => Promise<T>,
): Promise<T> {
  let snapshot = await loginNode.poller.snapshot(signal, Infinity);
  try {
    return await submitOnce();
  } catch (error) {
    if (!isOverJobLimit(error)) throw error;
    const earlier = snapshot;
    snapshot = await loginNode.poller.snapshot(signal).catch(() => earlier);
    const leaving = jobLeavingSince(earlier, snapshot);
    if (leaving === undefined) throw error;
    loginNode.log.info(`Waiting for job ${leaving} to leave the queue on ${loginNode.name}`);
  }
  while (leavingJobs(snapshot).length > 0) {
    await delay(LEAVING_POLL_MS, undefined, { signal });
    snapshot = await loginNode.poller.snapshot(signal);
  }
  return submitOnce();
}

async function submitRequest(
  loginNode: LoginNode,
  request: JobRequest,
  directory: string,
  purpose: Purpose = {},
): Promise<Allocation | undefined> {
  const { scheduler, log } = loginNode;
  try {
    return await launch(loginNode, scheduler, request, directory, purpose);
  } catch (error) {
    const needsInteractive = isProblem(error, 'submit-refused') && error.facts.reason === 'batch-job';
    if (!needsInteractive || request.isInteractive !== undefined) throw error;
    log.info(`Asking for an interactive job instead. ${error.message}`);
    return launch(loginNode, scheduler, { ...request, isInteractive: true }, directory, purpose);
  }
}

/** A supervisor on the login node itself. */
export function reserveLoginNode(loginNode: LoginNode, signal: AbortSignal): Promise<Allocation> {
  return findOrMake(loginNode, loginNode.environment.key, signal, (directory) =>
    launch(loginNode, noScheduler, SITE_DEFAULTS, directory),
  );
}

/** What `reserve` would run, but for the random name and the directory's number. */
export function preview(loginNode: LoginNode, request: JobRequest): { launch: Launch; script: string } {
  const { scheduler } = loginNode;
  const name = 'rp-XXXXXXXXXX';
  const launch = scheduler.launch(name, request);
  const details = { name, scheduler, request, mode: launch.mode, header: launch.header };
  return { launch, script: jobScript(planAllocation(loginNode, `${keyOf(scheduler, request)}.N`, details)) };
}

/** `make` resolves with undefined when another client has claimed the directory first. */
export async function findOrMake(
  loginNode: LoginNode,
  key: string,
  signal: AbortSignal,
  make: (directory: string) => Promise<Allocation | undefined>,
  besides: readonly string[] = [],
): Promise<Allocation> {
  const hasKey = ({ directory }: { directory: string }): boolean => directory.startsWith(`${key}.`);
  for (;;) {
    const snapshot = await loginNode.poller.snapshot(signal);
    assertKnown(snapshot, hasKey);
    const usable = liveAllocations(snapshot).filter(
      (each) => hasKey(each) && each.state !== 'ending' && !besides.includes(each.record.name),
    );
    const live = usable.find(({ state }) => state === 'running') ?? usable[0];
    if (live) return new Allocation(loginNode, live, loginNode.interruptedSubmissions.delete(live.record.name));

    const earlier = snapshot.entries.filter(hasKey);
    if (earlier.some(({ isSubmitting }) => isSubmitting)) {
      await delay(RIVAL_POLL_MS, undefined, { signal });
      continue;
    }

    signal.throwIfAborted();
    const number = Math.max(0, ...earlier.map(({ directory }) => Number(directory.split('.')[1]) || 0)) + 1;
    const allocation = await make(`${key}.${number}`);
    if (allocation) return allocation;
  }
}

export function planAllocation(
  loginNode: LoginNode,
  directory: string,
  { header, ...details }: AllocationDetails,
): AllocationPlan {
  const { config } = loginNode;
  const { scheduler, request, destinations } = details;
  return {
    path: `${allocationsRoot(config.stateDirectory)}/${directory}`,
    record: {
      format: FORMAT,
      idleSeconds: config.idleSeconds,
      ...details,
      scheduler: scheduler.id,
      request: request && toSettings(request),
      node: request?.node,
    },
    submitDirectory: config.submitDirectory,
    header,
    scratchCandidates: scratchCandidates(loginNode),
    timeQuery: scheduler.inJob?.timeQuery(destinations !== undefined),
    walltimeSeconds: request?.walltimeSeconds,
    nodeVariable: scheduler.inJob?.nodeVariable,
    collectors: loginNode.cluster.collectors,
  };
}

/** Spelled out, so that the order in which a request was put together makes no difference. */
function keyOf({ id }: Scheduler, request: JobRequest): string {
  const { queue, account, walltimeSeconds, nodes, tasks, gpus, features, extraArguments, node } = request;
  return digestOf([id, queue, account, walltimeSeconds, nodes, tasks, gpus, features, extraArguments, node]);
}

async function launch(
  loginNode: LoginNode,
  scheduler: Scheduler,
  request: JobRequest,
  directory: string,
  purpose: Purpose = {},
): Promise<Allocation | undefined> {
  const name = newName();
  const how = scheduler.launch(name, request);
  const destinations = isBatchSystem(scheduler.id) ? loginNode.destinationsOf(request) : undefined;
  const { mode, header } = how;
  const plan = planAllocation(loginNode, directory, {
    name,
    scheduler,
    mode,
    header,
    request,
    destinations,
    ...purpose,
  });
  const job = await submit(loginNode, plan, how, isBatchSystem(scheduler.id) ? undefined : { id: name }).catch(
    (error: unknown) => {
      if (isProblem(error, 'connection-lost')) loginNode.interruptedSubmissions.add(name);
      throw error;
    },
  );
  return job && new Allocation(loginNode, { ...job, directory, record: plan.record, job: job.id }, true);
}
