import { setTimeout as delay } from 'node:timers/promises';
import * as vscode from 'vscode';
import { digestOf } from '../base/digest';
import { Emitter, type Disposable } from '../base/emitter';
import { sentence } from '../base/text';
import type { Cluster } from '../clusters/cluster';
import type { Placement } from '../clusters/placement';
import { isOverJobLimit } from '../clusters/reserve';
import { liveAllocations, type LiveAllocation } from '../clusters/status';
import type { GuiSession } from '../workflows/guiSession';
import { describeState, isOpening, isOver } from '../workflows/guiState';
import type { GuiTool } from '../workflows/tools';
import { checkLoopbackIsShared } from './browsers';
import { withProgress } from './cancellation';
import { Gui, titleOf } from './gui';
import { inform } from './inform';
import type { LastRequests } from './lastRequests';
import { findHiddenTabs, showTab } from './panel/hiddenTabs';
import { showProblem } from './problems';
import { confirm } from './prompter';

/** Called once a request has a job. What it returns is called if that job never serves. */
export type OnAccepted = () => () => void;

/** A panel that cannot be restored is closed, and nothing says so. */
const RESTORE_MS = 5000;

/** The GUIs of this window: at most one for each cluster and tool. */
export class GuiList implements vscode.Disposable {
  private readonly changed = new Emitter();
  readonly onDidChange = this.changed.on;
  private readonly restored = new Emitter();
  private readonly all: Gui[] = [];
  private readonly restorations = new WeakMap<Gui, Promise<void>>();

  constructor(
    private readonly extension: vscode.Extension<unknown>,
    private readonly requests: LastRequests,
  ) {}

  get live(): Gui[] {
    return this.all.filter(({ session }) => !isOver(session.state));
  }

  /** All that are open or opening, also those that no panel shows yet. */
  get sessions(): GuiSession[] {
    return this.all.flatMap(({ sessions }) => sessions);
  }

  /** The one whose panel has the focus. */
  get active(): Gui | undefined {
    return this.all.find(({ activePanel }) => activePanel);
  }

  /** Resolves with the GUI once it answers, or with undefined if an earlier request is left to open it. */
  async open(
    cluster: Cluster,
    tool: GuiTool,
    placement?: Placement,
    onAccepted?: OnAccepted,
  ): Promise<Gui | undefined> {
    await checkLoopbackIsShared(this.extension);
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
    if (waiting && (canServe(waiting, tool, placement) || !(await askToReplace(waiting)))) return undefined;

    const where = placement ?? this.usualPlacement(cluster);
    const gui = known ?? this.add(cluster, tool, where);
    try {
      await this.follow(known ? gui.addSuccessor(tool, where) : gui.session, waiting, onAccepted);
    } catch (error) {
      // Where a queue allows one job, the earlier request has to go first.
      if (!waiting || !isOverJobLimit(error)) throw error;
      await waiting.withdraw();
      await this.follow(gui.addSuccessor(tool, where), undefined, onAccepted);
    }
    return gui;
  }

  /** Fills a panel that VS Code has brought back. Whatever goes wrong is shown there, and nothing is asked. */
  restore(cluster: Cluster, tool: GuiTool, allocationName: string, panel: vscode.WebviewPanel): void {
    const known = this.find(cluster, tool);
    const gui = known ?? this.add(cluster, tool, { resume: allocationName });
    gui.openPanel(undefined, panel);
    if (!known) {
      const { session } = gui;
      session.onDidChange(() => this.changed.fire());
      const opening = session.open(new AbortController().signal, 'background');
      this.restorations.set(
        gui,
        opening.then(
          () => reportFailureOf(session),
          () => undefined,
        ),
      );
    }
    this.restored.fire();
  }

  /** The node that a GUI is using or, for work, any that is held: a second tool needs no second job. */
  usualPlacement(cluster: Cluster, takesAny = false): Placement {
    const inUse = this.live.map(({ session }) => session.state.allocationName);
    const { latest } = cluster.poller;
    const held = (latest ? liveAllocations(latest) : []).filter(
      ({ state, record }) => state !== 'ending' && record.scheduler !== 'none' && !record.isJobScript,
    );
    const isIdle = ({ state, isBusy }: LiveAllocation): boolean => takesAny && state === 'running' && !isBusy;
    const allocation = held.find(({ record }) => inUse.includes(record.name)) ?? held.find(isIdle);
    return allocation ? { allocation } : { request: this.requests.usualFor(cluster) };
  }

  reconnect({ cluster, session }: Gui): Promise<void> {
    return withProgress(cluster.name, 'reconnecting', (signal) => session.reconnect(signal));
  }

  dispose(): void {
    for (const session of this.sessions) session.detach();
  }

  private find(cluster: Cluster, tool: GuiTool): Gui | undefined {
    return this.all.find((gui) => gui.cluster === cluster && gui.session.tool.id === tool.id);
  }

  private add(cluster: Cluster, tool: GuiTool, placement: Placement): Gui {
    const namesakes = this.all.filter((gui) => gui.cluster === cluster && gui.session.tool.title === tool.title);
    const gui = new Gui(cluster, tool, placement, this.extension.extensionUri, namesakes.length + 1);
    this.all.push(gui);
    return gui;
  }

  /** Shows a tab that this tool may have had before a reload, so that its panel and its job are used again. */
  private async restoreHidden(cluster: Cluster, tool: GuiTool): Promise<void> {
    const isHidden = (title: string): boolean =>
      title.replace(/ \(\d+\)$/, '') === titleOf(cluster, tool) && !this.all.some((gui) => gui.title === title);
    for (const tab of findHiddenTabs(isHidden)) {
      let listener: Disposable | undefined;
      const restored = new Promise<void>((resolve) => (listener = this.restored.on(resolve)));
      await showTab(tab);
      await Promise.race([restored, delay(RESTORE_MS)]);
      listener?.dispose();
      if (this.find(cluster, tool)) return;
    }
  }

  /** Opens `session`. The request that it `replaces` is given up only once this one has a job. */
  private async follow(session: GuiSession, replaces: GuiSession | undefined, onAccepted?: OnAccepted): Promise<void> {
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

    await withProgress(session.cluster.name, step(), async (signal, report) => {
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
    if (session.state.caveat) inform(session.state.caveat);
    reportFailureOf(session);
  }
}

function askToReplace({ cluster, state, tool }: GuiSession): Promise<boolean> {
  const job = state.phase === 'queued' ? ` That job would be cancelled, unless something else uses it.` : '';
  const detail = `${sentence(describeState(state, tool.title))}.${job}`;
  return confirm(`Replace the earlier request for ${titleOf(cluster, tool)}?`, detail, 'Replace');
}

function reportFailureOf(session: GuiSession): void {
  const { cluster } = session;
  session.onDidChange(({ phase, problem }) => {
    if (phase === 'failed') showProblem(problem, cluster.environment.log, cluster);
  });
}

function canServe(session: GuiSession, tool: GuiTool, placement: Placement | undefined): boolean {
  const isSamePlace =
    !placement ||
    ('allocation' in placement
      ? placement.allocation.record.name === session.state.allocationName
      : digestOf(placement) === digestOf(session.placement));
  return !isOver(session.state) && isSamePlace && !tool.needsRestart && tool.variant === session.tool.variant;
}
