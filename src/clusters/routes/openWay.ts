import { setTimeout as delay } from 'node:timers/promises';
import { isProblem } from '../../base/problem';
import type { Initiative } from '../initiative';
import type { JobNode } from '../jobNode';
import type { Link, Way } from './way';

/** Just after a job starts, its node may not have heard of it. */
const DENIAL_PAUSES_MS = [1000, 2000, 4000];
/** No user may listen there. */
const CLOSED_PORT = 1;

/** Opens `way`, and checks that it may reach ports on the node. */
export async function openWay(way: Way, node: JobNode, initiative: Initiative, signal: AbortSignal): Promise<Link> {
  const link = await outlastDenial(
    () => way.open(node, node.allocation.cluster.connectOptions(signal, initiative)),
    signal,
  );
  try {
    (await link.dial('127.0.0.1', CLOSED_PORT, signal)).destroy();
  } catch (error) {
    // A server that answers "refused" has tried, and so is allowed to.
    if (!signal.aborted && !isProblem(error)) return link;
    link.close();
    throw error;
  }
  return link;
}

async function outlastDenial(open: () => Promise<Link>, signal: AbortSignal): Promise<Link> {
  for (const pause of DENIAL_PAUSES_MS) {
    try {
      return await open();
    } catch (error) {
      if (!isProblem(error, 'node-denied')) throw error;
      await delay(pause, undefined, { signal });
    }
  }
  return open();
}
