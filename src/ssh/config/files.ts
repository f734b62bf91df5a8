import { readFile } from 'node:fs/promises';
import { dirname, join, resolve, sep } from 'node:path';
import type { Computer } from '../../base/computer';
import { tinyglobby } from '../../base/libraries';
import { linesOf } from '../../base/text';

// The ssh-config package is not used for reading: it alters commands, and rejects whole files that ssh accepts.

export interface ConfigLine {
  /** In lower case. */
  readonly keyword: string;
  readonly words: readonly string[];
  /** All that follows the keyword, untouched. A ProxyCommand needs it in this form. */
  readonly rest: string;
}

export interface ConfigFile {
  readonly path: string;
  /** Where its relative Include paths start. */
  readonly base: string;
  /** How many Include lines lead to it. */
  readonly depth: number;
}

/** OpenSSH's own limit, which also ends an Include that includes itself. */
const MAX_INCLUDE_DEPTH = 16;

const WORD = /(?:\\["'\\ ]|"(?:\\["'\\]|[^"])*"?|'(?:\\["'\\]|[^'])*'?|\S)+/g;
const QUOTING = /\\(["'\\ ])|"((?:\\["'\\]|[^"])*)"?|'((?:\\["'\\]|[^'])*)'?/g;

/** Include is the one place where OpenSSH goes by $HOME. */
const includeHome = ({ platform, env, home }: Computer): string => (platform === 'win32' ? home : (env.HOME ?? home));

export function userConfig(computer: Computer, path = join(computer.home, '.ssh', 'config')): ConfigFile {
  return { path, base: join(includeHome(computer), '.ssh'), depth: 0 };
}

export function systemConfig({ platform, env }: Computer): ConfigFile {
  const path = platform === 'win32' ? join(env.ProgramData ?? '', 'ssh', 'ssh_config') : '/etc/ssh/ssh_config';
  return { path, base: dirname(path), depth: 0 };
}

/** The keyword and the rest of "Keyword value" or "Keyword=value". Both are undefined for any other text. */
export function splitDirective(text: string): [keyword: string | undefined, rest: string | undefined] {
  const [, keyword, rest] = /^(\w+)(?:\s*=\s*|\s+)(.+)$/.exec(text.trim()) ?? [];
  return [keyword, rest];
}

export async function readConfig({ path }: ConfigFile): Promise<ConfigLine[]> {
  return linesOf(await readText(path)).flatMap((line) => {
    const [keyword, rest] = splitDirective(line);
    return keyword && rest ? [{ keyword: keyword.toLowerCase(), words: splitWords(rest), rest }] : [];
  });
}

export async function includedFiles(line: ConfigLine, from: ConfigFile, computer: Computer): Promise<ConfigFile[]> {
  if (from.depth >= MAX_INCLUDE_DEPTH) return [];
  const { base } = from;
  const lists = line.words.map(async (word) => {
    const [start, path] = /^~[\\/]/.test(word) ? [includeHome(computer), `.${word.slice(1)}`] : [base, word];
    // The directories before the first wildcard stay out of the pattern, since a home can be "Jo (Work)".
    const [, plain = '', pattern] = /^([^*?[]*\/)?([^/]*[*?[].*)$/.exec(path.replaceAll(sep, '/')) ?? [];
    if (pattern === undefined) return [resolve(start, path)];
    return (await tinyglobby().glob(pattern, { cwd: resolve(start, plain), absolute: true })).sort();
  });
  return (await Promise.all(lists)).flat().map((path) => ({ path, base, depth: from.depth + 1 }));
}

/** The lines of `file` and of all that it includes, in order, whichever Host or Match they are under. */
export async function* linesThroughIncludes(
  file: ConfigFile,
  computer: Computer,
  visited = new Set<string>(),
): AsyncGenerator<ConfigLine> {
  if (visited.has(file.path)) return;
  visited.add(file.path);
  for (const line of await readConfig(file)) {
    if (line.keyword !== 'include') yield line;
    else
      for (const included of await includedFiles(line, file, computer))
        yield* linesThroughIncludes(included, computer, visited);
  }
}

function splitWords(text: string): string[] {
  const words = [...text.matchAll(WORD)].map(([word]) => word);
  const comment = words.findIndex((word) => word.startsWith('#'));
  return words.slice(0, comment < 0 ? undefined : comment).map(unquote);
}

function unquote(word: string): string {
  return word.replace(
    QUOTING,
    (_all, escaped?: string, double?: string, single?: string) =>
      escaped ?? (double ?? single ?? '').replace(/\\(["'\\])/g, '$1'),
  );
}

/** As for OpenSSH, a file that is missing or unreadable is as good as empty. */
export const readText = (path: string): Promise<string> => readFile(path, 'utf8').catch(() => '');
