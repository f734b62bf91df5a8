import { Emitter, type Disposable } from '../../base/emitter';
import { digestOf } from '../../base/text';
import { sentence } from '../../base/words';
import { isOverJobLimit } from '../../clusters/allocations/reserve';
import type { Result } from '../../profile/result';
import type { GuiTool } from '../../webTools/guiTool';
import type { Cluster } from '../clusters/cluster';
import type { FrontEnd } from '../frontEnd';
import type { LastRequests } from '../jobs/lastRequests';
import { usualPlacement, type Placement } from '../jobs/placement';
import type { OnAccepted } from '../jobs/reserving';
import { webPagesOf, type WebPage } from '../results/viewers';
import { Gui, titleOf, type GuiViews } from './gui';
import type { GuiSession } from './session';
import { describeState, isOpening, isOver } from './state';
import { toolFromLabel, vtuneOn } from './tools';

/** The GUIs of this window: at most one for each cluster and tool. */
export class GuiList implements Disposable {
  private readonly changed = new Emitter();
  readonly onDidChange = this.changed.on;

  private readonly all: Gui[] = [];
  private readonly restorations = new WeakMap<Gui, Promise<void>>();

  constructor(
    private readonly frontEnd: FrontEnd,
    private readonly views: GuiViews,
    private readonly requests: LastRequests,
  ) {}

  get live(): Gui[] {
    return this.all.filter(({ session }) => !isOver(session.state));
  }

  /** All that are open or opening, also those that no panel shows yet. */
  get sessions(): GuiSession[] {
    return this.all.flatMap(({ sessions }) => sessions);
  }

  /** Resolves with the GUI once it answers, or with undefined if an earlier request is left to open it. */
  async open(
    cluster: Cluster,
    tool: GuiTool,
    placement?: Placement,
    onAccepted?: OnAccepted,
  ): Promise<Gui | undefined> {
    await this.views.assertCanShow();
    if (!this.find(cluster, tool)) await this.restoreHidden(cluster, tool);
    const known = this.find(cluster, tool);
    // Its job may turn out to be over, and then this click is for a new one.
    if (known && known.session.state.job === undefined) await this.restorations.get(known);

    if (known && !isOpening(known.session.state) && canServe(known.session, tool, placement)) {
      if (known.session.state.phase === 'lost') await this.reconnect(known);
      const request = placement && 'request' in placement ? placement : undefined;
      if (isOver(known.session.state)) return this.open(cluster, tool, request, onAccepted);
      onAccepted?.();
      return known;
    }
    const waiting = known?.sessions.findLast(({ state }) => isOpening(state));
    if (waiting && (canServe(waiting, tool, placement) || !(await this.askToReplace(waiting)))) return undefined;

    const where = placement ?? this.usualPlacement(cluster);
    const gui = known ?? this.add(cluster, tool, where);
    try {
      await this.openWithProgress(known ? gui.addSuccessor(tool, where) : gui.session, waiting, onAccepted);
    } catch (error) {
      // Where a queue allows one job, the earlier request has to go first.
      if (!waiting || !isOverJobLimit(error)) throw error;
      await waiting.withdraw();
      await this.openWithProgress(gui.addSuccessor(tool, where), undefined, onAccepted);
    }
    return gui;
  }

  /** Starts a GUI again that is over. */
  startAgain({ cluster, session: { tool }, placementAgain }: Gui): Promise<Gui | undefined> {
    return this.open(cluster, tool.needsRestart ? vtuneOn(cluster) : tool, placementAgain);
  }

  /** Mends its tunnel if that is lost, and waits for nothing if it is still starting. */
  reopen({ cluster, session }: Gui): Promise<Gui | undefined> {
    return this.open(cluster, { ...session.tool, needsRestart: false });
  }

  /** Opens the web GUI of a result's profiler. Resolves with it, and with the page that was picked, unless none was. */
  async openResult(
    cluster: Cluster,
    result: Result,
    pick: (pages: readonly WebPage[]) => Promise<WebPage | undefined>,
  ): Promise<{ gui: Gui | undefined; page: string } | undefined> {
    const { loginNode } = cluster;
    const { tool, pages } = await webPagesOf(loginNode, result, loginNode.connection.closed);
    const page = (await pick(pages))?.page;
    if (page === undefined) return undefined;
    // A viewer that is open on the login node saves reserving one.
    const viewer = this.live.find((gui) => gui.cluster === cluster && 'onLoginNode' in gui.session.placement);
    return { gui: await this.open(cluster, viewer?.session.tool ?? tool), page };
  }

