import * as vscode from 'vscode';
import { subjectOf } from '../../workflows/results/spec';
import { askForProfile } from '../profile/form';
import { TASK_TYPE } from '../profile/tasks';
import { pickCluster, pickOne, type Services, type Target } from './target';

export const profileProgram = (services: Services, target: Target): Promise<void> => saveAndRun(services, target);

export const attachNcu = (services: Services, target: Target): Promise<void> =>
  saveAndRun(services, target, { tool: 'ncu', attach: true });

async function saveAndRun(services: Services, target: Target, start?: { tool: string; attach: true }): Promise<void> {
  const cluster = await pickCluster(services, target, 'Cluster to profile on');
  const draft = cluster && (await askForProfile(cluster, start));
  if (!draft) return;

  const definition = JSON.parse(
    JSON.stringify({ type: TASK_TYPE, cluster: cluster.name, ...draft }),
  ) as vscode.TaskDefinition;
  const [folder] = vscode.workspace.workspaceFolders ?? [];
  const settings = vscode.workspace.getConfiguration('tasks', folder);
  const saved = settings.inspect<{ label?: string }[]>('tasks')?.workspaceFolderValue ?? [];
  const program = subjectOf(draft.command) ?? draft.command;
  const name = start ? `Attach ncu to ${program}` : `Profile ${program} with ${draft.tool}`;
  let label = name;
  for (let number = 2; saved.some((task) => task.label === label); number++) label = `${name} (${number})`;

  if (folder) {
    await settings.update('version', '2.0.0', vscode.ConfigurationTarget.WorkspaceFolder);
    await settings.update('tasks', [...saved, { label, ...definition }], vscode.ConfigurationTarget.WorkspaceFolder);
  }
  await vscode.tasks.executeTask(services.tasks.toTask(definition, label, folder));
}

export async function profileAgain(services: Services): Promise<void> {
  const tasks = await services.tasks.candidatesToRepeat();
  if (tasks.length === 0) return profileProgram(services, {});
  const choice = await pickOne(
    tasks.map((task) => ({ label: task.name, task })),
    'Task to run',
  );
  if (!choice) return;
  await vscode.workspace.saveAll(false);
  await vscode.tasks.executeTask(choice.task);
}
