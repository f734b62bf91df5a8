import { setTimeout as delay } from 'node:timers/promises';
import { isConnectionProblem, isProblem, needsUser, type Problem } from '../base/problem';
import type { Cluster } from '../clusters/cluster';

export const FIRST_RETRY_MS = 1000;
const LONGEST_RETRY_MS = 30_000;

export const nextRetryMs = (last: number): number => Math.min(last * 2, LONGEST_RETRY_MS);

/**
 * Runs a step that is safe to repeat, and logs in again whenever the connection drops under it. `onTrouble`
 * hears why it is waiting, and then undefined. It never prompts: a login that would ends in a problem.
 */
export async function despiteDrops<T>(
  cluster: Cluster,
  step: () => Promise<T>,
  onTrouble: (problem: Problem | undefined) => void,
  signal: AbortSignal,
): Promise<T> {
  let isInterrupted = false;
  for (let pauseMs = FIRST_RETRY_MS; ; pauseMs = nextRetryMs(pauseMs)) {
    try {
      if (isInterrupted) {
        await cluster.connect(signal, 'background');
        isInterrupted = false;
        pauseMs = FIRST_RETRY_MS;
        onTrouble(undefined);
      }
      return await step();
    } catch (error) {
      if (signal.aborted || !isProblem(error)) throw error;
      if (isInterrupted ? !isConnectionProblem(error) || needsUser(error) : error.code !== 'connection-lost')
        throw error;
      isInterrupted = true;
      onTrouble(error);
      await delay(pauseMs, undefined, { signal });
    }
  }
}
