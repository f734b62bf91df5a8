import { mkdir, mkdtemp, readFile, realpath, rename, rm, stat, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import type { Computer } from '../../base/computer';
import { sshConfig } from '../../base/libraries';
import { isProblem, messageOf, Problem } from '../../base/problem';
import { linesOf } from '../../base/text';
import { resolveChain } from './chain';
import { userConfig } from './files';
import type { SshCommand } from './sshCommand';

export function hostEntry(alias: string, { hostname, directives }: SshCommand): string {
  const lines = [['HostName', hostname], ...directives].map((directive) => `  ${directive.join(' ')}\n`);
  return `Host ${alias}\n${lines.join('')}`;
}

/** Rejects unless ssh takes the entry: one bad line in the config would stop it for every host. */
export async function checkHostEntry(
  alias: string,
  entry: string,
  computer: Computer,
  signal: AbortSignal,
): Promise<void> {
  const directory = await mkdtemp(join(tmpdir(), 'rp-'));
  const file = join(directory, 'entry');
  try {
    await writeFile(file, entry);
    await resolveChain(alias, computer, signal, file);
  } catch (error) {
    if (!isProblem(error, 'ssh-config-invalid')) throw error;
    // The user knows nothing of the temporary file that ssh's complaints name.
    const complaints = linesOf(error.facts.detail).filter((line) => !line.includes(': terminating, '));
    const detail = complaints.map((line) => line.replace(/^.*entry:? line \d+: /, '')).join('\n');
    throw new Problem('ssh-config-invalid', { place: alias, detail, isNewEntry: true });
  } finally {
    await rm(directory, { recursive: true });
  }
}

/** Adds `entry` to the user's ssh config, and changes no other byte of it. */
export async function addHostEntry(entry: string, computer: Computer): Promise<void> {
  const { path } = userConfig(computer);
  let draft: string | undefined;
  try {
    await mkdir(dirname(path), { recursive: true, mode: 0o700 });
    // This makes a missing file, and fails for one that is read-only.
    await writeFile(path, '', { flag: 'a', mode: 0o600 });
    // The config is often a link into a repository of dotfiles.
    const file = await realpath(path);
    const changed = withEntry(await readFile(file), entry);
    draft = `${file}.${process.pid}.tmp`;
    await writeFile(draft, changed, { mode: (await stat(file)).mode });
    await rename(draft, file);
  } catch (error) {
    if (draft !== undefined) await rm(draft, { force: true });
    throw new Problem('ssh-config-unchanged', { place: path, detail: messageOf(error) });
  }
}

/**
 * ssh takes the first value that it finds, so the entry goes before the first Host or Match block, which may be
 * `Host *`. ssh-config finds that place. The rest is copied, since writing it out again would alter commands.
 */
export function withEntry(config: Buffer, entry: string): Buffer {
  // One character for each byte, whatever the encoding.
  const text = config.toString('latin1');
  if (text.includes('\0')) throw new Error('it is saved as UTF-16, which ssh cannot read either');
  const start = text.startsWith('\xef\xbb\xbf') ? 3 : 0;
  const lines = sshConfig().parse(text.slice(start));

  const firstBlock = lines.findIndex((line) => 'config' in line);
  let index = firstBlock < 0 ? lines.length : firstBlock;
  // A comment that stands directly above that block is about it.
  while (firstBlock >= 0 && isAttachedComment(lines[index - 1])) index -= 1;
  const at = firstBlock < 0 ? text.length : start + offsetOfLine(text.slice(start), index);

  const newline = text.includes('\r\n') ? '\r\n' : '\n';
  const before = at === start || text[at - 1] === '\n' ? '' : '\n';
  const added = (before + entry + (at < text.length ? '\n' : '')).replaceAll('\n', newline);
  return Buffer.concat([config.subarray(0, at), Buffer.from(added), config.subarray(at)]);
}

function isAttachedComment(line: { after: string } | undefined): boolean {
  return line !== undefined && 'content' in line && /^\r?\n$/.test(line.after);
}

/** Where a line starts, counting only those that are not blank. */
const offsetOfLine = (text: string, number: number): number =>
  [...text.matchAll(/^.*[^ \t\r\n].*$/gm)][number]?.index ?? text.length;
