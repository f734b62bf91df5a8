import { isProblem, needsUser, type Problem } from '../../base/problem';
import type { Trigger } from '../../clusters/login/trigger';
import { RESTING_POLL_MS } from '../../clusters/jobs/poller';
import type { SharedRoute } from '../../clusters/routes/sharedRoute';
import type { Run } from '../../clusters/allocations/run';
import type { LiveAllocation } from '../../clusters/jobs/snapshot';
import type { GuardedProxy } from '../../proxy/proxy';
import { statusIfKnown } from '../jobs/awaitStart';

/** Everything between a viewer and a running tool. */
export interface Tunnel {
  readonly run: Run;
  readonly route: SharedRoute;
  readonly proxy: GuardedProxy;
  readonly tool: string;
  readonly node: string;
}

/** A broken tunnel is a reason to ask the scheduler sooner than at rest, but not at every try. */
const TROUBLED_POLL_MS = 10_000;

/**
 * Rebuilds whatever part of the tunnel is down, and checks it from end to end. When that fails it
 * rejects with the deepest cause: the job's end explains the tool's, and that explains a dead port.
 */
export async function mendAndCheck(
  { run, route, proxy, tool, node }: Tunnel,
  trigger: Trigger,
  signal: AbortSignal,
): Promise<LiveAllocation | undefined> {
  const { allocation } = run;
  await allocation.loginNode.reconnect(signal, trigger);
  try {
    await route.open(signal, trigger);
    await proxy.checkHealth(signal);
  } catch (error) {
    if (signal.aborted || isProblem(error, 'login-needed')) throw error;
    await run.awaitReady(0, { tool, place: node }, signal);
    // Nodes refuse users whose job is over. No later check would find that out, as none follows a refusal.
    await statusIfKnown(allocation, signal, isProblem(error) && needsUser(error) ? 0 : TROUBLED_POLL_MS);
    throw error;
  }
  return statusIfKnown(allocation, signal, RESTING_POLL_MS);
}

/** The tool is gone, so no tunnel will bring it back. */
export const isFinal = (problem: Problem): boolean => isProblem(problem, 'job-ended', 'tool-exited');
