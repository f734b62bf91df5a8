import { setTimeout as delay } from 'node:timers/promises';
import { onAbort, withAnySignal } from '../../base/abort';
import { needsUser, Problem, toProblem } from '../../base/problem';
import { SharedTask } from '../../base/sharedTask';
import type { Trigger } from '../../clusters/login/trigger';
import { nextRetryMs } from '../jobs/retry';
import { newsOf, type GuiEvent } from './state';
import { isFinal, mendAndCheck, type Tunnel } from './tunnel';

const HEALTH_CHECK_MS = 5000;
const SILENCE_CHECK_MS = 1000;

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
    const timer = setInterval(() => this.noticeSilence(), SILENCE_CHECK_MS);
    onAbort(lifetime, () => clearInterval(timer));
  }

  /** Mends the tunnel now, with prompts if it needs them. */
  async reconnect(signal: AbortSignal): Promise<void> {
    const { loginNode } = this.tunnel.run.allocation;
    if (loginNode.isConnected && loginNode.connection.brokenPlace !== undefined) loginNode.login.close();
    // A check that is under way cannot prompt, so it is seen out first.
    await this.checking.join(signal, () => Promise.resolve());
    await this.check('user', signal);
  }

  private check(trigger: Trigger, signal: AbortSignal): Promise<void> {
    return this.checking.join(signal, async (shared) => {
      try {
        const status = await mendAndCheck(this.tunnel, trigger, shared);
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
    let retryMs = 0;
    for (;;) {
      if (this.trouble) {
        retryMs = nextRetryMs(retryMs, this.tunnel.run.allocation.loginNode, this.trouble);
        await delay(retryMs, undefined, { signal: this.lifetime });
      } else {
        await this.restWhileRouteIsUp();
        retryMs = 0;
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

  /** A link that drops packets leaves a check waiting, and so has to be seen from outside it. */
  private noticeSilence(): void {
    const place = this.tunnel.route.connection.brokenPlace;
    if (place !== undefined && !this.trouble) this.reportTrouble(new Problem('connection-lost', { place }));
  }

  private reportTrouble(error: unknown): void {
    const problem = toProblem(error, this.tunnel.node);
    this.trouble = problem;
    this.report({ type: isFinal(problem) ? 'failed' : 'unhealthy', problem });
  }
}
