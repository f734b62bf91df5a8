import { thisComputer } from '../../base/computer';
import { linesThroughIncludes, userConfig } from './files';

/** The hosts that the user's ssh config names outright, in order. It runs no command. */
export async function listAliases(computer = thisComputer()): Promise<string[]> {
  const aliases = new Set<string>();
  for await (const { keyword, words } of linesThroughIncludes(userConfig(computer), computer)) {
    if (keyword === 'host') for (const name of words) if (/^[^*?!]+$/.test(name)) aliases.add(name);
  }
  return [...aliases];
}
