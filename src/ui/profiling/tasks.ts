import { setTimeout as delay } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import * as vscode from 'vscode';
import { readTaskIn, taskProblem } from '../../app/profiling/savedTasks';
import { TASK_TYPE, taskOptions } from '../../app/profiling/task';
import type { TaskEntry } from '../../app/profiling/tasksFile';
import type { LastTask } from '../../app/state';
import { pickFields } from '../../base/option';
import type { Problem } from '../../base/problem';
import type { Result, ResultRecord } from '../../profile/result';
import { runCommand } from '../kit/target';
import { isOnThisComputer } from '../kit/workspaceFiles';
import type { Uses } from '../services';
import { BuildProblems } from './buildProblems';
import { ProfileTerminal, type Profile, type TerminalDeps } from './profileTerminal';
import { folderOf, showTask, TasksJson } from './tasksJson';

export type TaskDeps = TerminalDeps & Uses<'clusters' | 'state'>;

type TaskName = Pick<LastTask, 'name' | 'folder'>;

type Scope = vscode.Task['scope'];

/** A run that has begun, and whose task VS Code has yet to start. */
interface HeadStart {
  readonly name: string;
  readonly terminal: ProfileTerminal;
}

/** How long a head start waits for VS Code to start its task. */
const HEAD_START_MS = 30_000;
/** How to wait for VS Code's list of tasks to catch up with a saved tasks.json. */
const RETRY_MS = 100;
const MOST_TRIES = 20;

async function entryOf({
  name,
  folder: folderUri,
}: TaskName): Promise<{ folder: vscode.WorkspaceFolder | undefined; entry: TaskEntry | undefined }> {
  const folder = vscode.workspace.workspaceFolders?.find(({ uri }) => uri.toString() === folderUri);
  const entries = folder ? await new TasksJson(folder).read() : [];
  return { folder, entry: entries.findLast(({ type, label }) => type === TASK_TYPE && label === name) };
}

/** Runs the tasks of type remoteProfiler. Finding them connects to nothing. */
export class ProfileTasks implements vscode.TaskProvider, vscode.Disposable {
  private readonly registration = vscode.tasks.registerTaskProvider(TASK_TYPE, this);
  private readonly problems = new BuildProblems();
  private headStart: HeadStart | undefined;

  constructor(private readonly deps: TaskDeps) {}

  provideTasks(): vscode.Task[] {
    return [];
  }

  resolveTask({ definition, name, scope }: vscode.Task): vscode.Task {
    return this.toTask(definition, name, scope);
  }

  /** `isUnsaved` is for a task that is in no file, because the window has no folder. */
  toTask(
    definition: vscode.TaskDefinition,
    name: string,
    scope: Scope = vscode.TaskScope.Workspace,
    isUnsaved = false,
  ): vscode.Task {
    // The definition that arrives here has had its ${variables} filled in.
    const execution = new vscode.CustomExecution((resolved) => {
      void this.remember({ name, definition, isUnsaved }, folderOf(scope));
      const begun = this.headStart?.name === name ? this.headStart.terminal : undefined;
      if (begun) this.headStart = undefined;
      return Promise.resolve(begun ?? this.newTerminal(resolved, name, scope));
    });
    return new vscode.Task(definition, scope, name, 'Remote Profiler', execution, []);
  }

  /** A task that runs `repeat` times, only this once, and is compared with `baseline`. */
  repeated(
    { definition, name, scope = vscode.TaskScope.Workspace }: vscode.Task,
    repeat: number,
    baseline: Result,
  ): vscode.Task {
    const execution = new vscode.CustomExecution((resolved) =>
      Promise.resolve(this.newTerminal(resolved, name, scope, baseline)),
    );
    return new vscode.Task(
      { ...definition, repeat },
      scope,
      `${name} (${repeat} runs)`,
      'Remote Profiler',
      execution,
      [],
    );
  }

  /** The task that has made a result, as far as the result's record tells. */
  async taskThatMade(record: ResultRecord): Promise<vscode.Task | undefined> {
    const all = [(await this.last()) ?? [], await vscode.tasks.fetchTasks({ type: TASK_TYPE })].flat();
    return all.find(({ definition }) =>
      (['tool', 'command', 'cwd'] as const).every((field) => {
        const written = String(definition[field] ?? taskOptions[field]?.default).trim();
        // The record has the values of VS Code's variables.
        return written === record[field] || written.includes('${');
      }),
    );
  }

  /** The task that ran last, as it is now. Undefined if none has, or if it has been removed or renamed since. */
  private async last(): Promise<vscode.Task | undefined> {
    const last = this.deps.state.lastTask.get();
    if (!last) return undefined;
    // Version 0.1 did not store `isUnsaved`.
    const isUnsaved = last.isUnsaved ?? folderOf(undefined) === undefined;
    return isUnsaved ? this.toTask(last.definition, last.name, undefined, true) : this.find(last);
  }

  /** Resolves with false if there is no task to repeat. */
  async runLast(): Promise<boolean> {
    const headStart = await this.beginLast();
    try {
      const task = await this.last();
      if (task) await vscode.tasks.executeTask(task);
      return task !== undefined || headStart !== undefined;
    } finally {
      // Should VS Code never start the task, its next start must not take this run for its own.
      if (headStart)
        setTimeout(() => this.headStart === headStart && (this.headStart = undefined), HEAD_START_MS).unref();
    }
  }

