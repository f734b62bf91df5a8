import { createHash, createHmac, randomBytes } from 'node:crypto';
import { existsSync } from 'node:fs';
import { appendFile, mkdir, readFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import type { Prompter } from '../base/environment';
import { Problem } from '../base/problem';
import { commandLine } from '../base/shell';
import { linesOf } from '../base/text';
import type { Hop } from './hop';
import { runOpenSsh } from './openssh';

/** Decides whether a server is the one that it claims to be. */
export interface HostKeyCheck {
  /** Key types to ask the server for first, since only those can be compared. */
  readonly knownTypes: readonly string[];
  /** Rejects with a problem unless `key` is to be trusted. */
  verify(key: Buffer): Promise<void>;
}

interface KeyLine {
  readonly marker: string | undefined;
  readonly type: string;
  readonly base64: string;
}

function parseKeyLines(text: string): KeyLine[] {
  return linesOf(text).flatMap((line) => {
    const [, marker, type, base64] = /^(?!#)(@\S+)?(?:.*?\s)??(\S+)\s+(AAAA\S+)/.exec(line) ?? [];
    return type && base64 ? [{ marker, type, base64 }] : [];
  });
}

/** Trusts exactly the keys in `publicKeys`, which came over a connection that was itself verified. */
export function pinnedKeys(publicKeys: string, place: string): HostKeyCheck {
  const keys = parseKeyLines(publicKeys);
  return {
    knownTypes: keys.map(({ type }) => type),
    verify: (key) =>
      keys.some(({ base64 }) => base64 === key.toString('base64'))
        ? Promise.resolve()
        : Promise.reject(new Problem('node-key-mismatch', { place })),
  };
}

/** Follows the user's known_hosts files, as their ssh config says to. */
export async function knownHosts(
  hop: Hop,
  place: string,
  prompter: Prompter,
  signal: AbortSignal,
): Promise<HostKeyCheck> {
  const files = [...hop.userKnownHostsFiles, ...hop.globalKnownHostsFiles].filter(existsSync);
  const lookups = files.map(async (file) => {
    const { stdout } = await runOpenSsh('ssh-keygen', ['-F', hop.hostKeyName, '-f', file], place, signal);
    return parseKeyLines(stdout).map((line) => ({ ...line, file }));
  });
  const entries = (await Promise.all(lookups)).flat();
  const known = entries.filter(({ marker }) => marker === undefined);

  async function verify(key: Buffer): Promise<void> {
    const matches = entries.filter(({ base64 }) => base64 === key.toString('base64'));
    if (matches.some(({ marker }) => marker === '@revoked')) throw new Problem('host-key-revoked', { place });
    if (matches.some(({ marker }) => marker === undefined)) return;
    if (known[0]) {
      const removal = commandLine(['ssh-keygen', '-R', hop.hostKeyName, '-f', known[0].file]);
      throw new Problem('host-key-changed', { place, removal });
    }

    const text = `This host is not known yet. Its ${typeOf(key)} key has the fingerprint ${fingerprintOf(key)}.`;
    const isAccepted =
      hop.unknownHostKey === 'accept' ||
      (hop.unknownHostKey === 'ask' && (await prompter.confirm({ place, text, yes: 'Trust and Connect' }, signal)));
    if (!isAccepted) throw new Problem('host-key-untrusted', { place });
    // Like ssh, go on when the file is read-only: the only cost is being asked again.
    await remember(hop, key).catch(() => undefined);
  }

  return { knownTypes: known.map(({ type }) => type), verify };
}

const typeOf = (key: Buffer): string => key.toString('latin1', 4, 4 + key.readUInt32BE(0));

const fingerprintOf = (key: Buffer): string =>
  `SHA256:${createHash('sha256').update(key).digest('base64').replace(/=+$/, '')}`;

async function remember(hop: Hop, key: Buffer): Promise<void> {
  const [file] = hop.userKnownHostsFiles;
  if (file === undefined) return;

  const salt = randomBytes(20);
  const name = hop.hashKnownHosts
    ? `|1|${salt.toString('base64')}|${createHmac('sha1', salt).update(hop.hostKeyName).digest('base64')}`
    : hop.hostKeyName;
  const endsMidLine = /[^\n]$/.test(await readFile(file, 'utf8').catch(() => ''));
  await mkdir(dirname(file), { recursive: true, mode: 0o700 });
  await appendFile(file, `${endsMidLine ? '\n' : ''}${name} ${typeOf(key)} ${key.toString('base64')}\n`);
}
