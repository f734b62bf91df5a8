import { setTimeout as delay } from 'node:timers/promises';
import type * as vscode from 'vscode';
import type { Gui, GuiViews } from '../../app/gui/gui';
import { readSetting } from '../../app/settings';
import { Emitter, type Disposable } from '../../base/emitter';
import type { FrameHost } from '../../base/environment';
import { editorSettings } from '../kit/frontEnd';
import { checkLoopbackIsShared, openInIntegratedBrowser, openInSystemBrowser } from './browsers';
import { frameHostFor } from './frameHost';
import { GuiPanel, type PanelOwner } from './guiPanel';
import { findHiddenTabs, showTab } from './hiddenTabs';

/** A panel that cannot be restored is closed, and nothing says so. */
const RESTORE_MS = 5000;

/** Shows this window's GUIs, in panels or in a browser. */
export class GuiPanels implements GuiViews, PanelOwner {
  /** Of a GUI's panels, the first is the main one. The others were opened by links in it. */
  private panels: GuiPanel[] = [];
  private readonly restored = new Emitter();

  constructor(private readonly extension: vscode.Extension<unknown>) {}

  get extensionUri(): vscode.Uri {
    return this.extension.extensionUri;
  }

  /** The GUI whose panel has the focus. */
  get activeGui(): Gui | undefined {
    return this.panels.find(({ isActive }) => isActive)?.gui;
  }

  /** With no `path`, it stays on the page that it is on. */
  async show(gui: Gui | undefined, where = readSetting(editorSettings, 'openIn'), path?: string): Promise<void> {
    if (!gui) return;
    const own = this.panelsOf(gui);
    if (where === 'panel') {
      const [main] = own;
      if (main && path !== undefined) main.goTo(path);
      (main ?? this.openPanel(gui, path)).reveal();
      return;
    }
    const url = gui.session.entryUrl('tab', path ?? own.find(({ isActive }) => isActive)?.path);
    await (where === 'integratedBrowser' ? openInIntegratedBrowser(url) : openInSystemBrowser(url));
  }

  openPanel(gui: Gui, path?: string, restored?: vscode.WebviewPanel): GuiPanel {
    const onClosed = (): void => void (this.panels = this.panels.filter((other) => other !== panel));
    const panel = new GuiPanel(this, gui, path, onClosed, restored);
    this.panels.push(panel);
    if (restored) this.restored.fire();
    return panel;
  }

  reload(gui: Gui): void {
    const own = this.panelsOf(gui);
    (own.find(({ isActive }) => isActive) ?? own[0])?.load();
  }

  /** Closes its panels too, so that they are not restored. */
  close(gui: Gui): void {
    gui.detach();
    for (const panel of this.panelsOf(gui)) panel.dispose();
  }

  assertCanShow(): Promise<void> {
    return checkLoopbackIsShared(this.extension);
  }

  async restoreHidden(isWanted: (title: string) => boolean, isDone: () => boolean): Promise<void> {
    for (const tab of findHiddenTabs(isWanted)) {
      let listener: Disposable | undefined;
      const restored = new Promise<void>((resolve) => (listener = this.restored.on(resolve)));
      await showTab(tab);
      await Promise.race([restored, delay(RESTORE_MS)]);
      listener?.dispose();
      if (isDone()) return;
    }
  }

  isShowing(gui: Gui): boolean {
    return this.panelsOf(gui).length > 0;
  }

  frameHostFor(gui: Gui): FrameHost {
    return frameHostFor(gui, this.extensionUri);
  }

  private panelsOf(gui: Gui): GuiPanel[] {
    return this.panels.filter((panel) => panel.gui === gui);
  }
}