  async names(): Promise<TaskName[]> {
    // This comes first, since it makes VS Code ask whether the workspace is trusted.
    const listed = await vscode.tasks.fetchTasks({ type: TASK_TYPE });
    const folders = vscode.workspace.isTrusted ? vscode.workspace.workspaceFolders : undefined;
    const names: TaskName[] = [];
    for (const folder of folders ?? []) {
      for (const { type, label } of await new TasksJson(folder).read())
        if (type === TASK_TYPE && typeof label === 'string') names.push({ name: label, folder: folder.uri.toString() });
    }
    return [...names, ...listed.flatMap(({ name }) => (names.some((each) => each.name === name) ? [] : { name }))];
  }

  /** A task as it is now, if there still is one of that name. */
  async find({ name, folder: folderUri }: TaskName): Promise<vscode.Task | undefined> {
    const listed = async (): Promise<vscode.Task[]> =>
      (await vscode.tasks.fetchTasks({ type: TASK_TYPE })).filter((task) => task.name === name);
    if (folderUri === undefined || !vscode.workspace.isTrusted) return (await listed())[0];
    const { folder, entry } = await entryOf({ name, folder: folderUri });
    if (!entry) return undefined;

    // Only the task in VS Code's list has `dependsOn` and `presentation`, but that list is out of date just after a save.
    const fields = pickFields(taskOptions, entry);
    const isCurrent = ({ definition, scope }: vscode.Task): boolean =>
      folderOf(scope)?.index === folder?.index && isDeepStrictEqual(pickFields(taskOptions, definition), fields);
    for (let tries = 1; ; tries++) {
      const current = (await listed()).find(isCurrent);
      if (current) return current;
      if (tries === MOST_TRIES) return this.toTask({ type: TASK_TYPE, ...fields }, name, folder);
      await delay(RETRY_MS);
    }
  }

  dispose(): void {
    this.registration.dispose();
    this.problems.dispose();
  }

  /**
   * Starts the last task's run at once, since VS Code takes a quarter of a second to start a task. It cannot do that for a
   * task that needs VS Code to fill in a variable or to run another task first.
   */
  private async beginLast(): Promise<HeadStart | undefined> {
    const last = this.deps.state.lastTask.get();
    if (!last || !vscode.workspace.isTrusted) return undefined;
    const { name } = last;
    const { folder, entry } = await entryOf(last);
    if (!entry || entry.dependsOn !== undefined || JSON.stringify(entry).includes('${')) return undefined;
    // VS Code asks what to do about a task that is running already.
    if (this.headStart ?? vscode.tasks.taskExecutions.some(({ task }) => task.definition.type === TASK_TYPE))
      return undefined;
    return (this.headStart = { name, terminal: this.newTerminal({ ...entry, type: TASK_TYPE }, name, folder) });
  }

  private newTerminal(
    definition: vscode.TaskDefinition,
    name: string,
    scope: Scope,
    baseline?: Result,
  ): ProfileTerminal {
    return new ProfileTerminal(this.deps, this.problems, {
      read: () => ({ ...this.read(definition, name, scope), baseline }),
      edit: (field) => this.edit(name, scope, field),
    });
  }

  /** A task that is in no file is corrected in the form that has made it. */
  private async edit(name: string, scope: Scope, field: string | undefined): Promise<void> {
    const { state, clusters } = this.deps;
    const last = state.lastTask.get();
    if (last?.name !== name || !last.isUnsaved) return showTask(scope, name, field);
    const { cluster, tool, command, ...others } = pickFields(taskOptions, last.definition);
    await state.unsavedAnswers.set({ tool: String(tool), command: String(command), ...others });
    await runCommand(others.attach === true ? 'attachNcu' : 'profileProgram', {
      cluster: clusters.named(String(cluster)),
    });
  }

  /** The folder is stored only if the task is in its tasks.json. It may be in the user's own, or in a workspace's file. */
  private async remember(task: LastTask, folder: vscode.WorkspaceFolder | undefined): Promise<void> {
    const entries = folder ? await new TasksJson(folder).read().catch(() => []) : [];
    const isInFolder = entries.some(({ label }) => label === task.name);
    await this.deps.state.lastTask.set({ ...task, folder: isInFolder ? folder?.uri.toString() : undefined });
  }

  /** A task only names one of the user's own clusters. It cannot bring a host or set-up lines. */
  private read(definition: vscode.TaskDefinition, name: string, scope: Scope): Profile {
    const mistake = (field: string, detail: string): Problem => taskProblem(name, { field, detail });
    if (!vscode.workspace.isTrusted) throw mistake('type', 'it runs commands, and this workspace is not trusted');
    const { clusters } = this.deps;
    const wanted = String(definition.cluster);
    const cluster = clusters.named(wanted) ?? clusters.withHost(wanted);
    if (!cluster) {
      const misconfigured = clusters.mistakes.find((each) => each.name === wanted || each.host === wanted);
      throw misconfigured?.problem ?? mistake('cluster', `you have no cluster "${wanted}"`);
    }
    const folder = folderOf(scope);
    return { cluster, task: readTaskIn(isOnThisComputer(folder) ? folder.uri.fsPath : undefined, name, definition) };
  }
}
