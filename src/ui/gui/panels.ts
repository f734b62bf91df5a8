import { setTimeout as delay } from 'node:timers/promises';
import * as vscode from 'vscode';
import type { Gui, GuiViews } from '../../app/gui/gui';
import { readSetting } from '../../app/settings';
import { Emitter, type Disposable } from '../../base/emitter';
import type { FrameHost } from '../../base/environment';
import { GUI_VIEW_TYPE } from '../kit/commandList';
import { editorSettings } from '../kit/frontEnd';
import { tabsOf } from '../kit/webview';
import { checkLoopbackIsShared, openInIntegratedBrowser, openInSystemBrowser } from './browsers';
import { frameHostFor } from './frameHost';
import { GuiPanel, type PanelOwner } from './guiPanel';

/** How long to wait for a tab's panel. No event comes if it cannot be restored. */
const RESTORE_MS = 5000;

const ORDINALS = ['First', 'Second', 'Third', 'Fourth', 'Fifth', 'Sixth', 'Seventh', 'Eighth'];

/** The API has no way to show a tab, so this does what the user's keys would. */
async function showTab(tab: vscode.Tab): Promise<void> {
  const ordinal = ORDINALS[tab.group.viewColumn - 1];
  if (ordinal === undefined) return;
  await vscode.commands.executeCommand(`workbench.action.focus${ordinal}EditorGroup`);
  await vscode.commands.executeCommand('workbench.action.openEditorAtIndex', tab.group.tabs.indexOf(tab));
}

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

  /** Without a `path`, the GUI stays on its current page. */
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
    for (const tab of tabsOf(GUI_VIEW_TYPE).filter(({ label }) => isWanted(label))) {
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
