import { EventEmitter, once } from 'node:events';
import { setTimeout as delay } from 'node:timers/promises';
import { abortable } from '../base/abort';
import { Problem } from '../base/problem';
import { ChannelRefused, type Session } from './transport';

/** A server frees a session's place a moment after the session has ended. */
const RETRY_PAUSES_MS = [50, 300, 1500];

/** Makes sessions wait their turn on a server whose MaxSessions is reached. Until then, none waits. */
export class SessionQueue {
  private readonly events = new EventEmitter();
  private runningCommands = 0;
  private waiting = 0;
  private lastInLine: Promise<unknown> = Promise.resolve();

  /** `makeRoom` is to end the sessions that are only kept for later. */
  constructor(
    private readonly place: string,
    private readonly makeRoom: () => void,
  ) {}

  async open(attempt: () => Promise<Session>, signal: AbortSignal): Promise<Session> {
    const session = this.waiting === 0 ? await unlessRefused(attempt) : undefined;
    if (session) return session;

    this.waiting += 1;
    const turn = this.lastInLine.then(() => this.keepTrying(attempt, signal));
    this.lastInLine = turn.catch(() => undefined).finally(() => (this.waiting -= 1));
    return abortable(turn, signal, (late) => late.stream.destroy());
  }

  /** Notes a session that will end by itself, and so is worth waiting for. */
  expectEndOf({ stream }: Session): void {
    this.runningCommands += 1;
    stream.once('close', () => {
      this.runningCommands -= 1;
      this.events.emit('ended');
    });
  }

  private async keepTrying(attempt: () => Promise<Session>, signal: AbortSignal): Promise<Session> {
    for (;;) {
      this.makeRoom();
      const hadCommands = this.runningCommands > 0;
      for (const pause of RETRY_PAUSES_MS) {
        await delay(pause, undefined, { signal });
        const session = await unlessRefused(attempt);
        if (session) return session;
      }
      if (this.runningCommands > 0) await once(this.events, 'ended', { signal });
      else if (!hadCommands) throw new Problem('sessions-exhausted', { place: this.place });
    }
  }
}

async function unlessRefused(attempt: () => Promise<Session>): Promise<Session | undefined> {
  try {
    return await attempt();
  } catch (error) {
    if (error instanceof ChannelRefused) return undefined;
    throw error;
  }
}
