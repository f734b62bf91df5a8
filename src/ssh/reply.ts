import type { Readable } from 'node:stream';
import { Problem } from '../base/problem';

/** Room for the list of some 150,000 nodes. */
const MAX_REPLY_MB = 128;

/** All that a command prints up to its `lastWords`, within a limit. One that is cut off gives what it had printed. */
export function readReply(stream: Readable, lastWords: string, place: string): Promise<string> {
  if (stream.destroyed) return Promise.resolve('');
  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = [];
    let [size, carried] = [0, ''];

    function finish(): void {
      stream.off('data', onData).off('close', finish);
      resolve(Buffer.concat(chunks).toString());
    }

    function onData(chunk: Buffer): void {
      chunks.push(chunk);
      size += chunk.length;
      const latest = carried + chunk.toString('latin1');
      carried = latest.slice(-lastWords.length);
      if (latest.includes(lastWords)) finish();
      else if (size > MAX_REPLY_MB * 1e6) {
        chunks.length = 0;
        reject(new Problem('reply-too-large', { place, megabytes: MAX_REPLY_MB }));
        stream.destroy();
      }
    }

    stream.on('data', onData).once('close', finish);
  });
}
