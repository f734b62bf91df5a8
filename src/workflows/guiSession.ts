import { setTimeout as delay } from 'node:timers/promises';
import { onAbort, withAnySignal } from '../base/abort';
import { digestOf } from '../base/digest';
import { Emitter } from '../base/emitter';
import { isProblem, Problem, toProblem } from '../base/problem';
import { SharedTask } from '../base/sharedTask';
import { Allocation } from '../clusters/allocation';
import type { Cluster, Initiative } from '../clusters/cluster';
import { Lease, otherUseOf } from '../clusters/lease';
import { release } from '../clusters/release';
import { reserve, type Reservation } from '../clusters/reserve';
import { SshRoute } from '../clusters/route';
import { Run } from '../clusters/run';
import type { LiveAllocation } from '../clusters/status';
import type { FrameHost } from '../proxy/frameHost';
import type { Viewer } from '../proxy/guard';
import { GuardedProxy } from '../proxy/proxy';
import type { GuiTool } from '../tools/guiTool';
import { parseReady } from '../tools/ready';
import { awaitNode, awaitTool } from './awaitStart';
import { checkExposure } from './exposure';
import { describeState, initialState, isOpening, isOver, reduce, type GuiEvent, type GuiState } from './guiState';
import { isFinal, mendAndCheck, needsUser, type Tunnel } from './tunnel';

export interface GuiOptions {
  /** Use this allocation, rather than finding or making one. */
  readonly allocation?: LiveAllocation | undefined;
  /** Whether someone is looking even though the proxy is quiet. If not, the node is left to idle. */
  readonly isWatched: () => boolean;
  readonly isExposureAgreed?: boolean;
  readonly frameHost?: FrameHost;
}

const HEALTH_CHECK_MS = 5000;
const RETRY_PAUSES_MS = { first: 1000, longest: 30_000 };
const RECENT_USE_MS = 60_000;

/** One tool's web GUI on one cluster, from the first click until it is closed. */
export class GuiSession {
  private readonly changed = new Emitter<GuiState>();
  readonly onDidChange = this.changed.on;
  state = initialState;

  private readonly lifetime = new AbortController();
  private readonly checking = new SharedTask<void>();
  private reservation: Reservation | undefined;
  private lease: Lease | undefined;
  private run: Run | undefined;
  private tunnel: Tunnel | undefined;

  constructor(
    readonly cluster: Cluster,
    readonly tool: GuiTool,
    private readonly options: GuiOptions,
  ) {}

  /** Resolves once the GUI answers. Otherwise it releases what it reserved, and rejects with a problem. */
  async open(signal: AbortSignal): Promise<void> {
    try {
      await withAnySignal([signal, this.lifetime.signal], (either) => this.start(either));
      this.dispatch({ type: 'healthy' });
      void this.watch();
    } catch (error) {
      const problem = await this.abandon(
        signal.aborted || this.lifetime.signal.aborted
          ? new Problem('cancelled', { place: this.cluster.name, step: describeState(this.state, this.tool.title) })
          : toProblem(error, this.cluster.name),
      );
      this.dispatch({ type: 'failed', problem });
      throw problem;
    }
  }

  entryUrl(viewer: Viewer, path?: string): string {
    if (!this.tunnel) throw new Error(`${this.tool.title} is not open yet`);
    return this.tunnel.proxy.entryUrl(viewer, path);
  }

  /** Mends a lost tunnel now, with prompts if it needs them. */
  reconnect(signal: AbortSignal): Promise<void> {
    return this.check('user', signal);
  }

  /** Gives up opening, as if the signal given to `open` had aborted. */
  cancel(): void {
    if (isOpening(this.state)) this.lifetime.abort();
  }

  /** Closes the tunnel and leaves the job as it is. */
  detach(): void {
    this.dispatch({ type: 'closed' });
  }

  /** Closes the tunnel, and releases the allocation if this session made it and nobody else uses it. */
  async leave(): Promise<'released' | 'detached'> {
    this.detach();
    return this.giveBack();
  }

