import type { Readable } from 'node:stream';

const KEPT_CHARACTERS = 1 << 16;

/** Reads `stream` for as long as it lasts, and returns a way to see the last of what it has said. */
export function keepTail(stream: Readable): () => string {
  let tail = '';
  stream.setEncoding('utf8').on('data', (text: string) => (tail = (tail + text).slice(-KEPT_CHARACTERS)));
  return () => tail;
}
