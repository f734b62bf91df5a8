import type { Duplex } from 'node:stream';
import { withAnySignal } from '../../base/abort';
import { Problem } from '../../base/problem';
import type { Allocation } from '../allocations/allocation';
import type { JobNode } from '../allocations/jobNode';
import { SharedLogin, type Trigger } from '../login/trigger';
import type { LoginNode } from '../loginNode';
import { openRoute, type NodeConnection, type RouteName } from './route';
import { RouteSearch, type OpenRoute } from './search';

const routesOf = new WeakMap<LoginNode, Map<string, SharedRoute>>();

/** How bytes get to the ports of one allocation's node. All its users share one, as it may cost a session or a code. */
export class SharedRoute {
  private readonly lifetime = new AbortController();
  private readonly opening = new SharedLogin<void>();
  private found: OpenRoute | undefined;
  private users = 0;

  private constructor(
    private readonly node: JobNode,
    private readonly forget: () => void,
  ) {}

  /** Each call is to be matched by one of `close`. */
  static share(node: JobNode): SharedRoute {
    const { loginNode, path } = node.allocation;
    const routes = routesOf.get(loginNode) ?? new Map<string, SharedRoute>();
    const route = routes.get(path) ?? new SharedRoute(node, () => routes.delete(path));
    routesOf.set(loginNode, routes.set(path, route));
    route.users += 1;
    return route;
  }

  /** The node of an allocation that this window has reached. */
  static nodeOf({ loginNode, path }: Allocation): JobNode | undefined {
    const route = routesOf.get(loginNode)?.get(path);
    return route?.down.aborted === false ? route.node : undefined;
  }

  /** Undefined until it has been open. */
  get name(): RouteName | undefined {
    return this.found?.route.name;
  }

  /** Aborted, with a problem, while the route is down. */
  get down(): AbortSignal {
    return (
      this.found?.connection.closed ?? AbortSignal.abort(new Problem('connection-lost', { place: this.node.name }))
    );
  }

  get connection(): NodeConnection {
    if (!this.found) throw this.down.reason;
    return this.found.connection;
  }

  /** Builds the route, unless it is up. */
  async open(signal: AbortSignal, trigger: Trigger): Promise<void> {
    if (!this.down.aborted) return;
    await this.opening.join(signal, trigger, async (shared) => {
      this.found = await withAnySignal([shared, this.lifetime.signal], (either) => this.build(trigger, either));
      if (this.lifetime.signal.aborted) this.found.connection.close();
      this.node.allocation.loginNode.log.info(`Reached ${this.node.name} by the route "${this.found.route.name}"`);
    });
  }

  async dial(address: string, port: number, signal: AbortSignal): Promise<Duplex> {
    return this.connection.dial(address, port, signal);
  }

  close(): void {
    if (--this.users > 0) return;
    this.forget();
    this.lifetime.abort();
    this.found?.connection.close();
  }

  private async build(trigger: Trigger, signal: AbortSignal): Promise<OpenRoute> {
    const { node } = this;
    const route = this.found?.route;
    // Unasked, only what has worked is tried again: a search is a string of failed logins.
    // The exception is `direct`, since this login may have led to another node.
    if (trigger === 'background' && route && route.name !== 'direct') {
      return { route, connection: await openRoute(route, node, trigger, signal) };
    }
    return new RouteSearch(node, signal).find(trigger);
  }
}
