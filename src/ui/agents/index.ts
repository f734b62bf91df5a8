import * as vscode from 'vscode';
import { AGENT_TOOL_NAMES, AGENT_TOOLS, editorToolName } from '../../app/agents/toolList';
import { AgentTools } from '../../app/agents/tools';
import type { Workbench } from '../../app/agents/workbench';
import type { TaskFolder } from '../../app/profiling/savedTasks';
import { editorSettings } from '../kit/frontEnd';
import { confirm } from '../kit/notifications';
import { isOnThisComputer, saveEditorsIn } from '../kit/workspaceFiles';
import type { Uses } from '../services';

type Deps = Uses<'clusters' | 'results' | 'syncs'>;

/** Any extension can call these tools, and a user can allow them for good, so `AgentTools` makes every check itself. */
export function register(deps: Deps): vscode.Disposable {
  const tools = new AgentTools(deps.syncs);
  const registrations = AGENT_TOOL_NAMES.map((name) =>
    vscode.lm.registerTool(editorToolName(name), {
      prepareInvocation: () => ({ invocationMessage: `Remote Profiler: ${AGENT_TOOLS[name].title}` }),
      async invoke({ input }, token) {
        const cancelling = new AbortController();
        const listener = token.onCancellationRequested(() => cancelling.abort());
        try {
          const reply = await tools.call(name, input, workbenchOf(deps), cancelling.signal);
          return new vscode.LanguageModelToolResult([new vscode.LanguageModelTextPart(reply)]);
        } finally {
          listener.dispose();
        }
      },
    }),
  );
  return vscode.Disposable.from(...registrations, { dispose: () => tools.close() });
}

function workbenchOf({ clusters, results }: Deps): Workbench {
  const folders = vscode.workspace.workspaceFolders ?? [];
  return {
    clusters: clusters.all,
    folders: folders.map(taskFolderOf),
    isTrusted: vscode.workspace.isTrusted,
    settings: editorSettings,
    confirm: (_place, question, detail) => confirm(question, detail, 'Reserve'),
    async saveEditors() {
      for (const { uri } of folders) await saveEditorsIn(uri);
    },
    onResultsChange: (cluster) => results.changed(cluster),
  };
}

function taskFolderOf(folder: vscode.WorkspaceFolder): TaskFolder {
  const { uri } = folder;
  return {
    path: uri.fsPath,
    isOnThisComputer: isOnThisComputer(folder),
    read: async (file) =>
      vscode.workspace.fs.readFile(vscode.Uri.joinPath(uri, file)).then(
        (bytes) => new TextDecoder().decode(bytes),
        () => undefined,
      ),
  };
}
