import * as vscode from 'vscode';
import type { Cluster } from '../../app/clusters/cluster';
import type { ListedAllocation } from '../../app/jobs/listing';
import { openNodeTerminal } from '../../app/jobs/terminal';
import { onAbort } from '../../base/abort';
import type { Terminal, TerminalSize } from '../../base/host';
import { showProblem } from '../kit/problems';

/** Joins one of VS Code's terminals to a shell on a compute node. */
export class NodeTerminal implements vscode.Pseudoterminal {
  private readonly written = new vscode.EventEmitter<string>();
  private readonly closed = new vscode.EventEmitter<void>();
  readonly onDidWrite = this.written.event;
  readonly onDidClose = this.closed.event;

  private readonly lifetime = new AbortController();
  private size: TerminalSize = { columns: 80, rows: 24 };
  private remote: Terminal | undefined;
  private typedAhead = '';

  constructor(
    private readonly cluster: Cluster,
    private readonly allocation: ListedAllocation,
  ) {}

  open(size: TerminalSize | undefined): void {
    this.size = size ?? this.size;
    this.written.fire(`Waiting for a shell in job ${this.allocation.job}…\r\n`);
    this.connect().catch((error: unknown) => {
      if (!this.lifetime.signal.aborted) showProblem(error, this.cluster.log, this.cluster);
      this.closed.fire();
    });
  }

  handleInput(text: string): void {
    if (!this.remote) this.typedAhead += text;
    else if (this.remote.stream.destroyed) this.closed.fire();
    else this.remote.stream.write(text);
  }

  setDimensions(size: TerminalSize): void {
    this.size = size;
    if (this.remote?.stream.destroyed === false) this.remote.resize(size);
  }

  close(): void {
    this.lifetime.abort();
  }

  private async connect(): Promise<void> {
    const { size } = this;
    const remote = await openNodeTerminal(this.cluster, this.allocation, size, this.lifetime.signal);
    const { stream } = remote;
    this.remote = remote;
    if (this.size !== size) remote.resize(this.size);
    stream.write(this.typedAhead);
    stream.setEncoding('utf8').on('data', (text: string) => this.written.fire(text));
    // It stays open, since the last lines may say why: the job's end, or a step that was refused.
    stream
      .once('close', () => this.written.fire('\r\nThe shell has ended. Press any key to close this terminal.\r\n'))
      .resume();
    onAbort(this.lifetime.signal, () => stream.destroy());
  }
}
