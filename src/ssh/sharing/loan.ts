import type { Socket } from 'node:net';
import { Lifetime, onAbort } from '../../base/abort';
import type { Logger } from '../../base/environment';
import type { Hop } from '../config/hop';
import type { HopReport } from '../connect';
import type { Connection } from '../connection';
import type { Keyring } from '../keys/keyring';
import { OpenStreams } from '../system/openStreams';
import { toFailure } from './failure';
import type { Holder } from './holder';
import { listKeys, signFor } from './lentKeys';
import { writeMessage } from './messages';
import { HEARTBEAT_MS, type Call, type Calls, type LinkState } from './protocol';
import { relay } from './relay';

/** A login, with what its borrowers need to know of it. */
export interface LentLogin {
  readonly connection: Connection;
  readonly hops: readonly Hop[];
  readonly reachedHops: readonly HopReport[];
  readonly hasPrompted: boolean;
  readonly keyring: Keyring;
  readonly log: Logger;
}

/** Longer than the pause between two steps of one piece of work, and shorter than that between two polls. */
const IDLE_MS = 2500;
/** A borrower that has been suspended for this many heartbeats is not waited for. */
const MOST_UNANSWERED_BEATS = 30;
/** For the last heartbeat to reach the borrower. */
const FAREWELL_MS = 1000;

/** The lender's side of one borrower's use of the login. Whatever the borrower has open ends with it. */
export class Loan {
  private readonly lifetime = new Lifetime();
  readonly ended = this.lifetime.signal;
  private readonly sockets = new OpenStreams();
  private openCalls = 0;
  private usedAt = performance.now();
  private unansweredBeats = 0;

  constructor(
    readonly borrower: Holder,
    private readonly heartbeats: Socket,
    private readonly login: LentLogin,
  ) {
    const timer = setInterval(() => this.beat(), HEARTBEAT_MS);
    const stopListening = onAbort(login.connection.closed, () => this.end());
    heartbeats.on('data', () => (this.unansweredBeats = 0)).resume();
    heartbeats.once('close', () => {
      clearInterval(timer);
      stopListening();
      this.sockets.destroyAll();
      this.lifetime.abort();
    });
  }

  /** A command needs the login until it ends. A window or a server never ends, so it does only while it is at work. */
  get isNeeded(): boolean {
    if (!this.heartbeats.writable || this.unansweredBeats > MOST_UNANSWERED_BEATS) return false;
    return this.borrower.kind === 'command' || this.openCalls > 0 || performance.now() - this.usedAt < IDLE_MS;
  }

  async serve(call: Call, socket: Socket): Promise<void> {
    const left = new AbortController();
    this.openCalls += 1;
    this.sockets.add(socket).once('close', () => {
      this.openCalls -= 1;
      this.usedAt = performance.now();
      left.abort();
    });
    try {
      await this.answer(call, socket, left.signal);
    } catch (error) {
      // The borrower learns of a drop from the end of the loan.
      if (!this.login.connection.closed.aborted) writeMessage(socket, { failure: toFailure(error) });
    }
  }

  end(): void {
    if (!this.heartbeats.writable) return;
    // The last heartbeat tells the borrower which hop has broken.
    this.beat();
    this.heartbeats.end();
    setTimeout(() => this.heartbeats.destroy(), FAREWELL_MS).unref();
  }

  private beat(): void {
    const { silentSeconds, isOverdue, brokenPlace } = this.login.connection;
    const state: LinkState = { silentSeconds, isOverdue, brokenPlace };
    this.unansweredBeats += 1;
    if (this.heartbeats.writable && this.heartbeats.writableLength === 0) writeMessage(this.heartbeats, state);
  }

  private async answer(call: Call, socket: Socket, signal: AbortSignal): Promise<void> {
    const { connection, keyring } = this.login;
    const reply = (value: Calls[keyof Calls]['reply']): void => void writeMessage(socket, { value });
    switch (call.kind) {
      case 'run':
        reply(await connection.run(call.script, { signal, hasPulse: call.hasPulse }));
        return;
      case 'session': {
        const session = await connection.lendSession(call.command, call.hasTerminal, signal);
        reply({ canResize: session.resize !== undefined });
        return relay(session, socket, connection.closed);
      }
      case 'dial': {
        const { target } = call;
        const stream = await ('socketPath' in target
          ? connection.dialSocket(target.socketPath, signal)
          : connection.dial(target.hostname, target.port, signal));
        reply(null);
        return relay({ stream }, socket, connection.closed);
      }
      case 'keys':
        reply(await listKeys(await keyring.keysFor(connection.position.hop, signal)));
        return;
      case 'sign':
        reply(await signFor(await keyring.keysFor(connection.position.hop, signal), call));
    }
  }
}
