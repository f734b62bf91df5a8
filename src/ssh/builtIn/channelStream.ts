import { Duplex } from 'node:stream';
import type { ClientChannel } from 'ssh2';
import { renewWindow } from './internals';
import type { Traffic } from './traffic';

/** More would be quicker on a long link, but a stalled reader holds it in memory. */
const WINDOW_BYTES = 4 << 20;
/** A reply waits behind all that other channels have on its way, so a download makes room while one is expected. */
const CONTENDED_WINDOW_BYTES = 3 << 19;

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
    channel.on('data', (data: Buffer) => {
      if (this.destroyed) return;
      // What ssh2 has buffered counts too, or a slow reader would let that grow without limit.
      renewWindow(channel, this.windowBytes - channel.readableLength);
      if (!this.push(data)) channel.pause();
    });
    channel.on('end', () => this.push(null));
    channel.on('error', (error: Error) => this.destroy(error));
    // An error that comes between two owners must not end the process: 'close' follows it.
    this.on('error', () => undefined);
    // A write that is waiting for the far side would otherwise hold the stream open for ever.
    this.once('end', () => this.destroy());
  }

  /** For a channel that carries a whole login, so that no one channel inside it can fill it. */
  widen(): void {
    this.carriesLogin = true;
  }

  override _read(): void {
    this.channel.resume();
  }

  override _write(data: Buffer, _encoding: string, done: (error?: Error | null) => void): void {
    this.traffic.noteSending(this);
    this.channel.write(data, done);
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
    if (this.carriesLogin) return 4 * WINDOW_BYTES;
    return this.traffic.hasRivalOf(this) ? CONTENDED_WINDOW_BYTES : WINDOW_BYTES;
  }
}
