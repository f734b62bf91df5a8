import { thisComputer } from '../base/computer';
import { resolveChain } from '../ssh/config/chain';
import type { Hop } from '../ssh/config/hop';

export { listAliases } from '../ssh/config/aliases';
export { addHostEntry, checkHostEntry, hostEntry } from '../ssh/config/hostEntry';
export { readSshCommand, type SshCommand } from '../ssh/config/sshCommand';

/** The logins that lead to `alias`, first hop first. It connects to nothing. */
export function resolveHost(alias: string, signal: AbortSignal, configFile?: string): Promise<Hop[]> {
  return resolveChain(alias, thisComputer(), signal, configFile);
}
