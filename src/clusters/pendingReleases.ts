import * as z from 'zod/mini';
import { isProblem, messageOf, Problem } from '../base/problem';
import { tryParseJson } from '../base/text';
import { Allocation } from './allocation';
import type { Cluster } from './cluster';
import { otherUseOf } from './lease';
import { release } from './release';
import { assertKnown, liveAllocations } from './status';

/** Each is an allocation's name, with the start of the names of the clients that wanted it gone. */
const schema = z.array(z.object({ name: z.string(), clients: z.string() }));
type Pending = z.infer<typeof schema>[number];

const keyOf = ({ config }: Cluster): string => `pending-releases.v1:${config.host}:${config.stateDirectory}`;

async function read(cluster: Cluster): Promise<Pending[]> {
  return schema.safeParse(tryParseJson(await cluster.environment.secrets.get(keyOf(cluster)))).data ?? [];
}

async function change(cluster: Cluster, edit: (list: Pending[]) => Pending[]): Promise<void> {
  await cluster.environment.secrets.store(keyOf(cluster), JSON.stringify(edit(await read(cluster))));
}

/** For an allocation that should go, and could not be released because of `error`. Resolves with the problem to show. */
export async function releaseLater(cluster: Cluster, job: string, pending: Pending, error: unknown): Promise<Problem> {
  await change(cluster, (list) => [...list.filter(({ name }) => name !== pending.name), pending]);
  return isProblem(error, 'release-failed')
    ? error
    : new Problem('release-failed', { place: cluster.name, job, words: messageOf(error) });
}

/** By now a collection or another client may be using one of them, and then it stays. */
export async function releasePending(cluster: Cluster, signal: AbortSignal): Promise<void> {
  const { log } = cluster.environment;
  try {
    for (const { name, clients } of await read(cluster)) {
      const snapshot = await cluster.poller.snapshot(signal);
      assertKnown(snapshot, ({ record }) => record?.name === name);
      const live = liveAllocations(snapshot).find(({ record }) => record.name === name);
      const allocation = live && new Allocation(cluster, live);
      const use = allocation && (await otherUseOf(allocation, clients));
      if (use?.isBusy || use?.isShared)
        log.warn(`Job ${live?.job ?? ''} was to be stopped, but it is in use and stays.`);
      else if (allocation) await release(allocation);
      await change(cluster, (list) => list.filter((pending) => pending.name !== name));
    }
  } catch (error) {
    signal.throwIfAborted();
    log.warn(`A job that was to be stopped on ${cluster.name} is left for the next connection. ${messageOf(error)}`);
  }
}
