import { createHmac, randomBytes } from 'node:crypto';
import { appendFile, mkdir } from 'node:fs/promises';
import { dirname } from 'node:path';
import { linesOf } from '../../base/text';
import { readText } from '../config/files';
import { matchesList } from '../config/patterns';
import { parsePublicKeys, publicKeyLine } from './identity';

// Read here and not by `ssh-keygen -F`, which a computer without OpenSSH lacks.

export interface KnownKey {
  readonly file: string;
  /** "@revoked" or "@cert-authority". */
  readonly marker: string | undefined;
  readonly key: Buffer;
}

export async function lookUpHost(name: string, files: readonly string[]): Promise<KnownKey[]> {
  const lists = files.map(async (file) =>
    linesOf(await readText(file)).flatMap((line) => {
      const [, marker, hosts, rest = ''] = /^\s*(?:(@\S+)\s+)?([^\s#]\S*)(.*)/.exec(line) ?? [];
      const [key] = hosts !== undefined && isListed(name.toLowerCase(), hosts) ? parsePublicKeys(rest) : [];
      return key ? [{ file, marker, key }] : [];
    }),
  );
  return (await Promise.all(lists)).flat();
}

export async function addHost(name: string, key: Buffer, file: string, isHashed: boolean): Promise<void> {
  const endsMidLine = /[^\n]$/.test(await readText(file));
  const hosts = isHashed ? hashed(name, randomBytes(20).toString('base64')) : name;
  await mkdir(dirname(file), { recursive: true, mode: 0o700 });
  await appendFile(file, `${endsMidLine ? '\n' : ''}${hosts} ${publicKeyLine(key)}\n`);
}

function isListed(name: string, hosts: string): boolean {
  const salt = /^\|1\|([^|]+)\|/.exec(hosts)?.[1];
  return salt === undefined ? matchesList(name, hosts.toLowerCase().split(',')) : hosts === hashed(name, salt);
}

function hashed(name: string, salt: string): string {
  return `|1|${salt}|${createHmac('sha1', Buffer.from(salt, 'base64')).update(name).digest('base64')}`;
}
