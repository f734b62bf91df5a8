import { isProblem, type Problem } from '../../base/problem';
import { Allocation } from '../../clusters/allocation';
import type { Cluster } from '../../clusters/cluster';
import type { JobNode } from '../../clusters/jobNode';
import { isAllowed } from '../../clusters/routes/consent';
import { openWay } from '../../clusters/routes/openWay';
import { explainFailures } from '../../clusters/routes/search';
import type { RouteName } from '../../clusters/routes/way';
import { WAYS } from '../../clusters/routes/ways';
import { liveAllocations } from '../../clusters/status';
import { awaitNode } from '../awaitStart';
import { failed, ok, skipped, warning, type Checklist, type Outcome } from './checklist';

const VERDICT = { id: 'route', title: 'A way to the compute node' };

/** Tries every route that is allowed, to a node that the user holds already. It asks nothing. */
export async function checkRoutes(list: Checklist, cluster: Cluster): Promise<void> {
  const { signal } = list;
  const live = liveAllocations(await cluster.poller.snapshot(signal, Infinity)).find(
    ({ state }) => state === 'running',
  );
  if (!live) {
    list.set(VERDICT, skipped('this needs a running job: use Diagnose in a Job, or --in-job'));
    return;
  }

  await checkRoutesTo(list, await awaitNode(new Allocation(cluster, live), () => undefined, signal));
}

export async function checkRoutesTo(list: Checklist, node: JobNode): Promise<void> {
  const { signal } = list;
  const { cluster } = node.allocation;
  const failures = new Map<RouteName, Problem>();
  const working: RouteName[] = [];
  for (const way of WAYS) {
    async function attempt(): Promise<Outcome> {
      if (way.isWorthTrying?.(node, failures) === false) return skipped('it does not apply here');
      if (way.caveat && !(await isAllowed(cluster, way.name))) return skipped('it needs your consent');
      const startedAt = performance.now();
      (await openWay(way, node, 'background', signal)).close();
      working.push(way.name);
      return ok(`reached ${node.name} in ${Math.round(performance.now() - startedAt)} ms`);
    }
    await list.run({ id: `route:${way.name}`, title: `Route "${way.name}"` }, attempt, (problem) => {
      failures.set(way.name, problem);
      // One route is enough, so the failure of a spare is only worth a note.
      return working.length > 0
        ? skipped(`it is not needed, and would not work. ${problem.message}`)
        : warning(problem);
    });
  }

  if (working.length > 0) list.set(VERDICT, ok(`by ${working.map((name) => `"${name}"`).join(' or ')}`));
  else if (isProblem(failures.get('ssh'), 'login-needed'))
    list.set(VERDICT, skipped('the node asks for a password or code'));
  else list.set(VERDICT, failed(explainFailures(node, failures)));
}
