import { setTimeout as delay } from 'node:timers/promises';
import * as vscode from 'vscode';
import type { Cluster } from '../../app/clusters/cluster';
import { describeJob } from '../../app/jobs/describe';
import { attach, exposureOf } from '../../app/profiling/attach';
import { CompilerOutput } from '../../app/profiling/compilerOutput';
import type { Progress } from '../../app/profiling/follow';
import { describeIgnored, type Task } from '../../app/profiling/task';
import type { TaskWatching } from '../../app/profiling/taskRunner';
import { problemOf } from '../../app/results/problems';
import { readSetting } from '../../app/settings';
import { describeCounts, describeProgress } from '../../app/sync/questions';
import type { SyncOutcome } from '../../app/sync/sync';
import { onAbort } from '../../base/abort';
import { isProblem, Problem, toProblem } from '../../base/problem';
import { sentence } from '../../base/words';
import type { Result } from '../../profile/result';
import { editorSettings } from '../kit/frontEnd';
import { confirm } from '../kit/notifications';
import { showProblem } from '../kit/problems';
import { runCommand } from '../kit/target';
import { completeStep } from '../kit/walkthrough';
import { saveEditorsIn } from '../kit/workspaceFiles';
import type { Uses } from '../services';
import type { BuildProblems } from './buildProblems';
import { syncQuestions } from './syncing';

/** What one run of a task is to do. */
export interface Profile {
  readonly cluster: Cluster;
  readonly task: Task;
  /** The result to compare with, if not the task's usual baseline. */
  readonly baseline?: Result | undefined;
}

/** The task that a terminal runs. */
interface TaskSource {
  read(): Profile;
  /** Takes the user to where they can correct one of its fields. */
  readonly edit: (field: string | undefined) => Promise<void>;
}

export type TerminalDeps = Uses<'documents' | 'log' | 'runner' | 'shown'>;

const CTRL_C = '\x03';
const CLEAR_LINE = '\r\x1b[K';

/** If a terminal fails in its first 500 ms, VS Code says that it has "failed to launch", which names the wrong cause. */
const LAUNCH_MS = 600;

/** A task's terminal. Ctrl+C stops the collection and keeps what it has; closing the terminal lets it run on. */
export class ProfileTerminal implements vscode.Pseudoterminal {
  private readonly written = new vscode.EventEmitter<string>();
  private readonly closed = new vscode.EventEmitter<number>();
  readonly onDidWrite = this.written.event;
  readonly onDidClose = this.closed.event;

  private readonly stopping = new AbortController();
  private readonly detaching = new AbortController();
  private readonly compilerOutput = new CompilerOutput();
  private readonly status: Promise<number>;
  /** What is written before the terminal has opened. */
  private backlog: string | undefined = '';
  private cluster: Cluster | undefined;
  private sync: SyncOutcome | undefined;
  /** If so, a failed build gets no notification, since the Problems panel says more. */
  private hasCompilerError = false;
  private showsProblems = false;

  constructor(
    private readonly deps: TerminalDeps,
    private readonly problems: BuildProblems,
    private readonly source: TaskSource,
  ) {
    // VS Code takes a while to open the terminal, which the run need not wait for.
    this.status = this.run().then(
      (isGood) => (isGood ? 0 : 1),
      (error: unknown) => {
        this.explain(error);
        return 1;
      },
    );
  }

  open(): void {
    this.written.fire(this.backlog ?? '');
    this.backlog = undefined;
    const launched = delay(LAUNCH_MS);
    void this.status.then(async (status) => {
      // This waits until now, or else the terminal could open over the Problems panel.
      if (this.showsProblems) await vscode.commands.executeCommand('workbench.panel.markers.view.focus');
      if (status !== 0) await launched;
      this.closed.fire(status);
    });
  }

  handleInput(text: string): void {
    if (!text.includes(CTRL_C) || this.stopping.signal.aborted) return;
    this.write('\nStopping…\n');
    this.stop();
  }

  close(): void {
    this.detaching.abort();
  }

