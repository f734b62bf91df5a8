import { posix } from 'node:path';
import * as vscode from 'vscode';
import { positionsOf, type CompilerMessage, type Position } from '../../app/profiling/compilerOutput';
import { readSetting } from '../../app/settings';
import { LocalPaths } from '../../app/sync/localPaths';
import type { SyncOutcome } from '../../app/sync/sync';
import { getOrAdd } from '../../base/collections';
import { likeliestCopy } from '../../profile/source';
import { editorSettings } from '../kit/frontEnd';
import { findNamesakes, type Located } from '../kit/workspaceFiles';

/** Finds the local file that a position in a compiler's message means. */
type Finder = (position: Position, message: CompilerMessage) => Promise<vscode.Uri | undefined>;

function inSyncedFolder({ synced, files }: SyncOutcome): Finder {
  const paths = new LocalPaths(synced, files);
  return (position, message) => {
    const path = paths.find(position, message);
    return Promise.resolve(path === undefined ? undefined : vscode.Uri.file(path));
  };
}

/** Without a sync, a file is found as it is for a hot line. */
function inWorkspace(): Finder {
  const namesakes = new Map<string, Thenable<Located[]>>();
  return async ({ file }, { directories: [directory = '.'] }) => {
    const found = await getOrAdd(namesakes, posix.basename(file), () => findNamesakes(file));
    const path = posix.isAbsolute(file) ? file : posix.join(directory, file);
    return likeliestCopy(path, found, readSetting(editorSettings, 'pathMappings'))?.uri;
  };
}

/** The last build's errors and warnings, in the Problems panel. */
export class BuildProblems implements vscode.Disposable {
  private readonly collection = vscode.languages.createDiagnosticCollection('remoteProfiler');

  clear(): void {
    this.collection.clear();
  }

  /** Resolves with whether any is an error. */
  async show(place: string, messages: readonly CompilerMessage[], sync: SyncOutcome | undefined): Promise<boolean> {
    if (messages.length === 0) return false;
    const find = sync ? inSyncedFolder(sync) : inWorkspace();
    // The key removes repeats: a header's message comes once for each file that includes it.
    const found = new Map<string, [vscode.Uri, vscode.Diagnostic[]]>();
    let hasError = false;
    for (const message of messages) {
      for (const position of positionsOf(message)) {
        const uri = await find(position, message);
        if (!uri) continue;
        const diagnostic = diagnosticOf(message, position, place);
        found.set([uri, position.line, position.column, diagnostic.message].join('\n'), [uri, [diagnostic]]);
        hasError ||= message.severity === 'error';
        break;
      }
    }
    this.collection.set([...found.values()]);
    return hasError;
  }

  dispose(): void {
    this.collection.dispose();
  }
}

function diagnosticOf(message: CompilerMessage, position: Position, place: string): vscode.Diagnostic {
  const { severity, text, position: own } = message;
  const line = Math.max(0, position.line - 1);
  const start = new vscode.Position(line, Math.max(0, (position.column ?? 1) - 1));
  // VS Code underlines the word at an empty range, and cuts a long one off at the end of its line.
  const end = position.column === undefined ? start.with({ character: Number.MAX_SAFE_INTEGER }) : start;
  const diagnostic = new vscode.Diagnostic(
    new vscode.Range(start, end),
    own === position ? text : `${text} (in ${own.file}:${own.line})`,
    severity === 'error' ? vscode.DiagnosticSeverity.Error : vscode.DiagnosticSeverity.Warning,
  );
  diagnostic.source = place;
  return diagnostic;
}
