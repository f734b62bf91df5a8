import * as vscode from 'vscode';
import { digestOf } from '../base/digest';
import { Emitter } from '../base/emitter';
import type { Cluster } from '../clusters/cluster';
import type { Placement } from '../clusters/placement';
import { liveAllocations, type LiveAllocation } from '../clusters/status';
import type { GuiSession } from '../workflows/guiSession';
import { describeState, isOpening, isOver } from '../workflows/guiState';
import type { GuiTool } from '../workflows/tools';
import { checkLoopbackIsShared } from './browsers';
import { withProgress } from './cancellation';
import { Gui } from './gui';
import { inform } from './inform';
import type { LastRequests } from './lastRequests';
import { showProblem } from './problems';

/** The GUIs of this window: at most one for each cluster and tool. */
export class GuiList implements vscode.Disposable {
  private readonly changed = new Emitter();
  readonly onDidChange = this.changed.on;
  private readonly all: Gui[] = [];
  private readonly restorations = new WeakMap<Gui, Promise<void>>();

  constructor(
    private readonly extension: vscode.Extension<unknown>,
    private readonly requests: LastRequests,
  ) {}

  get live(): Gui[] {
    return this.all.filter(({ session }) => !isOver(session.state));
  }

  /** The one whose panel has the focus. */
  get active(): Gui | undefined {
    return this.all.find(({ activePanel }) => activePanel);
  }

  /** Resolves with the GUI once it answers, or with undefined if an earlier click is still opening it. */
  async open(cluster: Cluster, tool: GuiTool, placement?: Placement): Promise<Gui | undefined> {
    await checkLoopbackIsShared(this.extension);
    let gui = this.find(cluster, tool);
    // Its job may turn out to be over, and then this click is for a new one.
    if (gui && gui.session.state.job === undefined) await this.restorations.get(gui);
    if (!gui) {
      gui = new Gui(cluster, tool, placement ?? this.usualPlacement(cluster), this.extension.extensionUri);
      this.all.push(gui);
    } else if (isOpening(gui.session.state)) {
      return undefined;
    } else if (canServe(gui, tool, placement)) {
      if (gui.session.state.phase === 'lost') await this.reconnect(gui);
      return isOver(gui.session.state) ? this.open(cluster, tool) : gui;
    } else {
      gui.restart(tool, placement ?? this.usualPlacement(cluster));
    }
    await this.follow(gui);
    return gui;
  }

  /** Fills a panel that VS Code has brought back. Whatever goes wrong is shown there, and nothing is asked. */
  restore(cluster: Cluster, tool: GuiTool, allocationName: string, panel: vscode.WebviewPanel): void {
    const known = this.find(cluster, tool);
    const gui = known ?? new Gui(cluster, tool, { resume: allocationName }, this.extension.extensionUri);
    gui.openPanel(undefined, panel);
    if (known) return;
    this.all.push(gui);
    const { session } = gui;
    session.onDidChange(() => this.changed.fire());
    const restoration = session.open(new AbortController().signal, 'background').then(
      () => reportFailureOf(session),
      () => undefined,
    );
    this.restorations.set(gui, restoration);
  }

  /** The node that a GUI is using or, for work, any that is held: a second tool needs no second job. */
  usualPlacement(cluster: Cluster, takesAny = false): Placement {
    const jobs = this.live.filter((gui) => gui.cluster === cluster).map(({ session }) => session.state.job);
    const { latest } = cluster.poller;
    const held = (latest ? liveAllocations(latest) : []).filter(
      ({ state, record }) => state !== 'ending' && record.scheduler !== 'none',
    );
    const isIdle = ({ state, isBusy }: LiveAllocation): boolean => takesAny && state === 'running' && !isBusy;
    const allocation = held.find(({ job }) => jobs.includes(job)) ?? held.find(isIdle);
    return allocation ? { allocation } : { request: this.requests.usualFor(cluster) };
  }

  reconnect({ cluster, session }: Gui): Promise<void> {
    return withProgress(cluster.name, 'reconnecting', (signal) => session.reconnect(signal));
  }

  dispose(): void {
    for (const { session } of this.all) session.detach();
  }

  private find(cluster: Cluster, tool: GuiTool): Gui | undefined {
    return this.all.find((gui) => gui.cluster === cluster && gui.session.tool.id === tool.id);
  }

  private async follow(gui: Gui): Promise<void> {
    const { cluster, session } = gui;
    const step = (): string => describeState(session.state, session.tool.title);
    session.onDidChange(() => {
      this.changed.fire();
    });
    this.changed.fire();

    await withProgress(cluster.name, step(), (signal, report) => {
      const listener = session.onDidChange(() => {
        report(step());
      });
      return session.open(signal).finally(() => {
        listener.dispose();
      });
    });
    if (session.state.caveat) inform(session.state.caveat);
    reportFailureOf(session);
  }
}

function reportFailureOf(session: GuiSession): void {
  const { cluster } = session;
  session.onDidChange(({ phase, problem }) => {
    if (phase === 'failed') showProblem(problem, cluster.environment.log, cluster);
  });
}

function canServe({ session }: Gui, tool: GuiTool, placement: Placement | undefined): boolean {
  const isSamePlace =
    !placement ||
    ('allocation' in placement
      ? placement.allocation.job === session.state.job
      : digestOf(placement) === digestOf(session.placement));
  return !isOver(session.state) && isSamePlace && !tool.needsRestart && tool.variant === session.tool.variant;
}
