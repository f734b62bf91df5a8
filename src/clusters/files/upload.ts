import { addAbortSignal, Readable } from 'node:stream';
import { buffer, text } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import { createGzip } from 'node:zlib';
import { sumOf } from '../../base/collections';
import { tarStream } from '../../base/libraries';
import type { Problem } from '../../base/problem';
import { ANNOUNCEMENT } from '../../ssh/announcement';
import type { LoginNode } from '../loginNode';

/** A file or link to send. */
export interface Upload {
  readonly path: string;
  readonly size: number;
  readonly mode: number;
  readonly linkTarget: string | undefined;
  /** Yields exactly `size` bytes, or throws. */
  read(): AsyncIterable<Buffer>;
}

/** Up to this, files go inside a script. More would keep other scripts waiting, since bash reads byte by byte. */
const MOST_INLINE_BYTES = 256 * 1024;
/** A header, and the most padding. */
const TAR_BYTES_PER_FILE = 1024;
const UNPACKED = 'remote-profiler-unpacked';

export const fitsInScript = (uploads: readonly Upload[]): boolean =>
  sumOf(uploads, ({ size }) => size + TAR_BYTES_PER_FILE) <= MOST_INLINE_BYTES;

/** A tar archive that has the uploads in a directory "files". */
function archiveOf(uploads: readonly Upload[], onBytes?: (count: number) => void): Readable {
  const pack = tarStream().pack();
  async function fill(): Promise<void> {
    for (const upload of uploads) {
      const { path, size, mode, linkTarget } = upload;
      const name = `files/${path}`;
      if (linkTarget !== undefined) {
        pack.entry({ name, type: 'symlink', linkname: linkTarget }, '');
        continue;
      }
      await pipeline(
        async function* () {
          for await (const chunk of upload.read()) {
            yield chunk;
            onBytes?.(chunk.length);
          }
        },
        pack.entry({ name, size, mode }) as unknown as NodeJS.WritableStream,
      );
    }
    pack.finalize();
  }
  fill().catch((error: unknown) => pack.destroy(error as Error));
  return Readable.from(pack, { objectMode: false });
}

/** The line of sync.sh's that stages a few files. */
export async function unpackLine(uploads: readonly Upload[]): Promise<string> {
  return `printf %s ${(await buffer(archiveOf(uploads))).toString('base64')} | base64 -d | unpack || exit`;
}

/** Stages any amount, on a stream of its own that has no time limit. `library` is sync.sh with its variables. */
export async function streamUploads(
  loginNode: LoginNode,
  library: string,
  uploads: readonly Upload[],
  onBytes: (count: number) => void,
  explain: (stderr: string) => Problem,
  signal: AbortSignal,
): Promise<void> {
  const script = `${loginNode.environment.publicPreamble}${library}
open_stage >/dev/null
if gzip --version >/dev/null 2>&1; then set -- -z; else set --; fi
echo "${ANNOUNCEMENT}$*"
unpack "$@" 2>&1 && echo ${UNPACKED}`;
  const { connection } = loginNode;
  const { stream, announced } = await connection.openStream(script, explain, signal);
  try {
    const reply = text(addAbortSignal(signal, stream)).catch(() => '');
    const archive = archiveOf(uploads, onBytes);
    const unreadable = new Promise<never>((_resolve, reject) => archive.once('error', reject));
    (announced === '-z' ? archive.pipe(createGzip({ level: 3 })) : archive).pipe(stream);

    const output = await Promise.race([reply, unreadable]).finally(() => archive.destroy());
    signal.throwIfAborted();
    connection.closed.throwIfAborted();
    if (!output.includes(UNPACKED)) throw explain(output);
  } finally {
    stream.destroy();
  }
}
