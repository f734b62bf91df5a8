import * as vscode from 'vscode';
import type { ClusterList } from '../../app/clusters/clusterList';
import type { Logger } from '../../base/environment';
import { isProblem } from '../../base/problem';
import { commandId, type CommandName } from './commandList';
import { showProblem } from './problems';
import { runCommand, type Target } from './target';

type Handlers = Partial<Record<CommandName, (target: Target) => unknown>>;

/** VS Code passes a row of the sidebar as itself, and a panel as its URI. */
function targetIn(argument: Target | { target: Target } | vscode.Uri | null | undefined): Target {
  if (argument instanceof vscode.Uri) return { isActivePanel: true };
  return argument && 'target' in argument ? argument.target : (argument ?? {});
}

/** Registers commands, and shows the problems that they end in. */
export class Commands {
  constructor(
    private readonly clusters: ClusterList,
    private readonly log: Logger,
  ) {}

  register(handlers: Handlers): vscode.Disposable {
    const registrations = Object.entries(handlers).map(([key, handler]) => {
      const name = key as CommandName;
      return vscode.commands.registerCommand(commandId(name), async (argument?: Parameters<typeof targetIn>[0]) => {
        const target = targetIn(argument);
        try {
          return await handler(target);
        } catch (error) {
          const cluster = target.cluster ?? (isProblem(error) ? this.clusters.named(error.place) : undefined);
          showProblem(error, this.log, cluster, { retry: () => runCommand(name, { ...target, cluster }) });
          return undefined;
        }
      });
    });
    return vscode.Disposable.from(...registrations);
  }
}
