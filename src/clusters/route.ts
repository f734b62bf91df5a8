import type { Duplex } from 'node:stream';
import { withAnySignal } from '../base/abort';
import { Problem } from '../base/problem';
import { connectOnward } from '../ssh/connect';
import type { Connection } from '../ssh/connection';
import type { Cluster, Initiative } from './cluster';

/** How bytes get from the login node to a port on a compute node. */
export interface Route {
  readonly name: string;
  /** Aborted, with a problem, while the route is down. */
  readonly down: AbortSignal;
  /** Builds the route, unless it is up. */
  open(signal: AbortSignal, initiative: Initiative): Promise<void>;
  dial(address: string, port: number, signal: AbortSignal): Promise<Duplex>;
  close(): void;
}

/** One more hop with the laptop's credentials, so the login node needs no key of its own. */
export class SshRoute implements Route {
  readonly name = 'ssh';
  private readonly lifetime = new AbortController();
  private connection: Connection | undefined;

  constructor(
    private readonly cluster: Cluster,
    private readonly node: string,
    private readonly hostKeys: string,
  ) {}

  get down(): AbortSignal {
    return this.connection?.closed ?? AbortSignal.abort(new Problem('connection-lost', { place: this.node }));
  }

  async open(signal: AbortSignal, initiative: Initiative): Promise<void> {
    if (!this.down.aborted) return;
    const { cluster, node, hostKeys } = this;
    const connection = await withAnySignal([signal, this.lifetime.signal], (either) =>
      connectOnward(cluster.connection, node, hostKeys, cluster.connectOptions(either, initiative)),
    );
    this.connection?.close();
    this.connection = connection;
    if (this.lifetime.signal.aborted) connection.close();
  }

  dial(address: string, port: number, signal: AbortSignal): Promise<Duplex> {
    return this.connection?.dial(address, port, signal) ?? Promise.reject(this.down.reason as Error);
  }

  close(): void {
    this.lifetime.abort();
    this.connection?.close();
  }
}
