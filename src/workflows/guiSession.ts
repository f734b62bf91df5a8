import { onAbort, withAnySignal } from '../base/abort';
import { digestOf } from '../base/digest';
import { Emitter } from '../base/emitter';
import { isProblem, Problem, toProblem } from '../base/problem';
import type { Cluster } from '../clusters/cluster';
import { Lease, otherUseOf } from '../clusters/lease';
import { place, type Placement } from '../clusters/placement';
import { release } from '../clusters/release';
import type { Reservation } from '../clusters/reserve';
import { Route } from '../clusters/routes/route';
import { Run } from '../clusters/run';
import { caveatOf } from '../clusters/status';
import type { FrameHost } from '../proxy/frameHost';
import type { Viewer } from '../proxy/guard';
import { GuardedProxy } from '../proxy/proxy';
import type { Job } from '../schedulers/scheduler';
import type { GuiTool } from '../tools/guiTool';
import { awaitEndpoint, awaitNode } from './awaitStart';
import { checkExposure } from './exposure';
import {
  describeState,
  initialState,
  isOpening,
  isOver,
  newsOf,
  reduce,
  waitingFacts,
  type GuiEvent,
  type GuiState,
} from './guiState';
import { mendAndCheck, type Tunnel } from './tunnel';
import { TunnelWatch } from './tunnelWatch';

export interface GuiOptions {
  /** Left out, it is the request in the cluster's settings. */
  readonly placement?: Placement;
  /** Whether someone is looking even though the proxy is quiet. If not, the node is left to idle. */
  readonly isWatched: () => boolean;
  readonly isExposureAgreed?: boolean;
  readonly frameHost?: FrameHost;
}

const RECENT_USE_MS = 60_000;

/** One tool's web GUI on one cluster, from the first click until it is closed. */
export class GuiSession {
  private readonly changed = new Emitter<GuiState>();
  readonly onDidChange = this.changed.on;
  state = initialState;

  private readonly lifetime = new AbortController();
  private reservation: Reservation | undefined;
  private lease: Lease | undefined;
  private run: Run | undefined;
  private proxy: GuardedProxy | undefined;
  private watch: TunnelWatch | undefined;

  constructor(
    readonly cluster: Cluster,
    readonly tool: GuiTool,
    private readonly options: GuiOptions,
  ) {}

  get placement(): Placement {
    return this.options.placement ?? { request: this.cluster.config.request };
  }

  /** Resolves once the GUI answers. Otherwise it releases what it reserved, and rejects with a problem. */
  async open(signal: AbortSignal): Promise<void> {
    try {
      const tunnel = await withAnySignal([signal, this.lifetime.signal], (either) => this.start(either));
      this.proxy = tunnel.proxy;
      this.watch = new TunnelWatch(tunnel, this.dispatch, this.lifetime.signal);
      this.dispatch({ type: 'healthy' });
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
    if (!this.proxy) throw new Error(`${this.tool.title} is not open yet`);
    return this.proxy.entryUrl(viewer, path);
  }

  /** Mends a lost tunnel now, with prompts if it needs them. */
  async reconnect(signal: AbortSignal): Promise<void> {
    await this.watch?.check('user', signal);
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

  private async start(signal: AbortSignal): Promise<Tunnel> {
    const { cluster, tool, options } = this;
    await cluster.connect(signal);

    this.dispatch({ type: 'step', phase: 'reserving' });
    const run = await this.requestRun(signal);

    this.dispatch({ type: 'step', phase: 'queued' });
    const jobNode = await awaitNode(run.allocation, (status) => this.dispatch(newsOf(status)), signal);
    const node = jobNode.name;

    this.dispatch({ type: 'step', phase: 'starting' });
    const route = this.own(Route.share(jobNode));
    // The route is built while the tool starts. If both fail, the tool's problem is the one to show.
    const routing = route.open(signal, 'user');
    routing.catch(() => undefined);
    const endpoint = await awaitEndpoint(run, tool.title, node, signal);

    this.dispatch({ type: 'step', phase: 'routing' });
    await routing;
    this.dispatch({ type: 'learnt', facts: { route: route.name } });
    const proxy = this.own(
      await GuardedProxy.start({
        ...cluster.environment,
        endpoint,
        place: `${tool.title} on ${node}`,
        dial: (dialSignal) => route.dial(endpoint.address, endpoint.port, dialSignal),
        memoryKey: `proxy:${cluster.config.host}:${tool.id}`,
        frameHost: options.frameHost,
      }),
    );

    signal.throwIfAborted();
    this.dispatch({ type: 'step', phase: 'checking' });
    const tunnel = { run, route, proxy, node, tool: tool.title };
    await mendAndCheck(tunnel, 'user', signal);
    const { placement } = this;
    const isAlone = 'request' in placement && cluster.scheduler.isExclusive(placement.request);
    await checkExposure({ cluster, tool, node, proxy, isAlone, isAgreed: options.isExposureAgreed ?? false }, signal);
    signal.throwIfAborted();
    return tunnel;
  }

  /** Asks for the tool at once, so that it starts with the job even if this computer is off by then. */
  private async requestRun(signal: AbortSignal): Promise<Run> {
    const { cluster, tool } = this;
    const onWait = ({ id, ...job }: Job): void => {
      this.dispatch({ type: 'learnt', facts: { job: id, ...waitingFacts(job) } });
      this.dispatch({ type: 'step', phase: 'queued' });
    };
    this.reservation = await place(cluster, this.placement, onWait, signal);
    const { allocation } = this.reservation;
    this.dispatch({ type: 'learnt', facts: { job: allocation.job, caveat: caveatOf(allocation.record) } });
    if (tool.needsRestart && (await otherUseOf(allocation)).isBusy) {
      throw new Problem('tool-busy', { place: cluster.name, tool: tool.title });
    }
    signal.throwIfAborted();

    this.lease = new Lease(allocation, () => this.isWanted);
    const { setup } = cluster.config;
    const key = `${tool.id}-${digestOf([tool.variant, setup])}`;
    this.run = await Run.request(allocation, { key, setup, script: tool.script, replace: tool.needsRestart });
    return this.run;
  }

  /** Closes `part` when the session ends, or at once if it has. */
  private own<T extends { close(): void }>(part: T): T {
    onAbort(this.lifetime.signal, () => part.close());
    return part;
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
    return allocation.record.adopted === undefined ? 'released' : 'detached';
  }

  private get isWanted(): boolean {
    return !this.proxy || this.options.isWatched() || this.proxy.wasUsedWithin(RECENT_USE_MS);
  }

  private readonly dispatch = (event: GuiEvent): void => {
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
  };
}
