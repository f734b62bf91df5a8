import { posix } from 'node:path';
import * as vscode from 'vscode';
import type { Cluster } from '../../app/clusters/cluster';
import type { ClusterList } from '../../app/clusters/clusterList';
import { readSource } from '../../app/results/contents';
import type { Shown, ShownResult } from '../../app/results/shownResult';
import { readSetting } from '../../app/settings';
import { getOrAdd } from '../../base/collections';
import { Problem } from '../../base/problem';
import { likeliestCopy, marksIn, ProfiledFiles, type LocalFile, type PathMappings } from '../../profile/source';
import type { Summary } from '../../profile/summary';
import type { Link } from '../../profile/view/model';
import type { Documents } from '../kit/documents';
import { editorSettings } from '../kit/frontEnd';
import { withProgress } from '../kit/notifications';

interface Deps {
  readonly shown: ShownResult;
  readonly clusters: ClusterList;
  readonly documents: Documents;
}

interface Located extends LocalFile {
  readonly uri: vscode.Uri;
}

const mappings = (): PathMappings => readSetting(editorSettings, 'pathMappings');

function locate(uri: vscode.Uri): Located {
  const folder = vscode.workspace.workspaceFolders?.find((each) => uri.path.startsWith(`${each.uri.path}/`));
  return { uri, path: uri.path, depth: folder && uri.path.slice(folder.uri.path.length + 1).split('/').length };
}

/** A result that has come back after a reload may be of a cluster that has been removed since. */
export function clusterOf(clusters: ClusterList, { place, report }: Shown): Cluster {
  const cluster = clusters.named(place);
  if (cluster) return cluster;
  throw new Problem('result-unreadable', {
    place,
    path: report.result.path,
    detail: 'that cluster is no longer in your settings',
  });
}

/** Finds the shown result's source files: in the workspace, or else on the cluster. */
export class Sources implements vscode.Disposable {
  private readonly files = new WeakMap<Summary, ProfiledFiles>();
  private readonly namesakes = new Map<string, Thenable<Located[]>>();
  /** By the URI of each read-only copy, the file on the cluster that it shows. */
  private readonly copies = new Map<string, { place: string; file: string; summary: Summary }>();
  private readonly listeners: vscode.Disposable;

  constructor(private readonly deps: Deps) {
    const forget = (): void => this.namesakes.clear();
    const watcher = vscode.workspace.createFileSystemWatcher('**', false, true, false);
    this.listeners = vscode.Disposable.from(
      watcher,
      watcher.onDidCreate(forget),
      watcher.onDidDelete(forget),
      vscode.workspace.onDidChangeWorkspaceFolders(forget),
      vscode.workspace.onDidCloseTextDocument(({ uri }) => this.copies.delete(uri.toString())),
      deps.shown.onDidOpen(forget),
    );
  }

  /** The profiled file that a document stands for. */
  async originalOf(document: vscode.TextDocument): Promise<string | undefined> {
    const { current } = this.deps.shown;
    const copy = this.copies.get(document.uri.toString());
    if (!current || copy) return copy?.place === current?.place ? copy?.file : undefined;
    const files = this.filesOf(current.report.summary);
    if (!files.hasNameOf(document.uri.path)) return undefined;
    const namesakes = await this.namesakesOf(document.uri.path);
    return files.originalOf(locate(document.uri), document.getText(), namesakes, mappings());
  }

  /** Opens a line where it is now. */
  async open(link: Link, viewColumn: vscode.ViewColumn): Promise<void> {
    const { current } = this.deps.shown;
    if (!current) return;
    if ('name' in link) {
      const search = { query: link.name, matchWholeWord: true, isRegex: false, triggerSearch: true };
      return vscode.commands.executeCommand('workbench.action.findInFiles', search);
    }
    const { summary } = current.report;
    const document = (await this.localCopyOf(link.file)) ?? (await this.fetch(current, link.file));
    const known = this.filesOf(summary)
      .linesOf(link.file)
      .filter(({ line }) => line === link.line);
    const line = marksIn(document.getText(), known)[0]?.index ?? link.line - 1;
    await vscode.window.showTextDocument(document, { selection: new vscode.Range(line, 0, line, 0), viewColumn });
  }

  dispose(): void {
    this.listeners.dispose();
  }

  private filesOf(summary: Summary): ProfiledFiles {
    const files = this.files.get(summary) ?? new ProfiledFiles(summary);
    this.files.set(summary, files);
    return files;
  }

  private namesakesOf(path: string): Thenable<Located[]> {
    const name = posix.basename(path);
    return getOrAdd(this.namesakes, name, () =>
      vscode.workspace.findFiles(`**/${name.replace(/[[\]{}*?]/g, '?')}`).then((uris) => uris.map(locate)),
    );
  }

  private async localCopyOf(file: string): Promise<vscode.TextDocument | undefined> {
    const opened = vscode.workspace.textDocuments.filter(({ uri }) => !this.copies.has(uri.toString()));
    // The workspace's own file wins over another view of its path, such as git's.
    const all = [...opened.map(({ uri }) => locate(uri)), ...(await this.namesakesOf(file))];
    const copy = likeliestCopy(file, [...new Map(all.map((each) => [each.path, each])).values()], mappings());
    const document = copy && (await vscode.workspace.openTextDocument(copy.uri));
    return document && (await this.originalOf(document)) === file ? document : undefined;
  }

  /** It is read once for each result, since the file may have changed between two. */
  private async fetch(shown: Shown, file: string): Promise<vscode.TextDocument> {
    const [{ place }, { summary }] = [shown, shown.report];
    const fetched = vscode.workspace.textDocuments.find(({ uri }) => {
      const copy = this.copies.get(uri.toString());
      return copy?.file === file && copy.summary === summary;
    });
    if (fetched) return fetched;
    const cluster = clusterOf(this.deps.clusters, shown);
    const text = await withProgress(place, `reading ${posix.basename(file)}`, async (signal) =>
      readSource(await cluster.connect(signal), file, signal),
    );
    const document = await this.deps.documents.open(posix.join('/', place, file), text);
    this.copies.set(document.uri.toString(), { place, file, summary });
    return document;
  }
}
