import { thisComputer } from '../../base/computer';
import { includedFiles, readConfig, userConfig, type ConfigFile } from './files';

/** The hosts that the user's ssh config names outright, in order. It runs no command. */
export async function listAliases(computer = thisComputer()): Promise<string[]> {
  const visited = new Set<string>();
  const aliases = new Set<string>();

  async function visit(file: ConfigFile): Promise<void> {
    if (visited.has(file.path)) return;
    visited.add(file.path);
    for (const line of await readConfig(file)) {
      if (line.keyword === 'include') {
        for (const included of await includedFiles(line, file, computer)) await visit(included);
      } else if (line.keyword === 'host') {
        for (const name of line.words) if (/^[^*?!]+$/.test(name)) aliases.add(name);
      }
    }
  }

  await visit(userConfig(computer));
  return [...aliases];
}
