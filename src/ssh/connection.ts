import type { Duplex } from 'node:stream';
import { Lifetime, onAbort, TimeLimit, withAnySignal } from '../base/abort';
import { UNIX_SOCKET } from '../base/catalogue/connection';
import type { CommandResult, Host, RunOptions, Terminal, TerminalSize } from '../base/host';
import { isProblem, messageOf, Problem } from '../base/problem';
import { SharedTask } from '../base/sharedTask';
import { quote } from '../base/shell';
import { lastLines } from '../base/text';
import { ANNOUNCEMENT, readAnnouncement } from './announcement';
import { CommandShell } from './commandShell';
import type { Hop } from './config/hop';
import { frame, inlineCommand, SHELL_COMMAND } from './framing';
import type { HopKeys } from './keys/keyring';
import { SessionQueue } from './sessionQueue';
import { ChannelRefused, type Session, type ChannelTarget, type Transport } from './transport';

/** Slurm's commands take up to a minute to give up on a stalled controller. */
const COMMAND_TIME_LIMIT_SECONDS = 90;

/** A link that has been silent for this long counts as broken. */
const SILENT_SECONDS = 8;
/** It is closed only after this long. By then any outer hop that is down counts as broken too, and gets the blame. */
const PATIENCE_SECONDS = 12;
/** By this time a keep-alive has been sent, and a sound link is about to answer. */
const OVERDUE_SECONDS = 3;

/** What a login needs from the hop before it. */
export interface JumpHost extends Pick<Host, 'dial'> {
  /** The outermost hop, up to this one, that is down or has gone silent. */
  readonly brokenPlace: string | undefined;
  /** Whether a hop up to this one has yet to answer its keep-alive. */
  readonly isOverdue: boolean;
  /** The keys to offer the next hop, if this one knows of more than `own`. */
  keysBeyond?(own: HopKeys, signal: AbortSignal): Promise<HopKeys>;
  close(): void;
}

export interface ChainHop {
  readonly hop: Hop;
  readonly place: string;
  /** How many logins lead here, this one included. */
  readonly depth: number;
  readonly previous: JumpHost | undefined;
}

/** A script whose standard input and output carry data, with what it announced. */
interface ScriptStream {
  readonly stream: Duplex;
  readonly announced: string;
}

/** One login, which lasts until it is closed or the link under it is. */
export class Connection implements Host, JumpHost {
  private readonly lifetime = new Lifetime();
  /** Aborts, with a problem, when the connection is over. */
  readonly closed = this.lifetime.signal;
  private readonly alias: string;
  private readonly sessions: SessionQueue;
  private readonly openingShell = new SharedTask<void>();
  private shell: CommandShell | undefined;

  constructor(
    readonly position: ChainHop,
    protected readonly transport: Transport,
    extraPatienceSeconds = (): number => 0,
  ) {
    this.alias = position.hop.alias;
    this.sessions = new SessionQueue(this.alias, () => this.shell?.retire());
    const watchdog = setInterval(() => {
      if (transport.silentSeconds >= PATIENCE_SECONDS + extraPatienceSeconds()) this.close();
    }, 1000);
    onAbort(this.closed, () => clearInterval(watchdog));
    onAbort(transport.ended, () => this.close());
  }

  get client(): Transport['client'] {
    return this.transport.client;
  }

  get silentSeconds(): number {
    return this.transport.silentSeconds;
  }

  /** Whether the server has ever refused a session. */
  get hasRunOutOfSessions(): boolean {
    return this.sessions.hasBeenRefused;
  }

  get brokenPlace(): string | undefined {
    if (this.closed.aborted) return (this.closed.reason as Problem).place;
    const { previous, place } = this.position;
    // One break silences the inner hops first, since an outer one may have had a later reply.
    const isToBlame = this.transport.silentSeconds >= SILENT_SECONDS && !previous?.isOverdue;
    return previous?.brokenPlace ?? (isToBlame ? place : undefined);
  }

  get isOverdue(): boolean {
    return this.transport.silentSeconds >= OVERDUE_SECONDS || (this.position.previous?.isOverdue ?? false);
  }

