import { onAbort } from '../base/abort';
import type { CommandResult, RunOptions } from '../base/host';
import { Problem } from '../base/problem';
import { lastLines } from '../base/text';
import { frame } from './framing';
import { readReply } from './reply';
import type { Session } from './transport';

const MOST_KEPT = 2;

/** Runs scripts in shells that stay open. A new one costs three round trips and the user's start-up files; a kept one, one. */
export class CommandShells {
  private readonly idle: Session[] = [];
  private mayKeep = true;
  private hasWorked = false;

  constructor(
    private readonly place: string,
    private readonly open: (signal: AbortSignal) => Promise<Session>,
    private readonly closed: AbortSignal,
  ) {}

  async run(script: string, options: RunOptions, signal: AbortSignal): Promise<CommandResult> {
    const framed = frame(script, options);
    const kept = this.hasWorked ? this.takeIdle() : undefined;
    const shell = kept ?? (await this.open(signal));
    const stopListening = onAbort(signal, () => shell.stream.destroy());
    try {
      shell.stream.write(framed.input);
      // A start-up file that reads its input would otherwise wait for ever.
      if (!this.hasWorked) shell.stream.end();
      const output = await readReply(shell.stream, framed.lastWords, this.place);
      const result = framed.unframe(output);
      if (result) {
        this.hasWorked = true;
        this.keep(shell);
        return result;
      }

      signal.throwIfAborted();
      // The script may have run, so only the caller can tell whether to send it again.
      if (kept && output === '') throw new Problem('connection-lost', { place: this.place });
      shell.stream.end().resume();
      const words = lastLines((await shell.stderr) || output);
      this.closed.throwIfAborted();
      throw new Problem('shell-unusable', { place: this.place, words });
    } finally {
      stopListening();
    }
  }

  /** Takes a shell that has nothing to do, or ends it. */
  keep(shell: Session): void {
    const { stream } = shell;
    stream.resume();
    if (this.mayKeep && stream.writable && this.idle.length < MOST_KEPT) this.idle.push(shell);
    else stream.end();
  }

  /** For a server that has no sessions to spare. */
  keepNone(): void {
    this.mayKeep = false;
    for (const { stream } of this.idle.splice(0)) stream.end();
  }

  /** Sites end processes that have been idle, so a kept shell may be gone. */
  private takeIdle(): Session | undefined {
    const shell = this.idle.pop();
    return shell?.stream.writable === false ? this.takeIdle() : shell;
  }
}
