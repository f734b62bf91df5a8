import type { JobRequest, Preset } from '../../base/batch';
import { splitPastedLine } from '../../base/commandLine';
import { isProblem } from '../../base/problem';
import { commandLine } from '../../base/shell';
import { anyOf } from '../../base/words';
import type { Allocation } from '../../clusters/allocations/allocation';
import { release } from '../../clusters/allocations/release';
import { preview, reserve } from '../../clusters/allocations/reserve';
import {
  requestOf,
  requestOptions,
  requestSchema,
  toRequest,
  toSettings,
  type RequestSettings,
} from '../../clusters/config/request';
import { caveatOf, entryOf, type LiveAllocation } from '../../clusters/jobs/snapshot';
import type { LoginNode } from '../../clusters/loginNode';
import type { Cluster } from '../clusters/cluster';
import type { FrontEnd } from '../frontEnd';
import { awaitNode } from './awaitStart';

/** Called once a request has a job. What it returns is called if that job never serves. */
export type OnAccepted = () => () => void;

/** The requests that Reserve… offers after the last one and the settings' own. */
export function presetsFor({ config, scheduler }: LoginNode, last: JobRequest | undefined): Preset[] {
  // A scheduler's preset cannot know the user's account, which most sites insist on.
  const account = last?.account ?? config.request.account;
  return [
    ...config.presets,
    ...scheduler.presets.map(({ name, request }) => ({ name, request: { ...request, account } })),
  ];
}

/** The commands that can be pasted, in words. */
export const describeSubmitCommands = ({ scheduler }: LoginNode): string => anyOf(scheduler.submitCommands);

/** The request in a line with which the user would reserve by hand. Throws a reason if it has none. */
export function readPastedLine(line: string, { scheduler }: Pick<LoginNode, 'scheduler'>): JobRequest {
  return scheduler.readCommand(splitPastedLine(line));
}

/** `request` with one field set as a setting would set it, or what is wrong with the value. */
export function withField(request: JobRequest, name: RequestField, value: unknown): JobRequest | string {
  const { data, error } = requestSchema.safeParse({ ...toSettings(request), [name]: value });
  return data ? toRequest(data) : (error.issues[0]?.message ?? '');
}

export type RequestField = keyof RequestSettings;

/** The fields of a request, in the order of a form. */
export const REQUEST_FIELDS = Object.entries(requestOptions).map(([name, option]) => ({
  ...option,
  name: name as RequestField,
}));

export function describeField(request: JobRequest, name: RequestField): string {
  const value = toSettings(request)[name];
  if (name === 'interactive') return value ? 'yes' : 'no';
  return value === undefined ? '' : [value].flat().join(', ');
}

/** What reserving would run, and why that job may end early. */
export function previewOf(
  loginNode: LoginNode,
  request: JobRequest,
): { command: string; script: string; caveat: string | undefined } {
  const { launch, script } = preview(loginNode, request);
  return { command: commandLine(launch.command), script, caveat: caveatOf(launch) };
}

/** Reserves a node, and opens nothing on it. The allocations named in `besides` do not count as holding one. */
export async function reserveOnly(
  frontEnd: FrontEnd,
  cluster: Cluster,
  request: JobRequest,
  { besides, onAccepted }: { besides?: readonly string[]; onAccepted?: OnAccepted },
): Promise<void> {
  const allocation = await frontEnd.withProgress(cluster.name, 'reserving a node', async (signal) => {
    const made = await reserve(await cluster.connect(signal), signal, request, besides);
    // A submission cannot be cut short, so a Cancel that came during it is carried out now.
    if (signal.aborted && made.isNew) await release(made);
    signal.throwIfAborted();
    return made;
  });
  const takeBack = onAccepted?.();
  if (!allocation.isNew) {
    frontEnd.inform(`You have job ${allocation.job} for that request already.`);
    return;
  }
  const caveat = caveatOf(allocation.record);
  if (caveat) frontEnd.inform(caveat);
  followToStart(allocation).then(
    ({ wasStopped }) => wasStopped && takeBack?.(),
    (error: unknown) => {
      takeBack?.();
      frontEnd.showProblem(error, cluster);
    },
  );
}

/** Another job with the same request, which the next click finds once this one is over. */
export function reserveFollowOn(
  frontEnd: FrontEnd,
  cluster: Cluster,
  { record }: LiveAllocation,
  usual: JobRequest,
): Promise<void> {
  return reserveOnly(frontEnd, cluster, requestOf(record) ?? usual, { besides: [record.name] });
}

/**
 * Sees a new job through to its start, for as long as the login lasts. Resolves with whether the user has stopped it
 * before that. One that can never run is released.
 */
async function followToStart(allocation: Allocation): Promise<{ wasStopped: boolean }> {
  const { closed } = allocation.loginNode.connection;
  try {
    await awaitNode(allocation, () => undefined, closed);
    return { wasStopped: false };
  } catch (error) {
    const { latest } = allocation.loginNode.poller;
    const wasStopped = latest !== undefined && entryOf(latest, allocation.record.name)?.ending === 'released';
    if (closed.aborted || wasStopped) return { wasStopped };
    if (isProblem(error, 'job-unrunnable')) await release(allocation);
    throw error;
  }
}
