import { isProblem, Problem, toProblem } from '../../base/problem';
import type { Initiative } from '../initiative';
import type { JobNode } from '../jobNode';
import { askToAllow, isAllowed } from './consent';
import { openWay } from './openWay';
import type { Failures, Link, RouteName, Way } from './way';
import { WAYS } from './ways';

export interface Found {
  readonly way: Way;
  readonly link: Link;
}

/** Finds a way to a node. It troubles the user last: first for a node's password, and then for consent. */
export class RouteSearch {
  private readonly failures = new Map<RouteName, Problem>();

  constructor(
    private readonly node: JobNode,
    private readonly signal: AbortSignal,
  ) {}

  async find(initiative: Initiative): Promise<Found> {
    const { config, environment } = this.node.allocation.cluster;
    const key = `route.v1:${config.host}`;
    const found =
      (await this.findQuietly(await environment.secrets.get(key))) ??
      (initiative === 'user' ? await this.findByAsking() : undefined);
    if (!found) throw explainFailures(this.node, this.failures);

    // Whether that one applies is seen without trying, and changes from job to job.
    if (found.way.name !== 'direct') await environment.secrets.store(key, found.way.name);
    return found;
  }

  private async findQuietly(remembered: string | undefined): Promise<Found | undefined> {
    const rank = ({ name }: Way): number => (name === 'direct' ? 0 : name === remembered ? 1 : 2);
    for (const way of WAYS.toSorted((a, b) => rank(a) - rank(b))) {
      // Only a failure of `ssh` calls for `exec`, and that need not be repeated.
      const isKnownNeed = way.name === 'exec' && remembered === 'exec';
      if (!isKnownNeed && !isUntried(way, this.node, this.failures)) continue;
      if (way.caveat && !(await isAllowed(this.node.allocation.cluster, way.name))) continue;
      const found = await this.attempt(way, 'background');
      if (found) return found;
    }
    return undefined;
  }

  private async findByAsking(): Promise<Found | undefined> {
    const { allocation, name } = this.node;
    for (const way of WAYS) {
      const mayTry =
        way.caveat && isUntried(way, this.node, this.failures)
          ? await askToAllow(allocation.cluster, way.name, way.caveat(name), this.signal)
          : isProblem(this.failures.get(way.name), 'login-needed');
      const found = mayTry ? await this.attempt(way, 'user') : undefined;
      if (found) return found;
    }
    return undefined;
  }

  private async attempt(way: Way, initiative: Initiative): Promise<Found | undefined> {
    const { node, signal } = this;
    const { connection, environment } = node.allocation.cluster;
    try {
      return { way, link: await openWay(way, node, initiative, signal) };
    } catch (error) {
      signal.throwIfAborted();
      connection.closed.throwIfAborted();
      // Another route would not mend these, and would hide them.
      if (isProblem(error, 'node-key-mismatch', 'job-ended')) throw error;
      const problem = toProblem(error, node.name);
      environment.log.info(`Route "${way.name}" failed. ${problem.message}`);
      this.failures.set(way.name, problem);
      return undefined;
    }
  }
}

function isUntried(way: Way, node: JobNode, failures: Failures): boolean {
  return !failures.has(way.name) && (way.isWorthTrying?.(node, failures) ?? true);
}

/** The problem for a node that no route has reached. */
export function explainFailures(node: JobNode, failures: Failures): Problem {
  const place = node.name;
  const tried = [...failures].map(([name, { message }]) => `Tried "${name}": ${message}`);
  const withheld = WAYS.find((way) => way.caveat && isUntried(way, node, failures));
  return withheld
    ? new Problem('route-not-allowed', { place, tried, route: withheld.name })
    : new Problem('no-route', { place, tried });
}
