import { readFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { join, resolve, sep } from 'node:path';
import SSHConfig from 'ssh-config';
import { glob } from 'tinyglobby';
import { linesOf } from '../base/text';

/** OpenSSH's own limit, which also ends an Include that includes itself. */
const MAX_INCLUDE_DEPTH = 16;

/** The hosts that the user's ssh config names outright, in order. It runs no command. */
export async function listAliases(home = homedir()): Promise<string[]> {
  const directory = join(home, '.ssh');
  const visited = new Set<string>();

  async function aliasesIn(file: string, depth: number): Promise<string[]> {
    if (visited.has(file) || depth > MAX_INCLUDE_DEPTH) return [];
    visited.add(file);

    const aliases: string[] = [];
    for (const line of linesOf(await readFile(file, 'utf8').catch(() => ''))) {
      aliases.push(...argumentsOf('host', line).filter((pattern) => !/[*?!]/.test(pattern)));
      for (const pattern of argumentsOf('include', line)) {
        const path = resolve(directory, pattern.replace(/^~(?=[\\/])/, home)).replaceAll(sep, '/');
        const files = /[*?[]/.test(path) ? await glob(path, { cwd: directory, absolute: true }) : [path];
        for (const included of files.sort()) aliases.push(...(await aliasesIn(included, depth + 1)));
      }
    }
    return aliases;
  }

  return [...new Set(await aliasesIn(join(directory, 'config'), 0))];
}

/** Lines are parsed one by one, because the parser rejects a whole file for one line that ssh accepts. */
function argumentsOf(keyword: string, line: string): string[] {
  try {
    const [parsed] = SSHConfig.parse(line.trim());
    if (!parsed || !('param' in parsed) || parsed.param.toLowerCase() !== keyword) return [];
    return typeof parsed.value === 'string' ? [parsed.value] : parsed.value.map(({ val }) => val);
  } catch {
    return [];
  }
}
