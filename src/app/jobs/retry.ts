import { setTimeout as delay } from 'node:timers/promises';
import { isConnectionProblem, isProblem, needsUser, type Problem } from '../../base/problem';
import type { LoginNode } from '../../clusters/loginNode';

const FIRST_RETRY_MS = 1000;
const LONGEST_RETRY_MS = 30_000;

/** Pauses grow to spare the servers. They stay short while not even the first host is reached, since that costs nothing. */
export function nextRetryMs(last: number, { login: { reachedHops } }: LoginNode, error: unknown): number {
  const isOffline =
    reachedHops.length === 0 && isProblem(error, 'host-unknown', 'host-unreachable', 'connection-timed-out');
  return isOffline || last === 0 ? FIRST_RETRY_MS : Math.min(last * 2, LONGEST_RETRY_MS);
}

/**
 * Runs a step that is safe to repeat, and logs in again whenever the connection drops under it. `onProblem`
 * hears why it is waiting, and then undefined. It never prompts: a login that would ends in a problem.
 */
export async function retryOnDisconnect<T>(
  loginNode: LoginNode,
  step: () => Promise<T>,
  onProblem: (problem: Problem | undefined) => void,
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
        onProblem(undefined);
      }
      return await step();
    } catch (error) {
      if (signal.aborted || !isProblem(error)) throw error;
      if (isInterrupted ? !isConnectionProblem(error) || needsUser(error) : !isProblem(error, 'connection-lost'))
        throw error;
      isInterrupted = true;
      onProblem(error);
      pauseMs = nextRetryMs(pauseMs, loginNode, error);
      await delay(pauseMs, undefined, { signal });
    }
  }
}
