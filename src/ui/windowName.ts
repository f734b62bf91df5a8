import { randomUUID } from 'node:crypto';
import type * as vscode from 'vscode';

const KEY = 'windowName.v1';

/** A window that reloads has no time to say goodbye, and must not take its former self for another user. */
export function windowName(workspaceState: vscode.Memento): string {
  const name = workspaceState.get<string>(KEY) ?? randomUUID();
  void workspaceState.update(KEY, name);
  return name;
}
