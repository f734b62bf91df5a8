import { EventEmitter, once } from 'node:events';
import { setTimeout as delay } from 'node:timers/promises';
import { abortable, TimeLimit } from '../base/abort';
import { Problem } from '../base/problem';
import { ChannelRefused, type Session } from './transport';

/** A server frees a session's place a moment after the session has ended. */
const RETRY_PAUSES_MS = [50, 300, 1500];
/** How long a borrower waits for some download, terminal or route to end. */
const BORROWER_PATIENCE_SECONDS = 60;

/** Makes sessions wait their turn on a server whose MaxSessions is reached. Until then, none waits. */
export class SessionQueue {
  hasBeenRefused = false;
  private readonly events = new EventEmitter().setMaxListeners(Infinity);
  private openSessions = 0;
  private closedSessions = 0;
  private openShells = 0;
  private waiting = 0;
  private lastInLine: Promise<unknown> = Promise.resolve();

  /** `makeRoom` retires the command shell, which ends once its scripts are done. */
  constructor(
    private readonly place: string,
    private readonly makeRoom: () => void,
  ) {}

  async open(attempt: () => Promise<Session>, signal: AbortSignal): Promise<Session> {
    const session = this.waiting === 0 ? await this.unlessRefused(attempt) : undefined;
    if (session) return session;

    this.waiting += 1;
    const turn = this.lastInLine.then(() => this.keepTrying(attempt, signal));
    this.lastInLine = turn.catch(() => undefined).finally(() => (this.waiting -= 1));
    return abortable(turn, signal, (late) => late.stream.destroy());
  }

  /**
   * A borrower would have had sessions to spare on a login of its own, so it waits for another session to end and does
   * not fail at once. The command shell serves all borrowers, so it is retired only if no other session is open.
   */
  async openForBorrower(attempt: () => Promise<Session>, signal: AbortSignal): Promise<Session> {
    const limit = new TimeLimit(BORROWER_PATIENCE_SECONDS, () => this.exhausted());
    let session = await this.unlessRefused(attempt);
    session ??= await limit.run(signal, async (limited) => {
      for (;;) {
        const closedBefore = this.closedSessions;
        const retried = await this.retry(attempt, limited);
        if (limited.aborted) retried?.stream.destroy();
        if (retried || this.openSessions === this.openShells) return retried;
        if (this.closedSessions === closedBefore) await once(this.events, 'closed', { signal: limited });
      }
    });
    return session ?? this.open(attempt, signal);
  }

  /** A command shell ends soon after `makeRoom`, so its session is worth waiting for. */
  noteShell({ stream }: Session): void {
    this.openShells += 1;
    stream.once('close', () => {
      this.openShells -= 1;
      this.events.emit('shellClosed');
    });
  }

  private async keepTrying(attempt: () => Promise<Session>, signal: AbortSignal): Promise<Session> {
    for (;;) {
      this.makeRoom();
      const hadShells = this.openShells > 0;
      const session = await this.retry(attempt, signal);
      if (session) return session;
      if (this.openShells > 0) await once(this.events, 'shellClosed', { signal });
      else if (!hadShells) throw this.exhausted();
    }
  }

  private async retry(attempt: () => Promise<Session>, signal: AbortSignal): Promise<Session | undefined> {
    for (const pause of RETRY_PAUSES_MS) {
      await delay(pause, undefined, { signal });
      const session = await this.unlessRefused(attempt);
      if (session) return session;
    }
    return undefined;
  }

  private async unlessRefused(attempt: () => Promise<Session>): Promise<Session | undefined> {
    try {
      const session = await attempt();
      this.openSessions += 1;
      session.stream.once('close', () => {
        this.openSessions -= 1;
        this.closedSessions += 1;
        this.events.emit('closed');
      });
      return session;
    } catch (error) {
      if (!(error instanceof ChannelRefused)) throw error;
      this.hasBeenRefused = true;
      return undefined;
    }
  }

  private exhausted(): Problem {
    return new Problem('sessions-exhausted', { place: this.place });
  }
}
