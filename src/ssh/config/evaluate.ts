import { existsSync } from 'node:fs';
import type { Computer } from '../../base/computer';
import { Problem } from '../../base/problem';
import { includedFiles, readConfig, systemConfig, userConfig, type ConfigFile, type ConfigLine } from './files';
import { matchesList } from './patterns';
import type { Destination, Settings } from './settings';

/** These add up. For every other keyword, the first value wins. */
const LISTS = ['identityfile', 'certificatefile'];

const DEFAULTS: Settings = new Map([
  ['identityfile', ['rsa', 'ecdsa', 'ecdsa_sk', 'ed25519', 'ed25519_sk'].map((type) => `~/.ssh/id_${type}`)],
  ['userknownhostsfile', ['~/.ssh/known_hosts ~/.ssh/known_hosts2']],
  ['globalknownhostsfile', ['/etc/ssh/ssh_known_hosts /etc/ssh/ssh_known_hosts2']],
]);

/** What `ssh -G` would print, for a computer that has no ssh. A rule that it cannot follow is a problem, not a guess. */
export async function evaluateConfig(destination: Destination, computer: Computer): Promise<Settings> {
  const { name, configFile } = destination;
  if (configFile !== undefined && !existsSync(configFile)) {
    throw new Problem('ssh-config-invalid', { place: name, detail: `there is no file ${configFile}`, configFile });
  }
  const files = [userConfig(computer, configFile), ...(configFile === undefined ? [systemConfig(computer)] : [])];
  return new Evaluation(destination, computer).run(files);
}

class Evaluation {
  private readonly settings = new Map<string, readonly string[]>();
  private wantsFinalPass = false;
  private isFinalPass = false;

  constructor(
    private readonly destination: Destination,
    private readonly computer: Computer,
  ) {
    const { user, port, proxyJump: proxyjump } = destination;
    for (const [keyword, value] of Object.entries({ user, port, proxyjump })) {
      if (value !== undefined) this.settings.set(keyword, [value]);
    }
  }

  async run(files: readonly ConfigFile[]): Promise<Settings> {
    for (const file of files) await this.read(file, true);
    if (/^(yes|true|always)$/i.test(this.get('canonicalizehostname') ?? ''))
      throw this.needsOpenSsh('CanonicalizeHostname');

    this.settings.set('hostname', [this.hostname]);
    this.isFinalPass = true;
    if (this.wantsFinalPass) for (const file of files) await this.read(file, true);
    return new Map([...DEFAULTS, ...this.settings]);
  }

  private async read(file: ConfigFile, mayMatch: boolean): Promise<void> {
    let isActive = mayMatch;
    for (const line of await readConfig(file)) {
      if (line.keyword === 'host') {
        isActive = mayMatch && matchesList(this.isFinalPass ? this.hostname : this.destination.name, line.words);
      } else if (line.keyword === 'match') {
        this.wantsFinalPass ||= line.words.some((word) => word.toLowerCase() === 'final');
        isActive = mayMatch && this.meetsAll(line.words);
      } else if (line.keyword === 'include') {
        for (const included of await includedFiles(line, file, this.computer)) await this.read(included, isActive);
      } else if (isActive) {
        this.set(line);
      }
    }
  }

  private set({ keyword, words, rest }: ConfigLine): void {
    const value = keyword === 'proxycommand' ? rest : words.join(' ');
    const earlier = this.settings.get(keyword);
    const isOverruled =
      (keyword === 'proxyjump' && this.settings.has('proxycommand')) ||
      (keyword === 'proxycommand' && (this.get('proxyjump') ?? 'none') !== 'none');
    if (LISTS.includes(keyword)) this.settings.set(keyword, [...new Set([...(earlier ?? []), value])]);
    else if (!earlier && !isOverruled) this.settings.set(keyword, [value]);
  }

  private meetsAll([first, ...rest]: readonly string[]): boolean {
    if (first === undefined) return true;
    const [, negation, word = '', attached] = /^(!?)([^=]*)(?:=(.*))?$/.exec(first) ?? [];
    const criterion = word.toLowerCase();
    const argument = attached ?? (['all', 'final', 'canonical'].includes(criterion) ? '' : rest.shift());
    return this.meets(criterion, argument ?? '') === !negation && this.meetsAll(rest);
  }

  private meets(criterion: string, list: string): boolean {
    switch (criterion) {
      case 'all':
        return true;
      case 'final':
      case 'canonical':
        return this.isFinalPass;
      case 'host':
        return matchesList(this.hostname, list.toLowerCase().split(','));
      case 'originalhost':
        return matchesList(this.destination.name.toLowerCase(), list.toLowerCase().split(','));
      case 'user':
        return matchesList(this.get('user') ?? this.computer.user, list.split(','));
      case 'localuser':
        return matchesList(this.computer.user, list.split(','));
      default:
        throw this.needsOpenSsh(`Match ${criterion}`);
    }
  }

  private get hostname(): string {
    const expand = (token: string): string => (token === '%h' ? this.destination.name : '%');
    return (this.get('hostname') ?? '%h').replace(/%[h%]/g, expand).toLowerCase();
  }

  private get(keyword: string): string | undefined {
    return this.settings.get(keyword)?.[0];
  }

  private needsOpenSsh(rule: string): Problem {
    return new Problem('ssh-missing', { place: this.destination.name, need: `"${rule}" in your ssh config` });
  }
}
