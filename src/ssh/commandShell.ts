import { onAbort } from '../base/abort';
import type { CommandResult } from '../base/host';
import { Problem } from '../base/problem';
import { lastLines } from '../base/text';
import { readTaggedLine, type FramedScript } from './framing';
import type { Session } from './transport';

/** Room for the list of some 150,000 nodes. */
const MAX_REPLY_MB = 128;
const MAX_LINE_LENGTH = 8192;
const KEPT_BANNER_LENGTH = 4096;
/** It outlasts a push to a phone, which expires after a minute. With no limit, a start-up file that reads input would hang. */
const FIRST_REPLY_MS = 62_000;

interface Pending {
  readonly script: FramedScript;
  readonly chunks: Buffer[];
  size: number;
  readonly resolve: (result: CommandResult) => void;
  readonly reject: (error: Error) => void;
}

/**
 * One shell that runs any number of scripts at once. Each costs one round trip, where a new session would cost
 * three, the user's start-up files and, at some sites, an approval on their phone.
 */
export class CommandShell {
  private readonly pending = new Map<string, Pending>();
  private readonly firstReplyTimer = setTimeout(() => this.retire(), FIRST_REPLY_MS).unref();
  private hasAnswered = false;
  private partialLine = '';
  private banners = '';
  private bannerBytes = 0;

  constructor(
    private readonly session: Session,
    private readonly place: string,
  ) {
    session.stream.on('data', (data: Buffer) => this.receive(data)).once('close', () => void this.explainEnd());
  }

  /** Sites end processes that have been idle, so a shell may be gone at any time. */
  get isOpen(): boolean {
    return this.session.stream.writable;
  }

  /** A script that is given up runs to its end, and its reply is dropped. */
  async run(script: FramedScript, signal: AbortSignal): Promise<CommandResult> {
    let stopListening = (): void => undefined;
    try {
      return await new Promise((resolve, reject) => {
        signal.throwIfAborted();
        if (!this.isOpen) throw new Problem('connection-lost', { place: this.place });
        stopListening = onAbort(signal, () => reject(signal.reason as Error));
        this.pending.set(script.tag, { script, chunks: [], size: 0, resolve, reject });
        this.session.stream.write(script.input);
      });
    } finally {
      stopListening();
      this.pending.delete(script.tag);
      if (!this.isOpen) this.retire();
    }
  }

  /** Takes no more scripts, and ends when those that it has are done. */
  retire(): void {
    if (this.pending.size === 0) this.session.stream.destroy();
    else if (this.isOpen) this.session.stream.end();
  }

  private receive(data: Buffer): void {
    const lines = (this.partialLine + data.toString('latin1')).split('\n');
    this.partialLine = lines.pop()?.slice(-MAX_LINE_LENGTH) ?? '';
    for (const line of lines) {
      const piece = readTaggedLine(line.slice(-MAX_LINE_LENGTH));
      if (piece) this.collect(piece.tag, piece.data);
      else if (!this.hasAnswered) this.banners = `${this.banners}${line}\n`.slice(-KEPT_BANNER_LENGTH);
    }
    if (!this.hasAnswered && (this.bannerBytes += data.length) > MAX_REPLY_MB * 1e6) {
      for (const { reject } of this.pending.values()) reject(this.tooLarge());
      this.session.stream.destroy();
    }
  }

  private collect(tag: string, data: Buffer): void {
    this.hasAnswered = true;
    clearTimeout(this.firstReplyTimer);
    const pending = this.pending.get(tag);
    if (!pending) return;

    const { script, chunks } = pending;
    chunks.push(data);
    pending.size += data.length;
    if (pending.size > MAX_REPLY_MB * 1e6) {
      pending.reject(this.tooLarge());
      // Only the end of the session stops a script that prints without end.
      this.retire();
    } else if (Buffer.concat(chunks.slice(-2)).toString('latin1').endsWith(script.endMark)) {
      const result = script.unframe(Buffer.concat(chunks).toString());
      if (result) pending.resolve(result);
    }
  }

  private tooLarge(): Problem {
    return new Problem('reply-too-large', { place: this.place, megabytes: MAX_REPLY_MB });
  }

  /** A script may have run, so only its caller can tell whether to send it again. */
  private async explainEnd(): Promise<void> {
    const { place } = this;
    clearTimeout(this.firstReplyTimer);
    const banners = Buffer.from(this.banners + this.partialLine, 'latin1').toString();
    const problem = this.hasAnswered
      ? new Problem('connection-lost', { place })
      : new Problem('shell-unusable', { place, detail: lastLines((await this.session.stderr) || banners) });
    for (const { reject } of this.pending.values()) reject(problem);
  }
}