  /**
   * The GUI for a view from before a reload, or undefined if its tool is no longer known. It joins what is still running.
   * Whatever goes wrong is in its state, and nothing is asked.
   */
  async restore(cluster: Cluster, toolId: string, allocationName: string): Promise<Gui | undefined> {
    const tool = toolFromLabel(await cluster.memory.toolLabel(toolId).get());
    if (!tool) return undefined;
    const known = this.find(cluster, tool);
    const gui = known ?? this.add(cluster, tool, { resume: allocationName });
    if (!known) {
      const { session } = gui;
      session.onDidChange(() => this.changed.fire());
      const opening = session.open(new AbortController().signal, 'background');
      this.restorations.set(
        gui,
        opening.then(
          () => this.reportFailureOf(session),
          () => undefined,
        ),
      );
    }
    return gui;
  }

  /** The node that a GUI is using or, with `takesIdle`, any that is held and idle. */
  usualPlacement(cluster: Cluster, takesIdle = false): Placement {
    const inUse = this.live.map(({ session }) => session.state.allocationName);
    return usualPlacement(cluster, inUse, this.requests.usualFor(cluster), takesIdle);
  }

  reconnect({ cluster, session }: Gui): Promise<void> {
    return this.frontEnd.withProgress(cluster.name, 'reconnecting', (signal) => session.reconnect(signal));
  }

  dispose(): void {
    for (const session of this.sessions) session.detach();
  }

  private find(cluster: Cluster, tool: GuiTool): Gui | undefined {
    return this.all.find((gui) => gui.cluster === cluster && gui.session.tool.id === tool.id);
  }

  private add(cluster: Cluster, tool: GuiTool, placement: Placement): Gui {
    const namesakes = this.all.filter((gui) => gui.cluster === cluster && gui.session.tool.title === tool.title);
    const gui = new Gui(cluster, tool, placement, this.views, namesakes.length + 1);
    this.all.push(gui);
    return gui;
  }

  /** Shows a tab that this tool may have had before a reload, so that its panel and its job are used again. */
  private async restoreHidden(cluster: Cluster, tool: GuiTool): Promise<void> {
    const isHidden = (title: string): boolean =>
      title.replace(/ \(\d+\)$/, '') === titleOf(cluster, tool) && !this.all.some((gui) => gui.title === title);
    await this.views.restoreHidden(isHidden, () => this.find(cluster, tool) !== undefined);
  }

  private askToReplace({ cluster, state, tool }: GuiSession): Promise<boolean> {
    const job = state.phase === 'queued' ? ` That job would be cancelled, unless something else uses it.` : '';
    const detail = `${sentence(describeState(state, tool.title))}.${job}`;
    return this.frontEnd.confirm(`Replace the earlier request for ${titleOf(cluster, tool)}?`, detail, 'Replace');
  }

  private reportFailureOf(session: GuiSession): void {
    const { cluster } = session;
    session.onDidChange(({ phase, problem }) => {
      if (phase === 'failed') this.frontEnd.showProblem(problem, cluster);
    });
  }

  /** Opens `session`. The request that it `replaces` is given up only once this one has a job. */
  private async openWithProgress(
    session: GuiSession,
    replaces: GuiSession | undefined,
    onAccepted?: OnAccepted,
  ): Promise<void> {
    const step = (): string => describeState(session.state, session.tool.title);
    let takeBack: (() => void) | undefined;
    const acceptance = session.onDidChange(({ job, allocationName }) => {
      if (job === undefined) return;
      acceptance.dispose();
      takeBack = onAccepted?.();
      if (allocationName !== undefined && allocationName === replaces?.state.allocationName) replaces.detach();
      else void replaces?.withdraw();
    });
    session.onDidChange(() => this.changed.fire());
    this.changed.fire();

    await this.frontEnd.withProgress(session.cluster.name, step(), async (signal, report) => {
      const listener = session.onDidChange(() => report(step()));
      try {
        await session.open(signal);
      } catch (error) {
        // While a login has to be made again, the job keeps its place.
        if (!session.state.interruption) takeBack?.();
        throw error;
      } finally {
        listener.dispose();
      }
    });
    if (session.state.caveat) this.frontEnd.inform(session.state.caveat);
    this.reportFailureOf(session);
  }
}

function canServe(session: GuiSession, tool: GuiTool, placement: Placement | undefined): boolean {
  const isSamePlace =
    !placement ||
    ('allocation' in placement
      ? placement.allocation.record.name === session.state.allocationName
      : digestOf(placement) === digestOf(session.placement));
  return !isOver(session.state) && isSamePlace && !tool.needsRestart && tool.variant === session.tool.variant;
}
