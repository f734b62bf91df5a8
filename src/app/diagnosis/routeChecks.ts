import { isProblem, type Problem } from '../../base/problem';
import { Allocation } from '../../clusters/allocations/allocation';
import type { JobNode } from '../../clusters/allocations/jobNode';
import { liveAllocations } from '../../clusters/jobs/snapshot';
import type { LoginNode } from '../../clusters/loginNode';
import { isAllowed } from '../../clusters/routes/consent';
import { openRoute, type RouteName } from '../../clusters/routes/route';
import { ROUTES } from '../../clusters/routes/routes';
import { explainFailures } from '../../clusters/routes/search';
import { awaitNode } from '../jobs/awaitStart';
import { failed, ok, skipped, warning, type Checklist, type Outcome } from './checklist';

const VERDICT = { id: 'route', title: 'A way to the compute node' };

/** Tries every route that is allowed, to a node that the user holds already. It asks nothing. */
export async function checkRoutes(list: Checklist, loginNode: LoginNode): Promise<void> {
  const { signal } = list;
  const live = liveAllocations(await loginNode.poller.snapshot(signal, Infinity)).find(
    ({ state }) => state === 'running',
  );
  if (!live) {
    list.set(VERDICT, skipped('this needs a running job: use Diagnose in a Job, or --in-job'));
    return;
  }

  await checkRoutesTo(list, await awaitNode(new Allocation(loginNode, live), () => undefined, signal));
}

export async function checkRoutesTo(list: Checklist, node: JobNode): Promise<void> {
  const { signal } = list;
  const { loginNode } = node.allocation;
  const failures = new Map<RouteName, Problem>();
  const working: RouteName[] = [];
  for (const route of ROUTES) {
    async function attempt(): Promise<Outcome> {
      if (route.isWorthTrying?.(node, failures) === false) return skipped('it does not apply here');
      if (route.caveat && !(await isAllowed(loginNode, route.name))) return skipped('it needs your consent');
      const startedAt = performance.now();
      (await openRoute(route, node, 'background', signal)).close();
      working.push(route.name);
      return ok(`reached ${node.name} in ${Math.round(performance.now() - startedAt)} ms`);
    }
    await list.run({ id: `route:${route.name}`, title: `Route "${route.name}"` }, attempt, (problem) => {
      failures.set(route.name, problem);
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
