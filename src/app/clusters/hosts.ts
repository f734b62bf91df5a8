// The hosts of the user's ssh config. Nothing here connects.
import { thisComputer, type Computer } from '../../base/computer';
import { isMistake } from '../../base/option';
import { Problem } from '../../base/problem';
import { listAliases } from '../../ssh/config/aliases';
import { resolveChain } from '../../ssh/config/chain';
import type { Hop } from '../../ssh/config/hop';
import { addHostEntry, checkHostEntry, hostEntry } from '../../ssh/config/hostEntry';
import { readSshCommand } from '../../ssh/config/sshCommand';
import type { Cluster } from './cluster';
import { knownSite, parseClusterConfig } from './options';

/** A host that the ssh config has no entry for yet. */
export interface NewHost {
  readonly suggestedAlias: string;
  /** The options of the user's command that are not needed. */
  readonly leftOut: readonly string[];
  /** The text of its entry, once ssh has been seen to read that as it is meant. */
  entryFor(alias: string, signal: AbortSignal): Promise<string>;
}

export class SshHosts {
  private constructor(
    readonly aliases: readonly string[],
    private readonly computer: Computer,
  ) {}

  static async read(computer = thisComputer()): Promise<SshHosts> {
    return new SshHosts(await listAliases(computer), computer);
  }

  /** Throws unless the entry that a known site gives its users is there. */
  assertHasSite(alias: string): void {
    if (!this.aliases.includes(alias))
      throw new Problem('preset-not-configured', { place: knownSite(alias)?.name ?? alias, alias });
  }

  /** A host to use as it is, or an ssh command that needs an entry. Throws a reason if it is neither. */
  readTyped(text: string): string | NewHost {
    const { aliases, computer } = this;
    if (!isMistake(parseClusterConfig({ host: text }))) return text.trim();
    const command = readSshCommand(text, computer);
    const { hostname, directives, leftOut } = command;
    if (aliases.includes(hostname)) {
      if (directives.length === 0) return hostname;
      throw new Error(`Your ssh config has an entry for ${hostname} already. Add the options there.`);
    }
    return {
      suggestedAlias: hostname.replace(/^login\d*\.(?=.*\.)/, '').replace(/(?<=[a-z].*)\..*|:/gi, ''),
      leftOut,
      async entryFor(alias, signal) {
        const entry = hostEntry(alias, command);
        await checkHostEntry(alias, entry, computer, signal);
        return entry;
      },
    };
  }

  /** What is wrong with a name for a new entry. */
  mistakeIn(alias: string): string | undefined {
    if (this.aliases.includes(alias)) return 'Your ssh config has a host of that name already.';
    return /^\w[\w.-]*$/.test(alias) ? undefined : 'Use letters, digits, dots and dashes.';
  }

  add(entry: string): Promise<void> {
    return addHostEntry(entry, this.computer);
  }
}

/** The logins that lead to a cluster, first hop first. */
export async function hopsTo(
  { config, computer }: Cluster,
  signal: AbortSignal,
  configFile?: string,
): Promise<Pick<Hop, 'hostname' | 'port' | 'user' | 'proxyCommand'>[]> {
  const chain = await resolveChain(config.host, computer, signal, configFile);
  return chain.map(({ hostname, port, user, proxyCommand }) => ({ hostname, port, user, proxyCommand }));
}
