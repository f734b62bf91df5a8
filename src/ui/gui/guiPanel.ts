import * as vscode from 'vscode';
import type { Gui } from '../../app/gui/gui';
import type { GuiSession } from '../../app/gui/session';
import type { SettingValue } from '../../app/settings';
import { GUI_VIEW_TYPE } from '../kit/commandList';
import { showProblem } from '../kit/problems';
import { runCommand } from '../kit/target';
import { createPanel, refillPanel, type Page } from '../kit/webview';
import { hasIntegratedBrowser, openInSystemBrowser } from './browsers';
import type { FromPanel, PanelAction, ToPanel } from './messages';
import { noticeFor, type FrameState } from './notices';

/** A frame that is blocked says nothing at all, so silence is the only sign of it. */
const FRAME_SILENCE_MS = 5000;

const PAGE: Page = {
  styles: ['media/panel.css'],
  scripts: [{ path: 'dist/panel.js' }],
  body: `<section id="notice" role="status" hidden>
  <div class="spinner"></div>
  <div class="words"><h1></h1><p></p></div>
  <div class="actions"></div>
</section>`,
  allow: { 'frame-src': 'http://*.localhost:*' },
  options: { enableForms: true, retainContextWhenHidden: true },
};

/** What a panel needs from `GuiPanels`, which it cannot import without a circle. */
export interface PanelOwner {
  readonly extensionUri: vscode.Uri;
  show(gui: Gui, where: SettingValue<'openIn'>): Promise<void>;
  openPanel(gui: Gui, path: string): unknown;
}

/** A webview that frames one page of a tool. */
export class GuiPanel {
  private readonly panel: vscode.WebviewPanel;
  /** The session whose page is in the frame. */
  private loaded: { session: GuiSession; origin: string } | undefined;
  private frame: FrameState = 'loading';
  private silence: NodeJS.Timeout | undefined;
  private isStarted = false;
  private hasIntegratedBrowser = false;

  constructor(
    private readonly owner: PanelOwner,
    readonly gui: Gui,
    /** Where in the tool the frame is. Undefined means the start page. */
    public path: string | undefined,
    onClosed: () => void,
    restored?: vscode.WebviewPanel,
  ) {
    const { extensionUri } = owner;
    this.panel = restored
      ? refillPanel(restored, extensionUri, PAGE)
      : createPanel(extensionUri, GUI_VIEW_TYPE, gui.title, vscode.ViewColumn.Active, PAGE);
    this.panel.title = gui.title;
    const listener = gui.onDidChange(() => this.update());
    this.panel.webview.onDidReceiveMessage((message: FromPanel) => {
      this.receive(message).catch((error: unknown) => {
        showProblem(error, gui.cluster.log);
      });
    });
    this.panel.onDidDispose(() => {
      this.isStarted = false;
      clearTimeout(this.silence);
      listener.dispose();
      onClosed();
    });
  }

  get isActive(): boolean {
    return this.panel.active;
  }

  reveal(): void {
    this.panel.reveal();
  }

  dispose(): void {
    this.panel.dispose();
  }

  /** Brings the panel in step with its GUI's session. */
  update(): void {
    const { session } = this.gui;
    if (session.state.phase === 'ready' && this.loaded?.session !== session) {
      // A new server may want its token, which only the start page carries.
      if (this.loaded) this.path = undefined;
      this.load();
    }
    this.post({
      type: 'notice',
      notice: noticeFor(session.state, session.tool.title, this.frame, this.hasIntegratedBrowser),
    });
  }

  goTo(path: string): void {
    this.path = path;
    this.load();
  }

  /** Each load needs an entry URL of its own, because one works only once. */
  load(): void {
    const { session } = this.gui;
    if (!this.isStarted || session.state.phase !== 'ready') return;
    const url = session.entryUrl('frame', this.path);
    this.loaded = { session, origin: new URL(url).origin };
    this.post({ type: 'load', url });
    this.remember(session);
    this.setFrame('loading');
    this.silence = setTimeout(() => {
      this.setFrame('silent');
    }, FRAME_SILENCE_MS);
  }

  private remember({ cluster, tool, state }: GuiSession): void {
    void this.gui.saveTool();
    this.post({
      type: 'remember',
      state: { format: 1, cluster: cluster.name, tool: tool.id, allocation: state.allocationName ?? '' },
    });
  }

  private setFrame(frame: FrameState): void {
    clearTimeout(this.silence);
    this.frame = frame;
    this.update();
  }

  private async receive(message: FromPanel): Promise<void> {
    switch (message.type) {
      case 'started':
        // This comes again whenever VS Code rebuilds the webview, as in moving it to another window.
        this.hasIntegratedBrowser = await hasIntegratedBrowser();
        this.isStarted = true;
        this.loaded = undefined;
        this.update();
        break;
      case 'at':
        if (message.path.startsWith('/')) this.path = message.path;
        this.setFrame('up');
        break;
      case 'action':
        await this.act(message.action);
        break;
      case 'copy':
        await vscode.env.clipboard.writeText(message.text);
        break;
      case 'readClipboard':
        this.post({ type: 'clipboardText', text: await vscode.env.clipboard.readText() });
        break;
      case 'showPalette':
        await vscode.commands.executeCommand('workbench.action.showCommands');
        break;
      case 'openWindow':
        await this.openWindow(new URL(message.url));
    }
  }

  private async act(action: PanelAction): Promise<void> {
    const { gui } = this;
    if (action === 'reload') this.load();
    else if (action === 'integratedBrowser' || action === 'systemBrowser') await this.owner.show(gui, action);
    else await runCommand(action, { cluster: gui.cluster, gui });
  }

  /** Other schemes, such as command: and vscode:, are not for a web page to open. */
  private async openWindow(url: URL): Promise<void> {
    if (!['http:', 'https:', 'mailto:'].includes(url.protocol)) return;
    if (url.origin === this.loaded?.origin) this.owner.openPanel(this.gui, url.pathname + url.search + url.hash);
    else await openInSystemBrowser(url.href);
  }

  private post(message: ToPanel): void {
    if (this.isStarted) void this.panel.webview.postMessage(message);
  }
}
