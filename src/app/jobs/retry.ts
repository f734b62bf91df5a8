import { setTimeout as delay } from 'node:timers/promises';
import { isConnectionProblem, isProblem, needsUser, type Problem } from '../../base/problem';
import type { LoginNode } from '../../clusters/loginNode';

const FIRST_RETRY_MS = 1000;
const LONGEST_RETRY_MS = 30_000;

/** Pauses grow to spare the servers. While not even the first can be reached, a try costs them nothing. */
export function nextRetryMs(last: number, { login: { reachedHops } }: LoginNode, trouble: unknown): number {
  const isOffline =
    reachedHops.length === 0 && isProblem(trouble, 'host-unknown', 'host-unreachable', 'connection-timed-out');
  return isOffline || last === 0 ? FIRST_RETRY_MS : Math.min(last * 2, LONGEST_RETRY_MS);
}

/**
 * Runs a step that is safe to repeat, and logs in again whenever the connection drops under it. `onTrouble`
 * hears why it is waiting, and then undefined. It never prompts: a login that would ends in a problem.
 */
export async function retryOnDisconnect<T>(
  loginNode: LoginNode,
  step: () => Promise<T>,
  onTrouble: (problem: Problem | undefined) => void,
  signal: AbortSignal,
): Promise<T> {
  let isInterrupted = false;
  let pauseMs = 0;
  for (;;) {
    try {
      if (isInterrupted) {
        await loginNode.reconnect(signal, 'background');
        isInterrupted = false;
        pauseMs = 0;
        onTrouble(undefined);
      }
      return await step();
    } catch (error) {
      if (signal.aborted || !isProblem(error)) throw error;
      if (isInterrupted ? !isConnectionProblem(error) || needsUser(error) : !isProblem(error, 'connection-lost'))
        throw error;
      isInterrupted = true;
      onTrouble(error);
      pauseMs = nextRetryMs(pauseMs, loginNode, error);
      await delay(pauseMs, undefined, { signal });
    }
  }
}
