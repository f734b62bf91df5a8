import { spawn, spawnSync, type ChildProcessWithoutNullStreams } from 'node:child_process';
import { win32 } from 'node:path';
import { Duplex } from 'node:stream';
import type { Computer } from '../../base/computer';
import { keepTail } from '../transport';

const TASKKILL_MS = 5000;

export interface Program {
  readonly file: string;
  readonly args: readonly string[];
  /** On Windows, that `args` are parts of a command line, and are quoted already. */
  readonly isVerbatim?: boolean;
}

/** A program on this computer, as a stream of its standard input and output. Destroying the stream ends it. */
export class ChildStream extends Duplex {
  /** Resolves when the program has ended. */
  readonly stderr: Promise<string>;
  private readonly child: ChildProcessWithoutNullStreams;
  private readonly stderrSoFar: () => string;

  /** With `explainEnd`, the program's end is an error on the stream. */
  constructor(
    { file, args, isVerbatim }: Program,
    { env }: Pick<Computer, 'env'>,
    explainEnd?: (stderr: string) => Error,
  ) {
    super({ allowHalfOpen: false });
    // In a group of its own, so that Ctrl+C leaves the connection up for releasing the node.
    const detached = process.platform !== 'win32';
    const quoting = isVerbatim ? { windowsVerbatimArguments: true, argv0: `"${file}"` } : {};
    const child = spawn(file, args, { env, detached, windowsHide: true, ...quoting });
    this.child = child;
    this.stderrSoFar = keepTail(child.stderr);
    this.stderr = new Promise((resolve) => {
      child.on('error', (error) => resolve(error.message)).on('close', () => resolve(this.stderrSoFar()));
    });

    child.stdout.on('data', (data: Buffer) => this.push(data) || child.stdout.pause());
    child.stdin.on('error', () => undefined);
    this.on('error', () => undefined).once('end', () => this.destroy());
    void this.stderr.then((stderr) => (explainEnd ? this.destroy(explainEnd(stderr)) : this.push(null)));
  }

  /** Whether the program prints `text` there before it ends. */
  printsOnStderr(text: string): Promise<boolean> {
    return new Promise((resolve) => {
      this.child.stderr.on('data', () => this.stderrSoFar().includes(text) && resolve(true));
      void this.stderr.then(() => resolve(false));
    });
  }

  override _read(): void {
    this.child.stdout.resume();
  }

  override _write(data: Buffer, _encoding: string, done: () => void): void {
    // A broken pipe is left for the program's end to explain.
    this.child.stdin.write(data, () => done());
  }

  override _final(done: () => void): void {
    this.child.stdin.end();
    done();
  }

  override _destroy(error: Error | null, done: (error: Error | null) => void): void {
    const { child } = this;
    try {
      endWithDescendants(child);
    } catch {
      // It has ended by itself.
    }
    child.stdin.destroy();
    child.stdout.destroy();
    done(error);
  }
}

/** An ssh that outlived its parent would find nobody to answer it, and go on to try empty passwords. */
function endWithDescendants(child: ChildProcessWithoutNullStreams): void {
  const { pid, exitCode, signalCode } = child;
  if (pid === undefined || exitCode !== null || signalCode !== null) return;
  if (process.platform === 'win32') {
    // Windows has no process groups. This is waited for, so that ssh is gone before its question is closed.
    const taskkill = win32.join(process.env.SystemRoot ?? 'C:\\Windows', 'System32', 'taskkill.exe');
    spawnSync(taskkill, ['/f', '/t', '/pid', String(pid)], {
      stdio: 'ignore',
      windowsHide: true,
      timeout: TASKKILL_MS,
    });
    child.kill();
  } else {
    process.kill(-pid, 'SIGHUP');
  }
}
