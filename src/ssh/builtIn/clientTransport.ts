import type { Duplex } from 'node:stream';
import type { Client, ClientCallback, ClientChannel } from 'ssh2';
import { abortable } from '../../base/abort';
import {
  ChannelRefused,
  keepTail,
  TERMINAL_TYPE,
  type Session,
  type ChannelTarget,
  type Transport,
} from '../transport';
import { ChannelStream } from './channelStream';
import { Traffic } from './traffic';

/** ssh2 would give up on replies that are merely stuck behind a download, so it only asks, and any data counts. */
export const KEEPALIVE = { keepaliveInterval: 3000, keepaliveCountMax: Infinity };
const ADMINISTRATIVELY_PROHIBITED = 1;

/** The channels of an ssh2 client that has logged in over `socket`. */
export class ClientTransport implements Transport {
  private readonly lifetime = new AbortController();
  readonly ended = this.lifetime.signal;
  /** Counted in ticks, so that the time that this computer sleeps is not held against the server. */
  silentSeconds = 0;
  private readonly traffic = new Traffic();

  constructor(
    readonly client: Transport['client'],
    private readonly ssh: Client,
    private readonly socket: Duplex,
  ) {
    if (socket instanceof ChannelStream) socket.markAsCarryingLogin();
    // When an inner hop dies, 'end' is all that ssh2 emits.
    const end = (): void => this.lifetime.abort();
    ssh.on('close', end).on('end', end).on('error', end);
    // OpenSSH keeps its keep-alives to itself, and ends when they go unanswered.
    if (client === 'OpenSSH') return;
    const clock = setInterval(() => (this.silentSeconds += 1), 1000);
    socket.on('data', () => (this.silentSeconds = 0)).once('close', () => clearInterval(clock));
  }

  async openSession(command: string, hasTerminal: boolean, signal: AbortSignal): Promise<Session> {
    const options = hasTerminal ? { pty: { term: TERMINAL_TYPE } } : {};
    const channel = await this.open(signal, (opened) => this.ssh.exec(command, options, opened));
    const tail = keepTail(channel.stderr);
    return {
      stream: new ChannelStream(channel, this.traffic),
      stderr: new Promise((resolve) => channel.stderr.once('end', () => resolve(tail()))),
      resize: ({ rows, columns }) => channel.setWindow(rows, columns, 0, 0),
    };
  }

  async dial(target: ChannelTarget, signal: AbortSignal): Promise<Duplex> {
    const channel = await this.open(signal, (opened) =>
      'socketPath' in target
        ? this.ssh.openssh_forwardOutStreamLocal(target.socketPath, opened)
        : this.ssh.forwardOut('127.0.0.1', 0, target.hostname, target.port, opened),
    );
    return new ChannelStream(channel, this.traffic);
  }

  close(): void {
    this.ssh.end();
    this.socket.destroy();
  }

  private open(signal: AbortSignal, request: (opened: ClientCallback) => void): Promise<ClientChannel> {
    const askedAt = performance.now();
    const opening = new Promise<ClientChannel>((resolve, reject) => {
      request((error: (Error & { reason?: unknown }) | undefined, channel) => {
        this.traffic.noteAnswer(performance.now() - askedAt);
        if (!error) resolve(channel);
        else if (typeof error.reason !== 'number') reject(error);
        else
          reject(new ChannelRefused(error.message.replace(/^.*?: /, ''), error.reason === ADMINISTRATIVELY_PROHIBITED));
      });
    });
    return abortable(opening, signal, (late) => late.resume().close());
  }
}
