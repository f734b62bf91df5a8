import * as vscode from 'vscode';
import { findInTask, insertionsToAppend, tasksIn, type TaskEntry } from '../../app/profiling/tasksFile';
import { isProblem, Problem } from '../../base/problem';
import { openIfPresent } from '../kit/workspaceFiles';

export const folderOf = (scope: vscode.Task['scope']): vscode.WorkspaceFolder | undefined =>
  typeof scope === 'object' ? scope : vscode.workspace.workspaceFolders?.[0];

const tasksFileOf = ({ uri }: vscode.WorkspaceFolder): vscode.Uri => vscode.Uri.joinPath(uri, '.vscode', 'tasks.json');

/** Opens the file that has the task, with the field selected. It resolves with false if the task is not in it. */
async function showIn(uri: vscode.Uri | undefined, label: string, field: string | undefined): Promise<boolean> {
  const document = uri && (await openIfPresent(uri));
  const found = document && findInTask(document.getText(), label, field);
  if (!found) return false;
  const selection = new vscode.Range(
    document.positionAt(found.offset),
    document.positionAt(found.offset + found.length),
  );
  await vscode.window.showTextDocument(document, { selection });
  return true;
}

/** Opens a saved task at one of its fields, wherever VS Code lets a task be written. */
export async function showTask(scope: vscode.Task['scope'], label: string, field: string | undefined): Promise<void> {
  const folder = folderOf(scope);
  const inFolder = folder && tasksFileOf(folder);
  if (await showIn(inFolder, label, field)) return;
  if (await showIn(vscode.workspace.workspaceFile, label, field)) return;
  if (inFolder && typeof scope === 'object') {
    // It has been renamed or removed since it ran.
    await vscode.commands.executeCommand('vscode.open', inFolder);
    return;
  }
  await vscode.commands.executeCommand('workbench.action.tasks.openUserTasks');
  await showIn(vscode.window.activeTextEditor?.document.uri, label, field);
}

/** A folder's tasks.json, as its editor has it. VS Code's own list of tasks lags behind that. */
export class TasksJson {
  private readonly uri: vscode.Uri;

  constructor(folder: vscode.WorkspaceFolder) {
    this.uri = tasksFileOf(folder);
  }

  private get name(): string {
    return vscode.workspace.asRelativePath(this.uri);
  }

  /** If the file is broken, it is shown at the mistake, and this rejects. */
  async read(): Promise<TaskEntry[]> {
    const document = await this.open();
    try {
      return tasksIn(document?.getText() ?? '', this.name);
    } catch (error) {
      if (!isProblem(error, 'tasks-file-broken')) throw error;
      const line = error.facts.line - 1;
      await vscode.window.showTextDocument(this.uri, { selection: new vscode.Range(line, 0, line, 0) });
      throw error;
    }
  }

  async append(task: TaskEntry): Promise<void> {
    const document = await this.open();
    const isSaved = await (document ? this.edit(document, task) : this.create(task));
    if (!isSaved) throw new Problem('task-not-saved', { place: this.name });
  }

  /** It goes through the editor, which keeps unsaved changes and the file's encoding, and can undo it. */
  private async edit(document: vscode.TextDocument, task: TaskEntry): Promise<boolean> {
    const edit = new vscode.WorkspaceEdit();
    for (const { offset, text } of insertionsToAppend(document.getText(), this.name, task))
      edit.insert(this.uri, document.positionAt(offset), text);
    return (await vscode.workspace.applyEdit(edit)) && document.save();
  }

  /** VS Code keeps a document for a while after its file has gone. */
  private async open(): Promise<vscode.TextDocument | undefined> {
    const exists = await vscode.workspace.fs.stat(this.uri).then(Boolean, () => false);
    return exists ? openIfPresent(this.uri) : undefined;
  }

  /** It writes the whole file in one step, since editing and saving a file that has only just been made fails now and then. */
  private async create(task: TaskEntry): Promise<boolean> {
    const texts = insertionsToAppend('', this.name, task).map(({ text }) => text);
    const edit = new vscode.WorkspaceEdit();
    edit.createFile(this.uri, { contents: Buffer.from(texts.join('')) });
    return vscode.workspace.applyEdit(edit);
  }
}
