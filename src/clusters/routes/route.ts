import { setTimeout as delay } from 'node:timers/promises';
import { isProblem, type Problem } from '../../base/problem';
import type { Connection } from '../../ssh/connection';
import type { ConnectOptions } from '../../ssh/login';
import type { NodeServer } from '../../ssh/onward';
import type { JobNode } from '../allocations/jobNode';
import type { Trigger } from '../login/trigger';

export type RouteName = 'direct' | 'ssh' | 'login-ssh' | 'exec' | 'job';

/** An open connection to the node's loopback. */
export type NodeConnection = Pick<Connection, 'closed' | 'brokenPlace' | 'run' | 'dial' | 'openTerminal' | 'close'>;

/** Why each route that has been tried did not work. */
export type Failures = ReadonlyMap<RouteName, Problem>;

/** One way to get bytes from the login node to a compute node. */
export interface Route {
  readonly name: RouteName;
  /** What the user agrees to, for a route that may be against a site's rules. */
  readonly caveat?: (node: string) => string;
  /** Without this, the route is always worth trying. */
  readonly isWorthTrying?: (node: JobNode, failures: Failures) => boolean;
  open(node: JobNode, options: ConnectOptions): Promise<NodeConnection>;
}

/** The site's own sshd on the node. */
export const siteServer = ({ name, hostKeys }: JobNode): NodeServer => ({
  hostname: name,
  port: 22,
  pinnedKeys: hostKeys,
});

/** Just after a job starts, its node may not have heard of it. */
const DENIAL_PAUSES_MS = [1000, 2000, 4000];
/** No user may listen there. */
const CLOSED_PORT = 1;

/** Opens `route`, and checks that it may reach ports on the node. */
export async function openRoute(
  route: Route,
  node: JobNode,
  trigger: Trigger,
  signal: AbortSignal,
): Promise<NodeConnection> {
  const connection = await outlastDenial(
    () => route.open(node, node.allocation.loginNode.login.connectOptions(signal, trigger)),
    signal,
  );
  try {
    (await connection.dial('127.0.0.1', CLOSED_PORT, signal)).destroy();
  } catch (error) {
    // A server that answers "refused" has tried, and so is allowed to.
    if (!signal.aborted && !isProblem(error)) return connection;
    connection.close();
    throw error;
  }
  return connection;
}

async function outlastDenial(open: () => Promise<NodeConnection>, signal: AbortSignal): Promise<NodeConnection> {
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
