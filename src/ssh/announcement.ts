import type { Duplex } from 'node:stream';
import { abortable } from '../base/abort';

/** Starts the line with which a script says that its output is data from here on. Banners come before it. */
export const ANNOUNCEMENT = 'remote-profiler-ready:';

const LINE = new RegExp(`${ANNOUNCEMENT}(.*?)\r*\n`);

/** Reads past that line, and leaves `stream` paused. Resolves with the rest of the line, or undefined if none came. */
export async function readAnnouncement(stream: Duplex, signal: AbortSignal): Promise<string | undefined> {
  const reading = new Promise<string | undefined>((resolve) => {
    let received = Buffer.alloc(0);
    stream.once('close', () => resolve(undefined));
    stream.on('data', function onData(data: Buffer) {
      received = Buffer.concat([received, data]);
      const line = LINE.exec(received.toString('latin1'));
      if (!line) return;
      stream.off('data', onData).pause();
      stream.unshift(received.subarray(line.index + line[0].length));
      resolve(Buffer.from(line[1] ?? '', 'latin1').toString());
    });
  });
  try {
    return await abortable(reading, signal);
  } catch (error) {
    stream.destroy();
    throw error;
  }
}
