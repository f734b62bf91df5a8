import { once } from 'node:events';
import { connect } from 'node:net';
import type { Duplex } from 'node:stream';
import type { Computer } from '../../base/computer';
import { messageOf } from '../../base/problem';
import { ChannelRefused, TERMINAL_TYPE, type Session, type ChannelTarget, type Transport } from '../transport';
import { ChildStream } from './child';
import { OpenStreams } from './openStreams';

/** This computer, reached with no SSH at all. */
export class LocalShell implements Transport {
  readonly client = 'a local shell';
  readonly silentSeconds = 0;
  private readonly lifetime = new AbortController();
  readonly ended = this.lifetime.signal;
  private readonly streams = new OpenStreams();

  constructor(private readonly computer: Computer) {}

  openSession(command: string, hasTerminal: boolean): Promise<Session> {
    // As after a login, commands start in the home directory.
    const line = `cd; ${command}`;
    const program = hasTerminal
      ? { file: 'script', args: ['-qc', line, '/dev/null'] }
      : { file: '/bin/sh', args: ['-c', line] };
    const stream = this.streams.add(new ChildStream(program, { env: { ...this.computer.env, TERM: TERMINAL_TYPE } }));
    return Promise.resolve({ stream, stderr: stream.stderr });
  }

  async dial(target: ChannelTarget, signal: AbortSignal): Promise<Duplex> {
    const address =
      'socketPath' in target
        ? { path: target.socketPath }
        : { host: target.hostname, port: target.port, noDelay: true };
    const socket = this.streams.add(connect(address).on('error', () => undefined));
    try {
      await once(socket, 'connect', { signal });
      return socket;
    } catch (error) {
      socket.destroy();
      signal.throwIfAborted();
      throw new ChannelRefused(messageOf(error));
    }
  }

  close(): void {
    this.lifetime.abort();
    this.streams.destroyAll();
  }
}
