import * as vscode from 'vscode';
import type { Cluster } from '../clusters/cluster';
import type { Placement } from '../clusters/placement';
import { GuiSession } from '../workflows/guiSession';
import { isOpening, isOver } from '../workflows/guiState';
import type { GuiTool } from '../workflows/tools';
import { openInIntegratedBrowser, openInSystemBrowser } from './browsers';
import { settingsDigest } from './lastRequests';
import { frameHostFor } from './panel/frameHost';
import { GuiPanel } from './panel/guiPanel';
import { readOpenIn, type OpenIn } from './settings';

export const titleOf = ({ name }: Cluster, tool: GuiTool): string => `${tool.title} on ${name}`;

/** Its proxy is about to start, and needs the old one's port. A restart has ended the old server by the time it waits. */
const isTakingOver = ({ state, tool }: GuiSession): boolean =>
  state.route !== undefined || (tool.needsRestart && state.phase === 'queued');

/** One tool on one cluster as the user sees it. Its panels outlast a session, and show the next one. */
export class Gui {
  /** The one that the panels show. */
  session: GuiSession;
  /** Those that are being opened to take its place. Until one has, a failure leaves the panels as they are. */
  private successors: GuiSession[] = [];
  /** The first is the main one. The others were opened by links in it. */
  private panels: GuiPanel[] = [];
  /** Stands for the request in the cluster's settings when each session began. */
  private readonly settings = new WeakMap<GuiSession, string>();

  /** `number` tells it from an earlier GUI whose tool has the same title. */
  constructor(
    readonly cluster: Cluster,
    tool: GuiTool,
    placement: Placement,
    readonly extensionUri: vscode.Uri,
    private readonly number: number,
  ) {
    this.session = this.newSession(tool, placement);
  }

  get title(): string {
    return titleOf(this.cluster, this.session.tool) + (this.number > 1 ? ` (${this.number})` : '');
  }

  /** Those that are not over, oldest first. */
  get sessions(): GuiSession[] {
    return [this.session, ...this.successors].filter(({ state }) => !isOver(state));
  }

  get hasNewerSettings(): boolean {
    return this.settings.get(this.session) !== settingsDigest(this.cluster);
  }

  get activePanel(): GuiPanel | undefined {
    return this.panels.find(({ isActive }) => isActive);
  }

  /** A session that the panels turn to once it has reached its tool. The caller opens it. */
  addSuccessor(tool: GuiTool, placement: Placement): GuiSession {
    const session = this.newSession(tool, placement);
    this.successors.push(session);
    this.follow();
    return session;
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
    for (const session of this.sessions.toReversed()) session.detach();
    for (const panel of this.panels) panel.dispose();
  }

  private newSession(tool: GuiTool, placement: Placement): GuiSession {
    const session = new GuiSession(this.cluster, tool, {
      placement,
      isWatched: () => this.panels.length > 0,
      frameHost: frameHostFor(this),
    });
    session.onDidChange(() => this.follow());
    this.settings.set(session, settingsDigest(this.cluster));
    return session;
  }

  private follow(): void {
    this.successors = this.successors.filter(({ state }) => !isOver(state));
    const next = this.successors.findLast((each) => isOver(this.session.state) || isTakingOver(each));
    if (next) {
      const previous = this.session;
      this.session = next;
      this.successors = this.successors.filter((each) => each !== next);
      // One that is still opening is being withdrawn, and has its job to release first.
      if (!isOpening(previous.state)) previous.detach();
    }
    for (const panel of this.panels) panel.update();
  }
}
