import type * as vscode from 'vscode';
import { Emitter } from '../base/emitter';
import type { Cluster } from '../clusters/cluster';
import type { LiveAllocation } from '../clusters/status';
import { describeState, isOpening, isOver } from '../workflows/guiState';
import type { GuiTool } from '../workflows/tools';
import { checkLoopbackIsShared } from './browsers';
import { withProgress } from './cancellation';
import { Gui } from './gui';
import { showProblem } from './problems';

/** The GUIs of this window: at most one for each cluster and tool. */
export class GuiList implements vscode.Disposable {
  private readonly changed = new Emitter();
  readonly onDidChange = this.changed.on;
  private readonly all: Gui[] = [];

  constructor(private readonly extension: vscode.Extension<unknown>) {}

  get live(): Gui[] {
    return this.all.filter(({ session }) => !isOver(session.state));
  }

  /** The one whose panel has the focus. */
  get active(): Gui | undefined {
    return this.all.find(({ activePanel }) => activePanel);
  }

  /** Resolves with the GUI once it answers, or with undefined if an earlier click is still opening it. */
  async open(cluster: Cluster, tool: GuiTool, allocation?: LiveAllocation): Promise<Gui | undefined> {
    await checkLoopbackIsShared(this.extension);
    let gui = this.all.find((other) => other.cluster === cluster && other.session.tool.id === tool.id);
    if (!gui) {
      gui = new Gui(cluster, tool, allocation, this.extension.extensionUri);
      this.all.push(gui);
    } else if (isOpening(gui.session.state)) {
      return undefined;
    } else if (canServe(gui, tool, allocation)) {
      if (gui.session.state.phase === 'lost') await this.reconnect(gui);
      return isOver(gui.session.state) ? this.open(cluster, tool) : gui;
    } else {
      gui.restart(tool, allocation);
    }
    await this.follow(gui);
    return gui;
  }

  reconnect({ cluster, session }: Gui): Promise<void> {
    return withProgress(cluster.name, 'reconnecting', (signal) => session.reconnect(signal));
  }

  dispose(): void {
    for (const gui of this.all) gui.dispose();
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
    session.onDidChange(({ phase, problem }) => {
      if (phase === 'failed') showProblem(problem, cluster.environment.log, cluster);
    });
  }
}

function canServe({ session }: Gui, tool: GuiTool, allocation: LiveAllocation | undefined): boolean {
  const isSameJob = allocation === undefined || allocation.job === session.state.job;
  return !isOver(session.state) && isSameJob && !tool.needsRestart && tool.variant === session.tool.variant;
}
