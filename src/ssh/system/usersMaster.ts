import { once } from 'node:events';
import { connect, type Socket } from 'node:net';
import type { Duplex } from 'node:stream';
import { abortable } from '../../base/abort';
import type { Computer } from '../../base/computer';
import { ChannelRefused, TERMINAL_TYPE, type Session, type ChannelTarget, type Transport } from '../transport';
import { ChildStream } from './child';
import { OpenStreams } from './openStreams';

/** Without these, an ssh that the master turns away would log in by itself, and prompt. */
const ONLY_THE_MASTER = ['-F', '/dev/null', '-o', 'ProxyCommand=false', '-o', 'BatchMode=yes'];
/** What `ssh -v` says once the server has opened the channel. */
const OPENED = 'master session id';

/** A login that the user has open in a terminal. Each channel is an `ssh` process, which cannot harm it. */
export class UsersMaster implements Transport {
  readonly client = 'your ControlMaster';
  readonly silentSeconds = 0;
  private readonly lifetime = new AbortController();
  readonly ended = this.lifetime.signal;
  private readonly channels = new OpenStreams();

  /** `controlSocket` stays open. Its closing tells that the master has ended, and it keeps ControlPersist from running out. */
  private constructor(
    private readonly path: string,
    private readonly controlSocket: Socket,
    private readonly computer: Computer,
  ) {
    controlSocket.resume().once('close', () => this.lifetime.abort());
  }

  /** Undefined unless a master greets at `path`. */
  static async find(path: string, computer: Computer, signal: AbortSignal): Promise<UsersMaster | undefined> {
    const socket = connect({ path }).on('error', () => undefined);
    try {
      await once(socket, 'data', { signal });
      return new UsersMaster(path, socket, computer);
    } catch {
      socket.destroy();
      signal.throwIfAborted();
      return undefined;
    }
  }

  async openSession(command: string, hasTerminal: boolean, signal: AbortSignal): Promise<Session> {
    const stream = await this.open([hasTerminal ? '-tt' : '-T', '-e', 'none', 'master', command], signal);
    return { stream, stderr: stream.stderr.then((text) => text.replace(/^OpenSSH_.*\r?\n|debug1: .*\r?\n/g, '')) };
  }

  async dial(target: ChannelTarget, signal: AbortSignal): Promise<Duplex> {
    return this.open(
      ['-W', 'socketPath' in target ? target.socketPath : `[${target.hostname}]:${target.port}`, 'master'],
      signal,
    );
  }

  close(): void {
    this.controlSocket.destroy();
    this.channels.destroyAll();
  }

  private async open(args: readonly string[], signal: AbortSignal): Promise<ChildStream> {
    const program = { file: 'ssh', args: [...ONLY_THE_MASTER, '-v', '-S', this.path.replaceAll('%', '%%'), ...args] };
    const stream = new ChildStream(program, { env: { ...this.computer.env, TERM: TERMINAL_TYPE } });
    this.channels.add(stream);
    try {
      if (await abortable(stream.printsOnStderr(OPENED), signal)) return stream;
      throw new ChannelRefused("the reason is shown only in your ControlMaster's terminal");
    } catch (error) {
      stream.destroy();
      throw error;
    }
  }
}