  private async run(): Promise<boolean> {
    const profile = this.source.read();
    const { cluster, task } = profile;
    this.cluster = cluster;
    for (const warning of describeIgnored(task)) this.write(`Warning: ${warning}.\n`);
    if (typeof task.sync === 'string') await saveEditorsIn(vscode.Uri.file(task.sync));
    this.problems.clear();
    let isGood = false;
    try {
      isGood = await (task.attach ? this.attach(cluster, task) : this.collect(profile));
      return isGood;
    } finally {
      this.hasCompilerError = await this.problems.show(cluster.name, this.compilerOutput.messages, this.sync);
      this.showsProblems = this.hasCompilerError && !isGood;
    }
  }

  private explain(error: unknown): void {
    const { message, remedy } = toProblem(error, this.cluster?.name ?? 'this computer');
    this.write(`\n${message}\nTry: ${remedy}\n`);
    const isExplained = this.hasCompilerError && isProblem(error, 'build-failed');
    if (!this.detaching.signal.aborted && !isExplained)
      showProblem(error, this.deps.log, this.cluster, {
        retry: () => runCommand('profileAgain'),
        editTask: this.source.edit,
      });
  }

  private async collect({ cluster, task, baseline }: Profile): Promise<boolean> {
    const { runner, shown, log } = this.deps;
    this.write(
      `Profiling on ${cluster.name}. Ctrl+C stops it; if you close this terminal or the window, it runs on.\n`,
    );

    const { report, baseline: earlier } = shown.current?.place === cluster.name ? shown.current : {};
    const { result, comparison } = await runner.profile(cluster, task, this.watching(cluster), {
      vendored: readSetting(editorSettings, 'vendoredCode'),
      atHand: [report ?? [], earlier ?? []].flat(),
      baseline,
      onCompared: (compared) => shown.show(cluster.name, compared),
    });
    const problem = problemOf(result, comparison?.report.summary, cluster.name);
    if (problem) showProblem(problem, log, cluster, { editTask: this.source.edit });
    else completeStep('profile');
    return !problem;
  }

  private async attach(cluster: Cluster, task: Task): Promise<boolean> {
    const { title, text } = exposureOf(task);
    if (!(await confirm(`Let ${title} listen on a node of ${cluster.name}?`, text, 'Start'))) return false;
    this.write(`The program will wait at its first CUDA call. Ctrl+C, or closing this terminal, ends it.\n`);
    onAbort(this.detaching.signal, () => this.stop());

    const { spec, options } = await this.deps.runner.prepare(cluster, task, this.watching(cluster));
    const status = await attach(cluster, spec, {
      ...options,
      directories: readSetting(editorSettings, 'nsightDirectories'),
      onReady: (_process, { instructions }) => this.write(`\x1b[1m${instructions}\x1b[0m\n`),
    });
    this.write(
      status === undefined ? 'The program has been stopped.\n' : `The program has ended with status ${status}.\n`,
    );
    return !status;
  }

  private watching({ name }: Cluster): TaskWatching {
    const [stop, detach] = [this.stopping.signal, this.detaching.signal];
    const syncing = {
      ...syncQuestions(name, this.deps.documents, AbortSignal.any([stop, detach])),
      onProgress: (bytes: number, total: number) => this.write(`${CLEAR_LINE}${describeProgress(bytes, total)}`),
      onSynced: (outcome: SyncOutcome) => {
        this.sync = outcome;
        this.write(`${CLEAR_LINE}${[`${describeCounts(outcome.report)}.`, ...outcome.notes].join('\n')}\n`);
      },
    };
    return { progress: this.progress(), stop, detach, syncing };
  }

  private stop(): void {
    this.stopping.abort(new Problem('cancelled', { place: this.cluster?.name ?? '', step: 'waiting to start' }));
  }

  private progress(): Progress {
    let last = '';
    return {
      onOutput: (text) => {
        this.write(text);
        this.compilerOutput.write(text);
      },
      onStep: (state, facts) => {
        // The run announces its own steps.
        if (facts?.node !== undefined) return;
        const words = facts ? `Job ${facts.job} is ${describeJob({ state, ...facts })}` : `${sentence(state)}…`;
        if (words !== last) this.write(`${words}\n`);
        last = words;
      },
    };
  }

  private write(text: string): void {
    const lines = text.replace(/\r?\n/g, '\r\n');
    if (this.backlog === undefined) this.written.fire(lines);
    else this.backlog += lines;
  }
}
