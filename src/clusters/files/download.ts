import { createHash } from 'node:crypto';
import { createReadStream, createWriteStream } from 'node:fs';
import { lstat, mkdir, rename, rm, rmdir, stat } from 'node:fs/promises';
import { dirname, join, resolve, sep } from 'node:path';
import { addAbortSignal } from 'node:stream';
import { text } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import { messageOf, Problem } from '../../base/problem';
import { lastLines } from '../../base/text';
import { ANNOUNCEMENT } from '../../ssh/announcement';
import { parseFileList, sendScript, sizesScript } from '../../supervisor/resultFiles';
import type { LoginNode } from '../loginNode';
import { Splitter } from './splitter';

interface Copy {
  readonly name: string;
  readonly size: number;
  readonly target: string;
  /** The target if that exists already, or else the file that will become it. */
  readonly file: string;
  /** How much of it is here. */
  readonly offset: number;
}

/** Copies a file or directory into `folder`, under its own name. It goes on from where an earlier try stopped, and replaces no file. */
export async function download(
  loginNode: LoginNode,
  path: string,
  folder: string,
  onProgress: (bytes: number, total: number) => void,
  signal: AbortSignal,
  { discardsOnAbort = false } = {},
): Promise<void> {
  const place = loginNode.name;
  const failure = (detail: string): Problem => new Problem('download-failed', { place, path, detail });
  const refusal = (detail: string, remedy: string): Problem =>
    new Problem('download-failed', { place }, { cause: failure(detail).message, remedy });
  const inTheWay = ({ target }: Copy): Problem =>
    refusal(`${target} exists, and is another file`, 'Move that file away, or download to another folder.');
  const sizes = parseFileList((await loginNode.run(sizesScript(path), signal)).stdout);
  if (!sizes) throw failure('its files could not be listed');
  const copies = await Promise.all([...sizes].map(([name, size]) => planCopy(folder, name, Number(size))));
  const stray = copies.find(({ target }) => !isBelow(folder, target));
  if (stray) throw failure(`${stray.name} lies outside it`);
  // Before anything is written, so that two results are not mixed.
  for (const copy of copies)
    if (copy.file === copy.target && (await sizeOf(copy.target)) !== copy.size) throw inTheWay(copy);

  // Not `run`, whose time limit a large result would pass.
  const explain = (stderr: string): Problem => failure(lastLines(stderr));
  const { stream } = await loginNode.connection.openStream(`echo ${ANNOUNCEMENT}\nexec /bin/sh`, explain, signal);
  try {
    // One stream for all: a VTune result has hundreds of files, and each would cost three round trips.
    addAbortSignal(signal, stream).write(`${sendScript(path, copies)}\nexit\n`);
    const total = copies.reduce((sum, { size }) => sum + size, 0);
    let done = copies.reduce((sum, { offset }) => sum + offset, 0);
    const reader = new Splitter(stream);
    const digests = new Map<Copy, string>();
    for (const copy of copies) {
      signal.throwIfAborted();
      digests.set(copy, await receive(copy, reader, (bytes) => onProgress((done += bytes), total)));
    }
    const expected = parseFileList(await text(reader.take(Infinity)));
    signal.throwIfAborted();
    if (done < total || !expected) throw failure('it was cut short');

    const damaged = copies.filter((copy) => digests.get(copy) !== expected.get(copy.name));
    const other = damaged.find(({ file, target }) => file === target);
    if (other) {
      await discard(copies, folder);
      throw inTheWay(other);
    }
    for (const copy of copies.filter(({ file, target }) => file !== target)) {
      if (await exists(copy.target)) throw inTheWay(copy);
      await (damaged.includes(copy) ? rm(copy.file) : rename(copy.file, copy.target));
    }
    const [first] = damaged;
    if (first) throw failure(`${first.name} does not match its checksum`);
  } catch (error) {
    if (signal.aborted && discardsOnAbort) await discard(copies, folder);
    const isOfThisDisk = error instanceof Error && 'syscall' in error;
    throw isOfThisDisk ? refusal(messageOf(error), 'Choose a folder that you can write to, and that has room.') : error;
  } finally {
    stream.destroy();
  }
}

const isBelow = (folder: string, path: string): boolean => path.startsWith(join(resolve(folder), sep));

const sizeOf = async (file: string): Promise<number | undefined> => (await stat(file).catch(() => undefined))?.size;

/** A link that leads nowhere counts too. */
const exists = async (file: string): Promise<boolean> => (await lstat(file).catch(() => undefined)) !== undefined;

/** Removes the unfinished files, and the directories that held nothing else. */
async function discard(copies: readonly Copy[], folder: string): Promise<void> {
  for (const { file } of copies.filter(({ file, target }) => file !== target)) {
    await rm(file, { force: true });
    for (let parent = dirname(file); parent !== resolve(folder); parent = dirname(parent))
      await rmdir(parent).catch(() => undefined);
  }
}

async function planCopy(folder: string, name: string, size: number): Promise<Copy> {
  const target = resolve(folder, name);
  if (await exists(target)) return { name, size, target, file: target, offset: size };
  const file = `${target}.part`;
  return { name, size, target, file, offset: Math.min(size, (await sizeOf(file)) ?? 0) };
}

/** Appends what the file lacks, and resolves with the checksum of all of it. */
async function receive(
  { file, target, size, offset }: Copy,
  reader: Splitter,
  onBytes: (count: number) => void,
): Promise<string> {
  const hash = createHash('sha256');
  if (offset > 0 || file === target) for await (const chunk of createReadStream(file)) hash.update(chunk as Buffer);
  if (file !== target) {
    await mkdir(dirname(file), { recursive: true });
    const chunks = reader.take(size - offset, (chunk) => {
      hash.update(chunk);
      onBytes(chunk.length);
    });
    await pipeline(chunks, createWriteStream(file, { flags: 'a', highWaterMark: 1 << 22 }));
  }
  return hash.digest('hex');
}