  private async start(signal: AbortSignal): Promise<void> {
    const { cluster, tool, options } = this;
    await cluster.connect(signal);

    this.dispatch({ type: 'step', phase: 'reserving' });
    this.reservation = options.allocation
      ? { allocation: new Allocation(cluster, options.allocation), isNew: false }
      : await reserve(cluster, signal);
    const { allocation } = this.reservation;
    this.dispatch({ type: 'learnt', facts: { job: allocation.job } });
    signal.throwIfAborted();
    if (tool.needsRestart && (await otherUseOf(allocation)).isBusy) {
      throw new Problem('tool-busy', { place: cluster.name, tool: tool.title });
    }
    this.lease = new Lease(allocation, () => this.isWanted);
    const { setup } = cluster.config;
    const key = `${tool.id}-${digestOf([tool.variant, setup])}`;
    const run = await Run.request(allocation, { key, setup, script: tool.script, replace: tool.needsRestart });
    this.run = run;

    this.dispatch({ type: 'step', phase: 'queued' });
    const { node, hostKeys } = await awaitNode(allocation, this.learn, signal);

    this.dispatch({ type: 'step', phase: 'starting' });
    const route = new SshRoute(cluster, node, hostKeys);
    onAbort(this.lifetime.signal, () => {
      route.close();
    });
    // The route is built while the tool starts. If both fail, the tool's problem is the one to show.
    const routing = route.open(signal, 'user');
    routing.catch(() => undefined);
    const endpoint = parseReady(await awaitTool(run, tool.title, node, signal));
    const place = `${tool.title} on ${node}`;
    if (!endpoint)
      throw new Problem('tool-silent', { tool: tool.title, place: node, words: await run.lastLines(signal) });
    if (endpoint.isSecure && endpoint.pins.length === 0) throw new Problem('tls-unpinned', { place });

    this.dispatch({ type: 'step', phase: 'routing' });
    await routing;
    const proxy = await GuardedProxy.start({
      ...cluster.environment,
      endpoint,
      place,
      dial: (dialSignal) => route.dial(endpoint.address, endpoint.port, dialSignal),
      memoryKey: `proxy:${cluster.config.host}:${tool.id}`,
      frameHost: options.frameHost,
    });
    onAbort(this.lifetime.signal, () => {
      proxy.close();
    });
    this.dispatch({ type: 'learnt', facts: { route: route.name } });

    this.dispatch({ type: 'step', phase: 'checking' });
    const tunnel = { run, route, proxy, node, tool: tool.title };
    await mendAndCheck(tunnel, 'user', signal);
    await checkExposure({ cluster, tool, node, proxy, isAgreed: options.isExposureAgreed ?? false }, signal);
    signal.throwIfAborted();
    this.tunnel = tunnel;
  }

  private async watch(): Promise<void> {
    const { signal } = this.lifetime;
    let retryPause = RETRY_PAUSES_MS.first;
    try {
      for (;;) {
        const isLost = this.state.phase === 'lost';
        await delay(isLost ? retryPause : HEALTH_CHECK_MS, undefined, { signal });
        retryPause = isLost ? Math.min(retryPause * 2, RETRY_PAUSES_MS.longest) : RETRY_PAUSES_MS.first;
        if (!needsUser(this.state.problem)) await this.check('background', signal);
      }
    } catch {
      // Only the end of the session gets here: a check turns its own failures into states.
    }
  }

  private check(initiative: Initiative, signal: AbortSignal): Promise<void> {
    return this.checking.join(signal, async (shared) => {
      if (!this.tunnel) return;
      try {
        const status = await mendAndCheck(this.tunnel, initiative, shared);
        if (status) this.learn(status);
        this.dispatch({ type: 'healthy' });
      } catch (error) {
        const problem = toProblem(error, this.cluster.name);
        if (!shared.aborted) this.dispatch({ type: isFinal(problem) ? 'failed' : 'unhealthy', problem });
      }
    });
  }

  /** Undoes an opening that failed. A node that could not be freed matters more than why. */
  private async abandon(problem: Problem): Promise<Problem> {
    // A lost connection is no reason to give up a place in the queue, and whoever detached has decided.
    if (isProblem(problem, 'connection-lost') || isOver(this.state)) return problem;
    try {
      const isUnfit = isProblem(problem, 'tool-silent', 'tool-exposed', 'tls-unpinned');
      if ((await this.giveBack()) === 'detached' && isUnfit) await this.run?.stop();
      return problem;
    } catch (error) {
      this.cluster.environment.log.warn(problem.message);
      return toProblem(error, this.cluster.name);
    }
  }

  private async giveBack(): Promise<'released' | 'detached'> {
    await this.lease?.giveUp();
    if (!this.reservation?.isNew) return 'detached';
    const { allocation } = this.reservation;
    try {
      const { isBusy, isShared } = await otherUseOf(allocation, this.lease?.client);
      if (isBusy || isShared) return 'detached';
    } catch (error) {
      const words = toProblem(error, this.cluster.name).message;
      throw new Problem('release-failed', { place: this.cluster.name, job: allocation.job, words });
    }
    await release(allocation);
    return 'released';
  }

  private get isWanted(): boolean {
    return !this.tunnel || this.options.isWatched() || this.tunnel.proxy.wasUsedWithin(RECENT_USE_MS);
  }

  private readonly learn = ({ node, endsAt, reason, state }: LiveAllocation): void => {
    this.dispatch({ type: 'learnt', facts: { node, endsAt, reason: state === 'held' ? 'it is held' : reason } });
  };

  private dispatch(event: GuiEvent): void {
    const previous = this.state;
    this.state = reduce(previous, event);
    if (this.state === previous) return;

    const { phase, problem } = this.state;
    if (phase !== previous.phase || problem !== previous.problem) {
      const summary = `${this.cluster.name}: ${describeState(this.state, this.tool.title)}`;
      this.cluster.environment.log.info(problem ? `${summary}. ${problem.message} [${problem.code}]` : summary);
    }
    if (isOver(this.state)) {
      this.lifetime.abort();
      void this.lease?.giveUp();
    }
    this.changed.fire(this.state);
  }
}
