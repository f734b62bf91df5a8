import type { Duplex } from 'node:stream';

/** The channels of a transport in which each is a process or socket of its own, and so has to be closed by itself. */
export class OpenStreams {
  private readonly streams = new Set<Duplex>();

  add<T extends Duplex>(stream: T): T {
    this.streams.add(stream.once('close', () => this.streams.delete(stream)));
    return stream;
  }

  destroyAll(): void {
    for (const stream of this.streams) stream.destroy();
  }
}
