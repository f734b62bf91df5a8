import * as vscode from 'vscode';
import type { Gui } from '../../app/gui/gui';
import type { FrameHost } from '../../base/environment';
import { withoutLinks } from '../../base/text';
import { askText } from '../kit/quickInput';

/** Shows a framed page's dialogs, which the webview's sandbox would answer without asking. */
export function frameHostFor(gui: Gui, extensionUri: vscode.Uri): FrameHost {
  return {
    async script() {
      const bytes = await vscode.workspace.fs.readFile(vscode.Uri.joinPath(extensionUri, 'dist', 'frame.js'));
      return Buffer.from(bytes).toString();
    },

    async showDialog({ kind, message, suggestion = '' }) {
      const title = `${gui.title} says`;
      if (kind === 'prompt') {
        const options = { title, prompt: withoutLinks(message), value: suggestion };
        return (await askText(options)) ?? null;
      }
      // With OK as the way to close it, an alert gets no Cancel button.
      const ok = { title: 'OK', isCloseAffordance: kind === 'alert' };
      return (await vscode.window.showInformationMessage(title, { modal: true, detail: message }, ok)) !== undefined;
    },
  };
}
