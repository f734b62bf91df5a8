import { createHash } from 'node:crypto';
import { createReadStream, createWriteStream } from 'node:fs';
import { mkdir, rename, rm, stat } from 'node:fs/promises';
import { dirname, posix, resolve, sep } from 'node:path';
import { addAbortSignal } from 'node:stream';
import { text } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import { Problem } from '../../base/problem';
import { quote } from '../../base/shell';
import { lastLines } from '../../base/text';
import type { Cluster } from '../../clusters/cluster';
import { ANNOUNCEMENT } from '../../ssh/announcement';
import { manifestScript } from '../../supervisor/resultFiles';

interface RemoteFile {
  readonly name: string;
  readonly size: number;
  readonly sha256: string;
}

/** Copies a file or directory into `folder`, under its own name. It goes on from where an earlier try stopped, and replaces no file. */
export async function download(
  cluster: Cluster,
  path: string,
  folder: string,
  onProgress: (bytes: number, total: number) => void,
  signal: AbortSignal,
): Promise<void> {
  const failure = (words: string): Problem => new Problem('download-failed', { place: cluster.name, path, words });
  const files = await listFiles(cluster, path, failure, signal);
  const total = files.reduce((sum, { size }) => sum + size, 0);
  let done = 0;

  for (const { name, size, sha256 } of files) {
    const target = resolve(folder, name);
    if (!target.startsWith(resolve(folder) + sep)) throw failure(`${name} lies outside it`);
    if ((await sizeOf(target)) === undefined) {
      const part = `${target}.part`;
      await mkdir(dirname(target), { recursive: true });
      let received = (await sizeOf(part)) ?? 0;
      const script = `exec <${quote(posix.join(path, '..', name))}; echo ${ANNOUNCEMENT}; exec tail -c +${received + 1}`;
      const { stream } = await cluster.connection.carry(script, (stderr) => failure(lastLines(stderr)), signal);
      stream.on('data', (chunk: Buffer) => onProgress(done + (received += chunk.length), total));
      await pipeline(stream, createWriteStream(part, { flags: 'a' }), { signal });

      if (received < size) throw failure(`${name} was cut short`);
      if ((await checksumOf(part)) !== sha256) {
        await rm(part);
        throw failure(`${name} does not match its checksum`);
      }
      await rename(part, target);
    } else if ((await checksumOf(target)) !== sha256) {
      throw failure(`${target} exists, and is another file`);
    }
    onProgress((done += size), total);
  }
}

async function listFiles(
  cluster: Cluster,
  path: string,
  failure: (words: string) => Problem,
  signal: AbortSignal,
): Promise<RemoteFile[]> {
  // Not `run`, whose time limit the checksums of a large result would pass.
  const script = `echo ${ANNOUNCEMENT}\n${manifestScript(path)} && printf END`;
  const { stream } = await cluster.connection.carry(script, (stderr) => failure(lastLines(stderr)), signal);
  const records = (await text(addAbortSignal(signal, stream))).split('\0');
  if (records.pop() !== 'END') throw failure('its files could not be listed');
  return records.map((record) => {
    const [sha256 = '', size, ...name] = record.split(' ');
    return { sha256, size: Number(size), name: name.join(' ') };
  });
}

const sizeOf = (file: string): Promise<number | undefined> =>
  stat(file).then(
    ({ size }) => size,
    () => undefined,
  );

async function checksumOf(file: string): Promise<string> {
  const hash = createHash('sha256');
  await pipeline(createReadStream(file), hash);
  return hash.digest('hex');
}
