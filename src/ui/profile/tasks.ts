import * as vscode from 'vscode';
import { Problem } from '../../base/problem';
import type { Cluster } from '../../clusters/cluster';
import { specSchema, type TaskSpec } from '../../workflows/results/spec';
import type { Services } from '../commands/target';
import { ProfileTerminal } from './profileTerminal';

export const TASK_TYPE = 'remoteProfiler';
const LAST_TASK = 'lastTask.v1';

export interface Profile {
  readonly cluster: Cluster;
  readonly spec: TaskSpec;
}

/** Runs the tasks of type remoteProfiler. Finding them connects to nothing. */
export class ProfileTasks implements vscode.TaskProvider, vscode.Disposable {
  private readonly registration = vscode.tasks.registerTaskProvider(TASK_TYPE, this);

  constructor(
    private readonly services: () => Services,
    private readonly workspaceState: vscode.Memento,
  ) {}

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
      void this.workspaceState.update(LAST_TASK, { name, definition });
      return Promise.resolve(new ProfileTerminal(this.services(), () => this.read(resolved, name)));
    });
    return new vscode.Task(definition, scope, name, 'Remote Profiler', execution, []);
  }

  /** The one that ran last, as tasks.json has it now. Before any has run, those that there are. */
  async candidatesToRepeat(): Promise<vscode.Task[]> {
    const last = this.workspaceState.get<{ name: string; definition: vscode.TaskDefinition }>(LAST_TASK);
    const tasks = await vscode.tasks.fetchTasks({ type: TASK_TYPE });
    if (!last) return tasks;
    return [tasks.find(({ name }) => name === last.name) ?? this.toTask(last.definition, last.name)];
  }

  dispose(): void {
    this.registration.dispose();
  }

  /** A task only names one of the user's own clusters. It cannot bring a host or set-up lines. */
  private read(definition: vscode.TaskDefinition, name: string): Profile {
    const mistake = (field: string, words: string): Problem =>
      new Problem('task-invalid', { place: name, field, words });
    if (!vscode.workspace.isTrusted) throw mistake('type', 'it runs commands, and this workspace is not trusted');
    const { all } = this.services().clusters;
    const cluster =
      all.find((each) => each.name === definition.cluster) ??
      all.find(({ config }) => config.host === definition.cluster);
    if (!cluster) throw mistake('cluster', `you have no cluster "${String(definition.cluster)}"; Add Cluster adds one`);
    const { data, error } = specSchema.safeParse(definition);
    if (data?.attach && data.tool !== 'ncu') throw mistake('attach', 'only ncu can be attached');
    if (data) return { cluster, spec: data };
    throw mistake(error.issues[0]?.path.join('.') ?? '', error.issues[0]?.message ?? '');
  }
}
