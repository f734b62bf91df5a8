import * as vscode from 'vscode';
import type { ClusterList } from '../../app/clusters/clusterList';
import { subjectOf } from '../../app/profiling/command';
import { TASK_TYPE } from '../kit/commandList';
import type { Commands } from '../kit/commands';
import { pickOne } from '../kit/quickInput';
import { pickCluster, type Target } from '../kit/target';
import { askForProfile } from './form';
import { ProfileTasks, type TaskDeps } from './tasks';

interface Deps extends TaskDeps {
  readonly commands: Commands;
}

export function register(deps: Deps): vscode.Disposable {
  const tasks = new ProfileTasks(deps);
  return vscode.Disposable.from(
    tasks,
    deps.commands.register({
      profileProgram: (target) => saveAndRun(deps.clusters, tasks, target, false),
      attachNcu: (target) => saveAndRun(deps.clusters, tasks, target, true),
      profileAgain: () => profileAgain(deps.clusters, tasks),
    }),
  );
}

async function saveAndRun(
  clusters: ClusterList,
  tasks: ProfileTasks,
  target: Target,
  isAttaching: boolean,
): Promise<void> {
  const cluster = await pickCluster(clusters, target, 'Cluster to profile on');
  const draft = cluster && (await askForProfile(cluster, isAttaching));
  if (!draft) return;

  const definition = JSON.parse(
    JSON.stringify({ type: TASK_TYPE, cluster: cluster.name, ...draft }),
  ) as vscode.TaskDefinition;
  const [folder] = vscode.workspace.workspaceFolders ?? [];
  const settings = vscode.workspace.getConfiguration('tasks', folder);
  const saved = settings.inspect<{ label?: string }[]>('tasks')?.workspaceFolderValue ?? [];
  const program = subjectOf(draft.command) ?? draft.command;
  const name = isAttaching ? `Attach ${draft.tool} to ${program}` : `Profile ${program} with ${draft.tool}`;
  let label = name;
  for (let number = 2; saved.some((task) => task.label === label); number++) label = `${name} (${number})`;

  if (folder) {
    await settings.update('version', '2.0.0', vscode.ConfigurationTarget.WorkspaceFolder);
    await settings.update('tasks', [...saved, { label, ...definition }], vscode.ConfigurationTarget.WorkspaceFolder);
  }
  await vscode.tasks.executeTask(tasks.toTask(definition, label, folder));
}

async function profileAgain(clusters: ClusterList, tasks: ProfileTasks): Promise<void> {
  const candidates = await tasks.candidatesToRepeat();
  if (candidates.length === 0) return saveAndRun(clusters, tasks, {}, false);
  const choice = await pickOne(
    candidates.map((task) => ({ label: task.name, task })),
    'Task to run',
  );
  if (!choice) return;
  await vscode.workspace.saveAll(false);
  await vscode.tasks.executeTask(choice.task);
}
