import type { Duplex } from 'node:stream';
import { withAnySignal } from '../../base/abort';
import { Problem } from '../../base/problem';
import type { Allocation } from '../allocation';
import type { Cluster } from '../cluster';
import { SharedLogin, type Initiative } from '../initiative';
import type { JobNode } from '../jobNode';
import { openWay } from './openWay';
import { RouteSearch, type Found } from './search';
import type { Link, RouteName } from './way';

const routesOf = new WeakMap<Cluster, Map<string, Route>>();

/** How bytes get to the ports of one allocation's node. All its users share one, as it may cost a session or a code. */
export class Route {
  private readonly lifetime = new AbortController();
  private readonly opening = new SharedLogin<void>();
  private found: Found | undefined;
  private users = 0;

  private constructor(
    private readonly node: JobNode,
    private readonly forget: () => void,
  ) {}

  /** Each call is to be matched by one of `close`. */
  static share(node: JobNode): Route {
    const { cluster, path } = node.allocation;
    const routes = routesOf.get(cluster) ?? new Map<string, Route>();
    const route = routes.get(path) ?? new Route(node, () => routes.delete(path));
    routesOf.set(cluster, routes.set(path, route));
    route.users += 1;
    return route;
  }

  /** The node of an allocation that this window has reached. */
  static nodeOf({ cluster, path }: Allocation): JobNode | undefined {
    const route = routesOf.get(cluster)?.get(path);
    return route?.down.aborted === false ? route.node : undefined;
  }

  /** Undefined until it has been open. */
  get name(): RouteName | undefined {
    return this.found?.way.name;
  }

  /** Aborted, with a problem, while the route is down. */
  get down(): AbortSignal {
    return this.found?.link.closed ?? AbortSignal.abort(new Problem('connection-lost', { place: this.node.name }));
  }

  get link(): Link {
    if (!this.found) throw this.down.reason;
    return this.found.link;
  }

  /** Builds the route, unless it is up. */
  async open(signal: AbortSignal, initiative: Initiative): Promise<void> {
    if (!this.down.aborted) return;
    await this.opening.join(signal, initiative, async (shared) => {
      this.found = await withAnySignal([shared, this.lifetime.signal], (either) => this.build(initiative, either));
      if (this.lifetime.signal.aborted) this.found.link.close();
      this.node.allocation.cluster.environment.log.info(
        `Reached ${this.node.name} by the route "${this.found.way.name}"`,
      );
    });
  }

  async dial(address: string, port: number, signal: AbortSignal): Promise<Duplex> {
    return this.link.dial(address, port, signal);
  }

  close(): void {
    if (--this.users > 0) return;
    this.forget();
    this.lifetime.abort();
    this.found?.link.close();
  }

  private async build(initiative: Initiative, signal: AbortSignal): Promise<Found> {
    const { node } = this;
    const way = this.found?.way;
    // Unasked, only what has worked is tried again: a search is a string of failed logins.
    // The exception is `direct`, since this login may have led to another node.
    if (initiative === 'background' && way && way.name !== 'direct') {
      return { way, link: await openWay(way, node, initiative, signal) };
    }
    return new RouteSearch(node, signal).find(initiative);
  }
}
