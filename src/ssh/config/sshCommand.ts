import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Computer } from '../../base/computer';
import { readOptions, splitPastedLine, type CommandOption } from '../../base/commandLine';
import { splitDirective } from './files';

type Directive = readonly [keyword: string, value: string];

/** What an ssh command says, in the words of a config file. */
export interface SshCommand {
  readonly hostname: string;
  /** Every directive except HostName. */
  readonly directives: readonly Directive[];
  /** Its options that are about one session, such as a forwarded port, and so are not in `directives`. */
  readonly leftOut: readonly string[];
}

const TAKES_NO_VALUE = /^-[1246AaCfGgKkMNnqsTtVvXxYy]$/;

const KEYWORDS: Readonly<Partial<Record<string, string>>> = {
  '-B': 'BindInterface',
  '-I': 'PKCS11Provider',
  '-J': 'ProxyJump',
  '-b': 'BindAddress',
  '-c': 'Ciphers',
  '-i': 'IdentityFile',
  '-l': 'User',
  '-m': 'MACs',
  '-p': 'Port',
};

const SWITCHES: Readonly<Partial<Record<string, readonly Directive[]>>> = {
  '-4': [['AddressFamily', 'inet']],
  '-6': [['AddressFamily', 'inet6']],
  '-A': [['ForwardAgent', 'yes']],
  '-C': [['Compression', 'yes']],
  '-K': [
    ['GSSAPIAuthentication', 'yes'],
    ['GSSAPIDelegateCredentials', 'yes'],
  ],
  '-X': [['ForwardX11', 'yes']],
  '-Y': [
    ['ForwardX11', 'yes'],
    ['ForwardX11Trusted', 'yes'],
  ],
};

/** Reads a line such as `ssh -J me@gateway -i key me@login`. Throws a reason if no Host entry can stand for it. */
export function readSshCommand(line: string, computer: Computer): SshCommand {
  const [program = '', ...args] = wordsOf(line, computer);
  if (!/(^|[\\/])ssh(\.exe)?$/.test(program)) throw new Error('Give a host name, or a command that starts with ssh.');

  // ssh also takes options after the destination.
  const before = readOptions(args, TAKES_NO_VALUE);
  const [destination, ...rest] = before.operands;
  const after = readOptions(rest, TAKES_NO_VALUE);
  if (destination === undefined) throw new Error('The command names no host.');
  if (after.operands.length > 0) {
    const advice = after.operands[0] === 'ssh' ? 'For a jump host, write "ssh -J GATEWAY LOGIN".' : 'Leave that out.';
    throw new Error(`The command runs "${after.operands.join(' ')}" on ${destination}. ${advice}`);
  }

  const { hostname, ...address } = readDestination(destination);
  const options = [...before.options, ...address.options, ...after.options];
  const directives = options.flatMap((option) => directivesOf(option, computer));
  const own = directives.filter(([keyword]) => !/^hostname$/i.test(keyword));
  return {
    hostname: directives.find((directive) => !own.includes(directive))?.[1] ?? hostname,
    directives: own,
    leftOut: options
      .filter((option) => directivesOf(option, computer).length === 0)
      .map(({ words }) => words.join(' ')),
  };
}

function wordsOf(line: string, { platform }: Computer): string[] {
  // Web pages and word processors curl quotes, and turn the dash of an option into a longer one.
  const plain = line
    .replace(/[‘’]/g, "'")
    .replace(/[“”]/g, '"')
    .replace(/\s/g, ' ')
    .replace(/ [–—−](?=\w)/g, ' -');
  const placeholder = /<[\w -]+>|\$\{?\w+\}?|\[user\w*\]/i.exec(plain)?.[0];
  if (placeholder) throw new Error(`Put your own value in place of ${placeholder}.`);
  // In a Windows shell a backslash is part of a path.
  return splitPastedLine(platform === 'win32' ? plain.replace(/\\(?=\S)/g, '/') : plain);
}

function readDestination(text: string): { hostname: string; options: CommandOption[] } {
  const pattern = text.startsWith('ssh://')
    ? /^ssh:\/\/(?:(.+)@)?\[?([\w.:-]+?)\]?(?::(\d+))?\/?$/
    : /^(?:(.+)@)?(\w[\w.-]*|[\da-f]*:[\da-f]*:[\da-f:.]*)$/i;
  const [, user, hostname, port] = pattern.exec(text) ?? [];
  if (hostname === undefined) throw new Error(`"${text}" is no host name. A port goes after -p.`);
  const option = (name: string, value: string | undefined): CommandOption[] =>
    value ? [{ name, value, words: [] }] : [];
  return { hostname, options: [...option('-l', user), ...option('-p', port)] };
}

function directivesOf({ name, value = '' }: CommandOption, computer: Computer): readonly Directive[] {
  if (name === '-F') throw new Error(`The command reads ${value}. Add "Include ${value}" to your ssh config instead.`);
  if (name === '-o') {
    const [keyword, text] = splitDirective(value);
    if (!keyword || !text || /^(host|match|include)$/i.test(keyword)) throw new Error(`"-o ${value}" sets no option.`);
    return [[keyword, text]];
  }
  const keyword = KEYWORDS[name];
  if (keyword === undefined) return SWITCHES[name] ?? [];
  const text = name === '-i' ? keyPath(value, computer).replaceAll('%', '%%') : value;
  return [[keyword, /[\s#'"\\]/.test(text) ? JSON.stringify(text) : text]];
}

/** A relative path would depend on where ssh is started, so the key is looked for where people keep one. */
function keyPath(path: string, { home }: Computer): string {
  if (/^(~|\/|[a-z]:)/i.test(path)) return path;
  const name = path.replace(/^\.\//, '');
  const folder = ['.ssh/', '', 'Downloads/'].find((each) => existsSync(join(home, each, name)));
  if (folder === undefined)
    throw new Error(`There is no key ${name} in ~/.ssh, ~ or ~/Downloads. Give its whole path.`);
  return `~/${folder}${name}`;
}
