import type { Readable } from 'node:stream';
import { Problem } from '../base/problem';

/** Room for the list of some 150,000 nodes. */
const MAX_REPLY_MB = 128;

/** All that a command prints, up to a limit. One that is cut off gives what it had printed. */
export function readReply(stream: Readable, place: string): Promise<string> {
  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = [];
    let size = 0;
    stream.on('data', (chunk: Buffer) => {
      chunks.push(chunk);
      size += chunk.length;
      if (size <= MAX_REPLY_MB * 1e6) return;
      chunks.length = 0;
      reject(new Problem('reply-too-large', { place, megabytes: MAX_REPLY_MB }));
      stream.destroy();
    });
    stream.once('close', () => resolve(Buffer.concat(chunks).toString()));
  });
}