  run(script: string, options: RunOptions = {}): Promise<CommandResult> {
    return this.withinLimit(options.signal, async (limited) => {
      while (!this.shell?.isOpen) await this.openingShell.join(limited, (shared) => this.openShell(shared));
      return this.shell.run(frame(script, options), limited);
    });
  }

  /** Starts a script that prints an announcement and then carries data. `explain` gets its stderr if it does not. */
  openStream(script: string, explain: (stderr: string) => Problem, signal: AbortSignal): Promise<ScriptStream> {
    return this.withinLimit(signal, async (limited) => {
      const { stream, stderr } = await this.openSession(inlineCommand(script), false, limited);
      const announced = await readAnnouncement(stream, limited);
      if (announced !== undefined) return { stream, announced };
      const detail = await stderr;
      this.closed.throwIfAborted();
      throw explain(detail);
    });
  }

  openTerminal(script: string, size: TerminalSize, signal: AbortSignal): Promise<Terminal> {
    const stty = ({ rows, columns }: TerminalSize): string => `stty rows ${rows} cols ${columns}`;
    return this.withinLimit(signal, async (limited) => {
      const command = inlineCommand(`${stty(size)}; echo "${ANNOUNCEMENT}$(tty)"\n${script}`);
      const { stream, stderr, resize } = await this.openSession(command, true, limited);
      const device = await readAnnouncement(stream, limited);
      if (device === undefined)
        throw new Problem('shell-unusable', { place: this.alias, detail: lastLines(await stderr) });

      const resizeFromOutside = (next: TerminalSize): void =>
        void this.run(`${stty(next)} <${quote(device)}`).catch(() => undefined);
      return { stream, resize: resize ?? resizeFromOutside };
    });
  }

  /** A session for another process, which waits its turn behind this one's commands. */
  lendSession(command: string, hasTerminal: boolean, signal: AbortSignal): Promise<Session> {
    return this.withinLimit(signal, (limited) =>
      this.sessions.openForBorrower(() => this.transport.openSession(command, hasTerminal, limited), limited),
    );
  }

  /** When the far end cannot connect, this rejects with the server's words, for the caller to explain. */
  dial(hostname: string, port: number, signal: AbortSignal): Promise<Duplex> {
    return this.dialTarget({ hostname, port }, `${hostname}:${port}`, signal);
  }

  dialSocket(socketPath: string, signal: AbortSignal): Promise<Duplex> {
    return this.dialTarget({ socketPath }, UNIX_SOCKET, signal);
  }

  close(): void {
    if (this.closed.aborted) return;
    this.lifetime.abort(new Problem('connection-lost', { place: this.brokenPlace ?? this.position.place }));
    this.transport.close();
  }

  private async dialTarget(target: ChannelTarget, name: string, signal: AbortSignal): Promise<Duplex> {
    try {
      return await withAnySignal([signal, this.closed], (either) => this.transport.dial(target, either));
    } catch (error) {
      // For a socket, sshd gives the same words whatever its reason.
      if (!(error instanceof ChannelRefused && (error.isProhibited || 'socketPath' in target))) throw error;
      throw new Problem('forwarding-prohibited', { place: this.alias, target: name });
    }
  }

  private async openShell(signal: AbortSignal): Promise<void> {
    const session = await this.openSession(SHELL_COMMAND, false, signal);
    this.sessions.noteShell(session);
    this.shell = new CommandShell(session, this.alias);
  }

  private async openSession(command: string, hasTerminal: boolean, signal: AbortSignal): Promise<Session> {
    try {
      return await this.sessions.open(() => this.transport.openSession(command, hasTerminal, signal), signal);
    } catch (error) {
      signal.throwIfAborted();
      throw isProblem(error) ? error : new Problem('shell-unusable', { place: this.alias, detail: messageOf(error) });
    }
  }

  protected withinLimit<T>(signal: AbortSignal | undefined, work: (signal: AbortSignal) => Promise<T>): Promise<T> {
    const tooSlow = (seconds: number): Problem => new Problem('command-timed-out', { place: this.alias, seconds });
    return withAnySignal([signal, this.closed], (either) =>
      new TimeLimit(COMMAND_TIME_LIMIT_SECONDS, tooSlow).run(either, work),
    );
  }
}
