import * as vscode from 'vscode';
import { onAbort } from '../../base/abort';
import { Problem, toProblem } from '../../base/problem';
import { sentence } from '../../base/text';
import type { Cluster } from '../../clusters/cluster';
import { describeJob } from '../../clusters/describe';
import { attach, EXPOSURE, instructionsFor } from '../../workflows/nsight/attach';
import { collect } from '../../workflows/results/collection';
import type { TaskSpec } from '../../workflows/results/spec';
import type { Progress, WorkOptions } from '../../workflows/results/work';
import type { Services } from '../commands/target';
import { showProblem } from '../problems';
import { confirm } from '../prompter';
import { readNsightDirectories } from '../settings';
import type { Profile } from './tasks';

const CTRL_C = '\x03';

/** A task's terminal. Ctrl+C stops the collection and keeps what it has; closing the terminal lets it run on. */
export class ProfileTerminal implements vscode.Pseudoterminal {
  private readonly written = new vscode.EventEmitter<string>();
  private readonly closed = new vscode.EventEmitter<number>();
  readonly onDidWrite = this.written.event;
  readonly onDidClose = this.closed.event;

  private readonly stopping = new AbortController();
  private readonly detaching = new AbortController();
  private cluster: Cluster | undefined;

  constructor(
    private readonly services: Services,
    private readonly readProfile: () => Profile,
  ) {}

  open(): void {
    this.run().then(
      (isGood) => this.closed.fire(isGood ? 0 : 1),
      (error: unknown) => {
        const { message, remedy } = toProblem(error, this.cluster?.name ?? 'this computer');
        this.write(`\n${message}\nTry: ${remedy}\n`);
        if (!this.detaching.signal.aborted)
          showProblem(error, this.services.log, this.cluster, () =>
            vscode.commands.executeCommand('remoteProfiler.profileAgain'),
          );
        this.closed.fire(1);
      },
    );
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
    const { cluster, spec } = this.readProfile();
    this.cluster = cluster;
    return spec.attach ? this.attach(cluster, spec) : this.collect(cluster, spec);
  }

  private async collect(cluster: Cluster, spec: TaskSpec): Promise<boolean> {
    const { results, views } = this.services;
    const detach = this.detaching.signal;
    this.write(
      `Profiling on ${cluster.name}. Ctrl+C stops it; if you close this terminal or the window, it runs on.\n`,
    );

    const options = await this.workOptions(cluster, spec);
    const { progress, forget } = results.watchCollection(cluster, options.progress, detach);
    try {
      const result = await collect(cluster, spec, { ...options, progress });
      // The sidebar still has the job as collecting.
      cluster.poller.snapshot(cluster.connection.closed).catch(() => undefined);
      await forget();
      return await views.showNew(cluster, result, detach);
    } catch (error) {
      // One whose end has not been seen may still leave a result to tell of.
      if (!detach.aborted && cluster.isConnected) await forget();
      throw error;
    }
  }

  private async attach(cluster: Cluster, spec: TaskSpec): Promise<boolean> {
    if (!(await confirm(`Let Nsight Compute listen on a node of ${cluster.name}?`, EXPOSURE, 'Start'))) return false;
    this.write(`The program will wait at its first CUDA call. Ctrl+C, or closing this terminal, ends it.\n`);
    onAbort(this.detaching.signal, () => this.stop());

    const status = await attach(cluster, spec, {
      ...(await this.workOptions(cluster, spec)),
      directories: readNsightDirectories(),
      onReady: (ready) => this.write(`\x1b[1m${instructionsFor(ready)}\x1b[0m\n`),
    });
    this.write(
      status === undefined ? 'The program has been stopped.\n' : `The program has ended with status ${status}.\n`,
    );
    return !status;
  }

  private async workOptions(cluster: Cluster, { ownJob }: TaskSpec): Promise<WorkOptions> {
    const { guis, requests } = this.services;
    const [stop, detach] = [this.stopping.signal, this.detaching.signal];
    await cluster.connect(stop);
    await cluster.poller.snapshot(stop);
    const request = requests.usualFor(cluster);
    const placement = ownJob ? { request } : guis.usualPlacement(cluster, true);
    return { placement, request, ownJob, keepsJob: true, progress: this.progress(), stop, detach };
  }

  private stop(): void {
    this.stopping.abort(new Problem('cancelled', { place: this.cluster?.name ?? '', step: 'waiting to start' }));
  }

  private progress(): Progress {
    let last = '';
    return {
      onOutput: (text) => this.write(text),
      onStep: (state, facts) => {
        // The run announces its own steps.
        if (facts?.node !== undefined) return;
        const words = facts ? `Job ${facts.job} is ${describeJob({ state, ...facts })}` : `${sentence(state)}…`;
        if (words !== last) this.write(`${(last = words)}\n`);
      },
    };
  }

  private write(text: string): void {
    this.written.fire(text.replace(/\r?\n/g, '\r\n'));
  }
}
