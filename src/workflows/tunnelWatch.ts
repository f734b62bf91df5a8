import { setTimeout as delay } from 'node:timers/promises';
import { withAnySignal } from '../base/abort';
import { toProblem, type Problem } from '../base/problem';
import { SharedTask } from '../base/sharedTask';
import type { Initiative } from '../clusters/cluster';
import { newsOf, type GuiEvent } from './guiState';
import { isFinal, mendAndCheck, needsUser, type Tunnel } from './tunnel';

const HEALTH_CHECK_MS = 5000;
const FIRST_RETRY_MS = 1000;
const LONGEST_RETRY_MS = 30_000;

/** Repeats the health checks until `lifetime` ends, and mends what it can without asking anyone. */
export class TunnelWatch {
  private readonly checking = new SharedTask<void>();
  private trouble: Problem | undefined;

  constructor(
    private readonly tunnel: Tunnel,
    private readonly report: (event: GuiEvent) => void,
    private readonly lifetime: AbortSignal,
  ) {
    // Only the end of the lifetime rejects: a check turns its own failures into events.
    this.keepChecking().catch(() => undefined);
  }

  check(initiative: Initiative, signal: AbortSignal): Promise<void> {
    return this.checking.join(signal, async (shared) => {
      try {
        const status = await mendAndCheck(this.tunnel, initiative, shared);
        this.trouble = undefined;
        if (status) this.report(newsOf(status));
        this.report({ type: 'learnt', facts: { route: this.tunnel.route.name } });
        this.report({ type: 'healthy' });
      } catch (error) {
        if (!shared.aborted) this.reportTrouble(error);
      }
    });
  }

  private async keepChecking(): Promise<void> {
    let retryMs = FIRST_RETRY_MS;
    for (;;) {
      if (this.trouble) {
        await delay(retryMs, undefined, { signal: this.lifetime });
        retryMs = Math.min(retryMs * 2, LONGEST_RETRY_MS);
      } else {
        await this.restWhileRouteIsUp();
        retryMs = FIRST_RETRY_MS;
      }
      if (!needsUser(this.trouble)) await this.check('background', this.lifetime);
    }
  }

  private async restWhileRouteIsUp(): Promise<void> {
    const { down } = this.tunnel.route;
    try {
      await withAnySignal([this.lifetime, down], (signal) => delay(HEALTH_CHECK_MS, undefined, { signal }));
    } catch {
      this.lifetime.throwIfAborted();
      this.reportTrouble(down.reason);
    }
  }

  private reportTrouble(error: unknown): void {
    const problem = toProblem(error, this.tunnel.node);
    this.trouble = problem;
    this.report({ type: isFinal(problem) ? 'failed' : 'unhealthy', problem });
  }
}
