import { onAbort, withAnySignal } from '../../base/abort';
import type { Job } from '../../base/batch';
import { Emitter } from '../../base/emitter';
import type { FrameHost } from '../../base/environment';
import { isProblem, Problem, toProblem } from '../../base/problem';
import { digestOf } from '../../base/text';
import type { Allocation } from '../../clusters/allocations/allocation';
import type { JobNode } from '../../clusters/allocations/jobNode';
import { Lease, type Departure } from '../../clusters/allocations/lease';
import { Run } from '../../clusters/allocations/run';
import { caveatOf } from '../../clusters/jobs/snapshot';
import type { Trigger } from '../../clusters/login/trigger';
import type { LoginNode } from '../../clusters/loginNode';
import { SharedRoute } from '../../clusters/routes/sharedRoute';
import type { Viewer } from '../../proxy/guard';
import { GuardedProxy } from '../../proxy/proxy';
import type { GuiTool } from '../../webTools/guiTool';
import type { Cluster } from '../clusters/cluster';
import { awaitEndpoint, awaitNode } from '../jobs/awaitStart';
import { allocationFor, type Placement } from '../jobs/placement';
import { retryOnDisconnect } from '../jobs/retry';
import { checkExposure } from './exposure';
import { hasOldSafari } from './safari';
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
  type OpeningPhase,
} from './state';
import { labelOf } from './tools';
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
  private lease: Lease | undefined;
  private run: Run | undefined;
  private proxy: GuardedProxy | undefined;
  private watch: TunnelWatch | undefined;
  private isWithdrawn = false;

  constructor(
    readonly cluster: Cluster,
    readonly tool: GuiTool,
    private readonly options: GuiOptions,
  ) {}

  get placement(): Placement {
    return this.options.placement ?? { request: this.cluster.config.request };
  }

  /** Resolves once the GUI answers. Otherwise it releases what it reserved, and rejects with a problem. */
  async open(signal: AbortSignal, trigger: Trigger = 'user'): Promise<void> {
    try {
      const tunnel = await withAnySignal([signal, this.lifetime.signal], (either) => this.start(trigger, either));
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
    await this.watch?.reconnect(signal);
  }

  /** Gives up opening, as if the signal given to `open` had aborted. */
  cancel(): void {
    if (isOpening(this.state)) this.lifetime.abort();
  }

  /** Cancels it for another request. A job that still waits is released, even if this session did not submit it. */
  async withdraw(): Promise<void> {
    if (!isOpening(this.state)) return;
    this.isWithdrawn = this.state.phase === 'queued';
    const over = new Promise<void>((resolve) => this.onDidChange((state) => isOver(state) && resolve()));
    this.cancel();
    await over;
  }

  /** Closes the tunnel and leaves the job as it is. */
  detach(): void {
    this.dispatch({ type: 'closed' });
  }

  /** Closes the tunnel, and releases the allocation if this session made it and nobody else uses it. */
  async leave(): Promise<Departure> {
    this.detach();
    return (await this.lease?.leave()) ?? 'detached';
  }

  private async start(trigger: Trigger, signal: AbortSignal): Promise<Tunnel> {
    const { cluster, tool, options } = this;
    const loginNode = await cluster.connect(signal, trigger);
    const onTrouble = (interruption: Problem | undefined): void =>
      this.dispatch({ type: 'learnt', facts: { interruption } });
    const step = <T>(phase: OpeningPhase, work: () => Promise<T>): Promise<T> => {
      this.dispatch({ type: 'step', phase });
      return retryOnDisconnect(loginNode, work, onTrouble, signal);
    };

    const allocation = await step('reserving', () => this.takeLease(loginNode, signal));
    const findNode = (): Promise<JobNode> => awaitNode(allocation, (status) => this.dispatch(newsOf(status)), signal);
    // The node of a job that has started is found in the round trip that asks for the tool.
    const earlyNode = allocation.hasStarted ? findNode().catch(() => undefined) : undefined;
    const run = await step('reserving', () => this.requestRun(allocation));
    const jobNode = await step('queued', async () => (await earlyNode) ?? findNode());
    const node = jobNode.name;

    // The route is built while the tool starts. If both fail, the tool's problem is the one to show.
    const route = this.own(SharedRoute.share(jobNode));
    const earlyFailure = route.open(signal, trigger).catch((error: unknown) => toProblem(error, node));
    const endpoint = await step('starting', () => awaitEndpoint(run, tool.title, node, signal));
    await step('routing', async () => {
      const failure = await earlyFailure;
      if (failure && !isProblem(failure, 'connection-lost')) throw failure;
      await route.open(signal, trigger);
    });

    this.dispatch({ type: 'learnt', facts: { route: route.name } });
    const proxy = this.own(
      await GuardedProxy.start({
        log: cluster.log,
        endpoint,
        place: `${tool.title} on ${node}`,
        dial: (dialSignal) => route.dial(endpoint.address, endpoint.port, dialSignal),
        memory: cluster.memory.proxy(tool.id),
        frameHost: options.frameHost,
        hasAddressEntrance: hasOldSafari(cluster.computer),
      }),
    );
    signal.throwIfAborted();

    const tunnel = { run, route, proxy, node, tool: tool.title };
    await step('checking', () => mendAndCheck(tunnel, trigger, signal));
    const isAlone = allocation.isExclusive;
    // A GUI that comes back unasked has been through this.
    if (trigger === 'user')
      await checkExposure({ cluster, tool, node, proxy, isAlone, isAgreed: options.isExposureAgreed ?? false }, signal);
    signal.throwIfAborted();
    return tunnel;
  }

  private async takeLease(loginNode: LoginNode, signal: AbortSignal): Promise<Allocation> {
    const onWait = ({ id, ...job }: Job): void => {
      this.dispatch({ type: 'learnt', facts: { job: id, ...waitingFacts(job) } });
      this.dispatch({ type: 'step', phase: 'queued' });
    };
    this.lease ??= new Lease(await allocationFor(loginNode, this.placement, onWait, signal), () => this.isWanted);
    const { allocation } = this.lease;
    const { job, record } = allocation;
    this.dispatch({ type: 'learnt', facts: { job, allocationName: record.name, caveat: caveatOf(record) } });
    signal.throwIfAborted();
    return allocation;
  }

  /** Asks for the tool at once, so that it starts with the job even if this computer is off by then. */
  private async requestRun(allocation: Allocation): Promise<Run> {
    const { cluster, tool } = this;
    if (tool.needsRestart && (await allocation.otherUse()).isBusy) {
      throw new Problem('tool-busy', { place: cluster.name, tool: tool.title });
    }

    const { setup } = cluster.config;
    const key = tool.runKey ?? `${tool.id}-${digestOf([tool.variant, setup])}`;
    this.run = await Run.request(allocation, {
      key,
      setup,
      script: tool.script,
      replace: tool.needsRestart,
      label: labelOf(tool),
    });
    return this.run;
  }

  /** Closes `part` when the session ends, or at once if it has. */
  private own<T extends { close(): void }>(part: T): T {
    onAbort(this.lifetime.signal, () => part.close());
    return part;
  }

  /** Undoes an opening that failed. A node that could not be freed matters more than why. */
  private async abandon(problem: Problem): Promise<Problem> {
    // A login that has to be made again is no reason to give up a place in the queue, and whoever detached has decided.
    if ((this.state.interruption && !isProblem(problem, 'cancelled')) || isOver(this.state)) {
      await this.lease?.detach();
      return problem;
    }
    try {
      const isUnfit = isProblem(problem, 'tool-silent', 'tool-exposed', 'tls-unpinned');
      if ((await this.lease?.leave(this.isWithdrawn)) === 'detached' && isUnfit) await this.run?.stop();
      return problem;
    } catch (error) {
      this.cluster.log.warn(problem.message);
      return toProblem(error, this.cluster.name);
    }
  }

  private get isWanted(): boolean {
    return !this.proxy || this.options.isWatched() || this.proxy.wasUsedWithin(RECENT_USE_MS);
  }

  private readonly dispatch = (event: GuiEvent): void => {
    const previous = this.state;
    this.state = reduce(previous, event);
    if (this.state === previous) return;

    const { phase, problem = this.state.interruption } = this.state;
    if (phase !== previous.phase || problem !== (previous.problem ?? previous.interruption)) {
      const summary = `${this.cluster.name}: ${describeState(this.state, this.tool.title)}`;
      this.cluster.log.info(problem ? `${summary}. ${problem.message} [${problem.code}]` : summary);
    }
    if (isOver(this.state)) {
      this.lifetime.abort();
      void this.lease?.detach();
    }
    this.changed.fire(this.state);
  };
}
