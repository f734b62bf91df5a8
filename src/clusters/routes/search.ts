import { isProblem, Problem, toProblem } from '../../base/problem';
import type { JobNode } from '../allocations/jobNode';
import type { Trigger } from '../login/trigger';
import { askToAllow, isAllowed } from './consent';
import { openRoute, type Failures, type NodeConnection, type Route, type RouteName } from './route';
import { ROUTES } from './routes';

export interface OpenRoute {
  readonly route: Route;
  readonly connection: NodeConnection;
}

/** Finds a route to a node. It troubles the user last: first for a node's password, and then for consent. */
export class RouteSearch {
  private readonly failures = new Map<RouteName, Problem>();

  constructor(
    private readonly node: JobNode,
    private readonly signal: AbortSignal,
  ) {}

  async find(trigger: Trigger): Promise<OpenRoute> {
    const { memory } = this.node.allocation.loginNode.cluster;
    const found =
      (await this.findQuietly(await memory.route.get())) ??
      (trigger === 'user' ? await this.findByAsking() : undefined);
    if (!found) throw explainFailures(this.node, this.failures);

    // `direct` is not remembered: it applies to some jobs only, and that is seen without trying it.
    if (found.route.name !== 'direct') await memory.route.set(found.route.name);
    return found;
  }

  private async findQuietly(remembered: string | undefined): Promise<OpenRoute | undefined> {
    const rank = ({ name }: Route): number => (name === 'direct' ? 0 : name === remembered ? 1 : 2);
    for (const route of ROUTES.toSorted((a, b) => rank(a) - rank(b))) {
      // Only a failure of `ssh` calls for `exec`, and that need not be repeated.
      const isKnownNeed = route.name === 'exec' && remembered === 'exec';
      if (!isKnownNeed && !isUntried(route, this.node, this.failures)) continue;
      if (route.caveat && !(await isAllowed(this.node.allocation.loginNode, route.name))) continue;
      const found = await this.attempt(route, 'background');
      if (found) return found;
    }
    return undefined;
  }

  private async findByAsking(): Promise<OpenRoute | undefined> {
    const { allocation, name } = this.node;
    for (const route of ROUTES) {
      const mayTry =
        route.caveat && isUntried(route, this.node, this.failures)
          ? await askToAllow(allocation.loginNode, route.name, route.caveat(name), this.signal)
          : isProblem(this.failures.get(route.name), 'login-needed');
      const found = mayTry ? await this.attempt(route, 'user') : undefined;
      if (found) return found;
    }
    return undefined;
  }

  private async attempt(route: Route, trigger: Trigger): Promise<OpenRoute | undefined> {
    const { node, signal } = this;
    const { connection, log } = node.allocation.loginNode;
    try {
      return { route, connection: await openRoute(route, node, trigger, signal) };
    } catch (error) {
      signal.throwIfAborted();
      connection.closed.throwIfAborted();
      // Another route would not mend these, and would hide them.
      if (isProblem(error, 'node-key-mismatch', 'job-ended')) throw error;
      const problem = toProblem(error, node.name);
      log.info(`Route "${route.name}" failed. ${problem.message}`);
      this.failures.set(route.name, problem);
      return undefined;
    }
  }
}

function isUntried(route: Route, node: JobNode, failures: Failures): boolean {
  return !failures.has(route.name) && (route.isWorthTrying?.(node, failures) ?? true);
}

/** The problem for a node that no route has reached. */
export function explainFailures(node: JobNode, failures: Failures): Problem {
  const place = node.name;
  const tried = [...failures].map(([name, { message }]) => `Tried "${name}": ${message}`);
  const withheld = ROUTES.find((route) => route.caveat && isUntried(route, node, failures));
  return withheld
    ? new Problem('route-not-allowed', { place, tried, route: withheld.name })
    : new Problem('no-route', { place, tried });
}
