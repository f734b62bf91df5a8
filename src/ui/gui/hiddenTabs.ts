import * as vscode from 'vscode';
import { GUI_VIEW_TYPE } from '../kit/commandList';

const ORDINALS = ['First', 'Second', 'Third', 'Fourth', 'Fifth', 'Sixth', 'Seventh', 'Eighth'];

/** After a reload, VS Code hands a panel back only when its tab is first shown. Until then there is just the tab. */
export function findHiddenTabs(isWanted: (title: string) => boolean): vscode.Tab[] {
  return vscode.window.tabGroups.all
    .flatMap(({ tabs }) => tabs)
    .filter(
      ({ input, label }) =>
        input instanceof vscode.TabInputWebview && input.viewType.endsWith(GUI_VIEW_TYPE) && isWanted(label),
    );
}

/** The API has no way to show a tab, so this does what the user's keys would. */
export async function showTab(tab: vscode.Tab): Promise<void> {
  const ordinal = ORDINALS[tab.group.viewColumn - 1];
  if (ordinal === undefined) return;
  await vscode.commands.executeCommand(`workbench.action.focus${ordinal}EditorGroup`);
  await vscode.commands.executeCommand('workbench.action.openEditorAtIndex', tab.group.tabs.indexOf(tab));
}
