import { Duplex } from 'node:stream';
import type { ClientChannel } from 'ssh2';
import { takeOverWindow } from './internals';
import { WINDOW_BYTES, type Traffic } from './traffic';

/**
 * An ssh2 channel with the manners of a socket. A bare channel never closes unless it is read to
 * its end, and does not report being destroyed: both leak connections on the far side.
 */
export class ChannelStream extends Duplex {
  private carriesLogin = false;

  constructor(
    private readonly channel: ClientChannel,
    private readonly traffic: Traffic,
  ) {
    super({ allowHalfOpen: false });
    const setWindow = takeOverWindow(channel);
    // What ssh2 has buffered counts too, or a slow reader would let that grow without limit.
    const renewWindow = (): void => setWindow(this.windowBytes - channel.readableLength);
    channel.on('data', (data: Buffer) => {
      if (this.destroyed) return;
      renewWindow();
      if (!this.push(data)) channel.pause();
    });
    channel.stderr.on('data', renewWindow);
    channel.on('end', () => this.push(null));
    channel.on('error', (error: Error) => this.destroy(error));
    // An error that comes between two owners must not end the process: 'close' follows it.
    this.on('error', () => undefined);
    // A write that is waiting for the far side would otherwise hold the stream open for ever.
    this.once('end', () => this.destroy());
  }

  /** Such a channel gets a wider window, so that no one channel inside it can fill it. */
  markAsCarryingLogin(): void {
    this.carriesLogin = true;
  }

  override _read(): void {
    this.channel.resume();
  }

  override _write(data: Buffer, _encoding: string, done: (error?: Error | null) => void): void {
    this.traffic.noteSending(this);
    this.channel.write(data, done);
  }

  /** Each write to the channel becomes a packet, so those that have piled up go as one. */
  override _writev(writes: { chunk: Buffer }[], done: (error?: Error | null) => void): void {
    this._write(Buffer.concat(writes.map(({ chunk }) => chunk)), 'buffer', done);
  }

  override _final(done: () => void): void {
    this.channel.end(done);
  }

  override _destroy(error: Error | null, done: (error: Error | null) => void): void {
    this.channel.resume();
    this.channel.close();
    done(error);
  }

  private get windowBytes(): number {
    return this.carriesLogin ? 4 * WINDOW_BYTES : this.traffic.windowOf(this);
  }
}
