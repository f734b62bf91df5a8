import * as vscode from 'vscode';
import { plain } from './plainText';

/** A notification that needs no answer. */
export function inform(text: string): void {
  void vscode.window.showInformationMessage(plain(text));
}
