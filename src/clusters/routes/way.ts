import type { Problem } from '../../base/problem';
import type { Connection } from '../../ssh/connection';
import type { ConnectOptions } from '../../ssh/login';
import type { NodeServer } from '../../ssh/onward';
import type { JobNode } from '../jobNode';

export type RouteName = 'direct' | 'ssh' | 'login-ssh' | 'exec' | 'job';

/** An open way to the node's loopback. */
export type Link = Pick<Connection, 'closed' | 'brokenPlace' | 'run' | 'dial' | 'openTerminal' | 'close'>;

/** Why each route that has been tried did not work. */
export type Failures = ReadonlyMap<RouteName, Problem>;

/** One way to get bytes from the login node to a compute node. */
export interface Way {
  readonly name: RouteName;
  /** What the user agrees to, for a way that may be against a site's rules. */
  readonly caveat?: (node: string) => string;
  /** Left out when it always is. */
  readonly isWorthTrying?: (node: JobNode, failures: Failures) => boolean;
  open(node: JobNode, options: ConnectOptions): Promise<Link>;
}

/** The site's own sshd on the node. */
export const siteServer = ({ name, hostKeys }: JobNode): NodeServer => ({
  hostname: name,
  port: 22,
  pinnedKeys: hostKeys,
});
