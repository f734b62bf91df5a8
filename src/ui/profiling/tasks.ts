import * as vscode from 'vscode';
import type { ClusterList } from '../../app/clusters/clusterList';
import { readTask } from '../../app/profiling/task';
import type { SavedState } from '../../app/state';
import { isMistake } from '../../base/option';
import { Problem } from '../../base/problem';
import { TASK_TYPE } from '../kit/commandList';
import { ProfileTerminal, type Profile, type TerminalDeps } from './profileTerminal';

export interface TaskDeps extends TerminalDeps {
  readonly clusters: ClusterList;
  readonly state: SavedState;
}

/** Runs the tasks of type remoteProfiler. Finding them connects to nothing. */
export class ProfileTasks implements vscode.TaskProvider, vscode.Disposable {
  private readonly registration = vscode.tasks.registerTaskProvider(TASK_TYPE, this);

  constructor(private readonly deps: TaskDeps) {}

  provideTasks(): vscode.Task[] {
    return [];
  }

  resolveTask({ definition, name, scope }: vscode.Task): vscode.Task {
    return this.toTask(definition, name, scope);
  }

  toTask(
    definition: vscode.TaskDefinition,
    name: string,
    scope: vscode.Task['scope'] = vscode.TaskScope.Workspace,
  ): vscode.Task {
    // The definition that arrives here has had its ${variables} filled in.
    const execution = new vscode.CustomExecution((resolved) => {
      void this.deps.state.lastTask.set({ name, definition });
      return Promise.resolve(new ProfileTerminal(this.deps, () => this.read(resolved, name)));
    });
    return new vscode.Task(definition, scope, name, 'Remote Profiler', execution, []);
  }

  /** The one that ran last, as tasks.json has it now. Before any has run, those that there are. */
  async candidatesToRepeat(): Promise<vscode.Task[]> {
    const last = this.deps.state.lastTask.get();
    const tasks = await vscode.tasks.fetchTasks({ type: TASK_TYPE });
    if (!last) return tasks;
    return [tasks.find(({ name }) => name === last.name) ?? this.toTask(last.definition, last.name)];
  }

  dispose(): void {
    this.registration.dispose();
  }

  /** A task only names one of the user's own clusters. It cannot bring a host or set-up lines. */
  private read(definition: vscode.TaskDefinition, name: string): Profile {
    const mistake = (field: string, detail: string): Problem =>
      new Problem('task-invalid', { place: name, field, detail });
    if (!vscode.workspace.isTrusted) throw mistake('type', 'it runs commands, and this workspace is not trusted');
    const { clusters } = this.deps;
    const cluster = clusters.named(String(definition.cluster)) ?? clusters.withHost(String(definition.cluster));
    if (!cluster) throw mistake('cluster', `you have no cluster "${String(definition.cluster)}"; Add Cluster adds one`);
    const task = readTask(definition);
    if (isMistake(task)) throw mistake(task.field, task.detail);
    return { cluster, task };
  }
}
