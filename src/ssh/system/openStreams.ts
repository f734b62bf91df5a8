import type { Duplex } from 'node:stream';

/** Streams that are to be closed together. Each is a process or a socket, so nothing else would close it. */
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
