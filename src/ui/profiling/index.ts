import { posix } from 'node:path';
import * as vscode from 'vscode';
import { subjectOf } from '../../app/profiling/command';
import { TASK_TYPE } from '../../app/profiling/task';
import { repeatsToSettle } from '../../app/results/outcome';
import { inform } from '../kit/notifications';
import { choose, pickOne } from '../kit/quickInput';
import { pickCluster, type Target } from '../kit/target';
import type { Uses } from '../services';
import { askForProfile, type Draft } from './form';
import { ProfileTasks, type TaskDeps } from './tasks';
import { TasksJson } from './tasksJson';

type Deps = TaskDeps & Uses<'commands'>;

export function register(deps: Deps): vscode.Disposable {
  const tasks = new ProfileTasks(deps);
  return vscode.Disposable.from(
    tasks,
    deps.commands.register({
      profileProgram: (target) => saveAndRun(deps, tasks, target, false),
      attachNcu: (target) => saveAndRun(deps, tasks, target, true),
      profileAgain: () => profileAgain(deps, tasks),
      repeatShown: () => repeatShown(deps, tasks),
    }),
  );
}

/** The folder of the file being edited, or else the workspace's first folder. */
function currentFolder(): vscode.WorkspaceFolder | undefined {
  const uri = vscode.window.activeTextEditor?.document.uri;
  return (uri && vscode.workspace.getWorkspaceFolder(uri)) ?? vscode.workspace.workspaceFolders?.[0];
}

async function saveAndRun(deps: Deps, tasks: ProfileTasks, target: Target, isAttaching: boolean): Promise<void> {
  const cluster = await pickCluster(deps.clusters, target, 'Cluster to profile on');
  if (!cluster) return;
  const folder = currentFolder();
  const { unsavedAnswers } = deps.state;
  const earlier = unsavedAnswers.get();
  const isResumed = (earlier?.attach === true) === isAttaching;
  const draft = await askForProfile(cluster, folder, isAttaching, isResumed ? earlier : undefined);
  // The answers are kept until they are in tasks.json, so a broken file does not lose them. Backing out drops them.
  if (draft !== undefined || isResumed) await unsavedAnswers.set(draft);
  if (!draft) return;

  // The round trip drops the fields that are undefined.
  const definition = JSON.parse(
    JSON.stringify({ type: TASK_TYPE, cluster: cluster.name, ...draft }),
  ) as vscode.TaskDefinition;
  const file = folder && new TasksJson(folder);
  const label = labelFor(draft, (await file?.read())?.map((task) => task.label) ?? []);
  await file?.append({ label, ...definition });
  await unsavedAnswers.set(undefined);
  await vscode.tasks.executeTask(tasks.toTask(definition, label, folder, !folder));
}

function labelFor({ tool, command, attach }: Draft, taken: readonly unknown[]): string {
  const program = subjectOf(command) ?? command;
  const name = attach ? `Attach ${tool} to ${program}` : `Profile ${program} with ${tool}`;
  let label = name;
  for (let number = 2; taken.includes(label); number++) label = `${name} (${number})`;
  return label;
}

async function profileAgain(deps: Deps, tasks: ProfileTasks): Promise<void> {
  // This comes first, since tasks.json may be among the unsaved files.
  await vscode.workspace.saveAll(false);
  if (await tasks.runLast()) return;
  const task = await chooseTask(deps, tasks);
  if (task) await vscode.tasks.executeTask(task);
}

/** Runs the shown result's task often enough to settle an unsure verdict. */
async function repeatShown({ shown }: Deps, tasks: ProfileTasks): Promise<void> {
  const { report, baseline } = shown.current ?? {};
  const repeat = baseline && repeatsToSettle(baseline.outcome);
  if (!report?.result.record || !baseline || repeat === undefined) return;
  await vscode.workspace.saveAll(false);
  const task = await tasks.taskThatMade(report.result.record);
  if (task) await vscode.tasks.executeTask(tasks.repeated(task, repeat, baseline.result));
  else inform(`No task of this workspace has made that result. Collect it again with "repeat": ${repeat}.`);
}

/** If there is no task to choose, it asks for a new one, runs that, and resolves with undefined. */
async function chooseTask(deps: Deps, tasks: ProfileTasks): Promise<vscode.Task | undefined> {
  const gone = deps.state.lastTask.get()?.name;
  const others = (await tasks.names()).filter(({ name }) => name !== gone);
  if (others.length === 0) return saveAndRun(deps, tasks, {}, false).then(() => undefined);
  const items = others.map((task) => ({
    label: task.name,
    description: decodeURIComponent(posix.basename(task.folder ?? '')),
    task,
  }));
  // Even the only one that is left may do something else, so it is not run unasked.
  const choice = await (gone === undefined
    ? pickOne(items, 'Task to run')
    : choose(items, { placeHolder: `"${gone}" has been removed or renamed. Choose the task to run` }));
  return choice && tasks.find(choice.task);
}
