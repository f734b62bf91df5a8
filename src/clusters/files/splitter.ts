import type { Duplex } from 'node:stream';

/** Cuts one stream into pieces of known lengths. */
export class Splitter {
  private readonly chunks: AsyncIterator<Buffer, undefined>;
  private rest: Buffer | undefined;

  constructor(stream: Duplex) {
    this.chunks = stream[Symbol.asyncIterator]() as AsyncIterator<Buffer, undefined>;
  }

  /** It ends early if the stream does, so that what has come is still written. */
  async *take(length: number, onChunk?: (chunk: Buffer) => void): AsyncGenerator<Buffer> {
    for (let left = length; left > 0;) {
      const chunk = this.rest ?? (await this.chunks.next().catch(() => undefined))?.value;
      if (!chunk) return;
      const piece = chunk.subarray(0, left);
      this.rest = chunk.length > left ? chunk.subarray(left) : undefined;
      left -= piece.length;
      onChunk?.(piece);
      yield piece;
    }
  }
}
