import * as vscode from 'vscode';
import { abortable, onAbort } from '../base/abort';
import type { Prompter } from '../base/environment';
import { plain } from './plainText';
import { askText } from './quickInput';

export const editorPrompter: Prompter = {
  async ask({ place, text, isSecret }, signal) {
    const cancellation = new vscode.CancellationTokenSource();
    const stopListening = onAbort(signal, () => {
      cancellation.cancel();
    });
    try {
      const options = { title: `Log in to ${place}`, prompt: plain(text), password: isSecret };
      return await askText(options, cancellation.token);
    } finally {
      stopListening();
      cancellation.dispose();
    }
  },

  confirm: ({ place, text, yes }, signal) => abortable(confirm(place, text, yes), signal),
};

export async function confirm(question: string, detail: string, yes: string): Promise<boolean> {
  return (await vscode.window.showWarningMessage(question, { modal: true, detail }, yes)) === yes;
}
