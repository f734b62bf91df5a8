import { homedir, hostname as localHostname, userInfo } from 'node:os';
import { linesOf } from '../base/text';

/** One SSH login, as the user's ssh config describes it, with every token and `~` expanded. */
export interface Hop {
  readonly alias: string;
  readonly hostname: string;
  readonly port: number;
  readonly user: string;
  readonly proxyCommand?: string | undefined;
  readonly proxyJump?: string | undefined;
  readonly connectTimeoutSeconds: number;

  readonly identityFiles: readonly string[];
  readonly identitiesOnly: boolean;
  readonly agent: string | undefined;
  /** The authentication methods that the config allows, the preferred one first. */
  readonly methods: readonly string[];

  /** The name that this host has in known_hosts. */
  readonly hostKeyName: string;
  readonly userKnownHostsFiles: readonly string[];
  readonly globalKnownHostsFiles: readonly string[];
  readonly unknownHostKey: 'ask' | 'accept' | 'refuse';
  readonly hashKnownHosts: boolean;
}

const WINDOWS_AGENT = String.raw`\\.\pipe\openssh-ssh-agent`;
const DEFAULT_CONNECT_TIMEOUT_SECONDS = 30;
const METHOD_SWITCHES: Readonly<Record<string, string>> = {
  publickey: 'pubkeyauthentication',
  'keyboard-interactive': 'kbdinteractiveauthentication',
  password: 'passwordauthentication',
};

const isOff = (value: string | undefined): boolean => value === 'no' || value === 'false';

/** Reads what `ssh -G alias` printed. */
export function parseHop(alias: string, printed: string): Hop {
  const lines = linesOf(printed);
  const all = (keyword: string): string[] =>
    lines.filter((line) => line.startsWith(`${keyword} `)).map((line) => line.slice(keyword.length + 1));
  const one = (keyword: string): string | undefined => all(keyword)[0];

  const hostname = one('hostname') ?? alias;
  const port = Number(one('port') ?? 22);
  const user = one('user') ?? userInfo().username;
  const hostKeyAlias = one('hostkeyalias');
  const tokens = { h: hostname, p: String(port), r: user, n: alias, k: hostKeyAlias ?? alias };
  const path = (text: string): string => expandPath(text, tokens);
  const proxyCommand = one('proxycommand');
  const strictness = one('stricthostkeychecking');

  return {
    alias,
    hostname,
    port,
    user,
    proxyCommand: proxyCommand && expandTokens(proxyCommand, tokens),
    proxyJump: one('proxyjump') && expandTokens(one('proxyjump') ?? '', tokens),
    connectTimeoutSeconds: Number(one('connecttimeout')) || DEFAULT_CONNECT_TIMEOUT_SECONDS,
    identityFiles: all('identityfile').map(path),
    identitiesOnly: one('identitiesonly') === 'yes',
    agent: agentPath(one('identityagent'), path),
    methods: (one('preferredauthentications')?.split(',') ?? Object.keys(METHOD_SWITCHES)).filter(
      (method) => method in METHOD_SWITCHES && !isOff(one(METHOD_SWITCHES[method] ?? '')),
    ),
    hostKeyName: hostKeyAlias ?? (port === 22 ? hostname : `[${hostname}]:${port}`),
    userKnownHostsFiles: splitPaths(one('userknownhostsfile')).map(path),
    globalKnownHostsFiles: splitPaths(one('globalknownhostsfile')).map(path),
    unknownHostKey:
      strictness === 'ask' ? 'ask' : strictness === 'accept-new' || isOff(strictness) ? 'accept' : 'refuse',
    hashKnownHosts: one('hashknownhosts') === 'yes',
  };
}

/** `ssh -G` joins paths with spaces and quotes none, so a new one is known by how it starts. */
function splitPaths(list = 'none'): string[] {
  return list === 'none' ? [] : list.split(/ (?=[/~%$]|[A-Za-z]:[\\/]|__PROGRAMDATA__)/);
}

function expandTokens(text: string, tokens: Readonly<Record<string, string>>): string {
  return text.replace(/%(.)/g, (token, letter: string) => (letter === '%' ? '%' : (tokens[letter] ?? token)));
}

function expandPath(text: string, tokens: Readonly<Record<string, string>>): string {
  const local = { d: homedir(), u: userInfo().username, i: String(userInfo().uid), l: localHostname() };
  return expandTokens(text.replace(/^~(?=$|[\\/])/, '%d'), { ...tokens, ...local })
    .replace(/\$\{(\w+)\}/g, (reference, name: string) => process.env[name] ?? reference)
    .replace(/^__PROGRAMDATA__/, (marker) => process.env.ProgramData ?? marker);
}

function agentPath(setting: string | undefined, path: (text: string) => string): string | undefined {
  if (setting === 'none') return undefined;
  if (setting === undefined || setting === 'SSH_AUTH_SOCK') {
    return process.env.SSH_AUTH_SOCK ?? (process.platform === 'win32' ? WINDOWS_AGENT : undefined);
  }
  return /^\$\w+$/.test(setting) ? process.env[setting.slice(1)] : path(setting);
}
