import * as vscode from 'vscode';
import type { Cluster } from '../clusters/cluster';
import type { Placement } from '../clusters/placement';
import { GuiSession } from '../workflows/guiSession';
import type { GuiTool } from '../workflows/tools';
import { openInIntegratedBrowser, openInSystemBrowser } from './browsers';
import { frameHostFor } from './panel/frameHost';
import { GuiPanel } from './panel/guiPanel';
import { readOpenIn, type OpenIn } from './settings';

/** One tool on one cluster as the user sees it. Its panels outlast a session, and show the next one. */
export class Gui {
  session: GuiSession;
  /** The first is the main one. The others were opened by links in it. */
  private panels: GuiPanel[] = [];

  constructor(
    readonly cluster: Cluster,
    tool: GuiTool,
    placement: Placement,
    readonly extensionUri: vscode.Uri,
  ) {
    this.session = this.newSession(tool, placement);
  }

  get title(): string {
    return `${this.session.tool.title} on ${this.cluster.name}`;
  }

  get activePanel(): GuiPanel | undefined {
    return this.panels.find(({ isActive }) => isActive);
  }

  restart(tool: GuiTool, placement: Placement): void {
    this.session.detach();
    this.session = this.newSession(tool, placement);
    this.updatePanels();
  }

  /** With no `path`, it stays on the page that it is on. */
  async show(where: OpenIn = readOpenIn(), path?: string): Promise<void> {
    if (where === 'panel') {
      const [main] = this.panels;
      if (main && path !== undefined) main.goTo(path);
      (main ?? this.openPanel(path)).reveal();
      return;
    }
    const url = this.session.entryUrl('tab', path ?? this.activePanel?.path);
    await (where === 'integratedBrowser' ? openInIntegratedBrowser(url) : openInSystemBrowser(url));
  }

  openPanel(path?: string, restored?: vscode.WebviewPanel): GuiPanel {
    const onClosed = (): void => void (this.panels = this.panels.filter((other) => other !== panel));
    const panel = new GuiPanel(this, path, onClosed, restored);
    this.panels.push(panel);
    return panel;
  }

  reload(): void {
    (this.activePanel ?? this.panels[0])?.load();
  }

  /** Closes its panels too, so that they are not restored. */
  close(): void {
    this.session.detach();
    for (const panel of this.panels) panel.dispose();
  }

  private newSession(tool: GuiTool, placement: Placement): GuiSession {
    const session = new GuiSession(this.cluster, tool, {
      placement,
      isWatched: () => this.panels.length > 0,
      frameHost: frameHostFor(this),
    });
    session.onDidChange(() => {
      this.updatePanels();
    });
    return session;
  }

  private updatePanels(): void {
    for (const panel of this.panels) panel.update();
  }
}
