import { posix } from 'node:path';
import * as vscode from 'vscode';
import type { Cluster } from '../../app/clusters/cluster';
import type { ClusterList } from '../../app/clusters/clusterList';
import { readSource } from '../../app/results/contents';
import type { Shown } from '../../app/results/shownResult';
import { readSetting } from '../../app/settings';
import { getOrAdd } from '../../base/collections';
import { Problem } from '../../base/problem';
import { likeliestCopy, mappedPath, mappingsOf, marksIn, ProfiledFiles, type PathMappings } from '../../profile/source';
import type { Summary } from '../../profile/summary';
import type { Link } from '../../profile/view/model';
import { editorSettings } from '../kit/frontEnd';
import { RESULT_VIEW_TYPE } from '../kit/commandList';
import { withProgress } from '../kit/notifications';
import { tabsOf } from '../kit/webview';
import { contains, findNamesakes, locate, openIfPresent, type Located } from '../kit/workspaceFiles';
import type { Uses } from '../services';

type Deps = Uses<'clusters' | 'documents' | 'shown'>;

/**
 * The sync's mappings, and then the user's own, which win. The sync's count only if its folder is open in this window,
 * since the result may have been made from another computer.
 */
function mappingsFor({ report }: Shown): PathMappings {
  const synced = report.result.record?.synced;
  const sent = synced && vscode.Uri.file(synced.folder);
  const isOpen =
    sent && vscode.workspace.workspaceFolders?.some(({ uri }) => contains(uri, sent) || contains(sent, uri));
  return { ...(synced && isOpen && mappingsOf(synced)), ...readSetting(editorSettings, 'pathMappings') };
}

/** A result that has come back after a reload may be of a cluster that has been removed since. */
export function clusterOf(clusters: ClusterList, { place, report }: Shown): Cluster {
  const cluster = clusters.named(place);
  if (cluster) return cluster;
  throw new Problem('result-unreadable', {
    place,
    path: report.result.path,
    detail: 'that cluster is no longer in your settings',
    fault: 'cluster-removed',
  });
}

/** A source file opens beside the result view, and not over it. */
function columnBesideResult(): vscode.ViewColumn {
  const { One, Two } = vscode.ViewColumn;
  return tabsOf(RESULT_VIEW_TYPE)[0]?.group.viewColumn === One ? Two : One;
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
    if (!current) return undefined;
    const copy = this.copies.get(document.uri.toString());
    if (copy) return copy.place === current.place ? copy.file : undefined;
    const files = this.filesOf(current.report.summary);
    if (!files.hasNameOf(document.uri.path)) return undefined;
    const mappings = mappingsFor(current);
    return (
      files.mappedTo(document.uri.path, mappings) ??
      files.originalOf(locate(document.uri), document.getText(), await this.namesakesOf(document.uri.path), mappings)
    );
  }

  /** Opens a line where it is now. A name is searched for instead, which gives no editor. */
  async open(link: Link, viewColumn = columnBesideResult()): Promise<vscode.TextEditor | undefined> {
    const { current } = this.deps.shown;
    if (!current) return undefined;
    if ('name' in link) {
      const search = { query: link.name, matchWholeWord: true, isRegex: false, triggerSearch: true };
      await vscode.commands.executeCommand('workbench.action.findInFiles', search);
      return undefined;
    }
    const { summary } = current.report;
    const document =
      (await this.localCopyOf(link.file, mappingsFor(current))) ?? (await this.fetch(current, link.file));
    const known = this.filesOf(summary)
      .linesOf(link.file)
      .filter(({ line }) => line === link.line);
    const line = marksIn(document.getText(), known)[0]?.index ?? link.line - 1;
    return vscode.window.showTextDocument(document, { selection: new vscode.Range(line, 0, line, 0), viewColumn });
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
    return getOrAdd(this.namesakes, posix.basename(path), () => findNamesakes(path));
  }

  private async localCopyOf(file: string, mappings: PathMappings): Promise<vscode.TextDocument | undefined> {
    const mapped = mappedPath(file, mappings);
    const exact = mapped === undefined ? undefined : await openIfPresent(vscode.Uri.file(mapped));
    if (exact) return exact;

    const opened = vscode.workspace.textDocuments.filter(({ uri }) => !this.copies.has(uri.toString()));
    // The workspace's own file wins over another view of its path, such as git's.
    const all = [...opened.map(({ uri }) => locate(uri)), ...(await this.namesakesOf(file))];
    const copy = likeliestCopy(file, [...new Map(all.map((each) => [each.path, each])).values()], mappings);
    const document = copy && (await vscode.workspace.openTextDocument(copy.uri));
    return document && (await this.originalOf(document)) === file ? document : undefined;
  }

  /** Reads a file from the cluster. It does so again for each result, since the file may have changed in between. */
  private async fetch(shown: Shown, file: string): Promise<vscode.TextDocument> {
    const { place } = shown;
    const { summary } = shown.report;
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
