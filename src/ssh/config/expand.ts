import type { Computer } from '../../base/computer';

type Tokens = Readonly<Record<string, string>>;

export function expandTokens(text: string, tokens: Tokens): string {
  return text.replace(/%(.)/g, (token, letter: string) => (letter === '%' ? '%' : (tokens[letter] ?? token)));
}

/** Expands `~`, tokens and variables in one pass, so that a % in a directory's name stays as it is. */
export function expandPath(path: string, hostTokens: Tokens, { home, user, uid, hostname, env }: Computer): string {
  const local = { d: home, u: user, i: String(uid), l: hostname, L: hostname.replace(/\..*/, '') };
  return path.replace(/^~(?=$|[\\/])|^__PROGRAMDATA__|%.|\$\{(\w+)\}/g, (part, variable?: string) => {
    if (part === '~') return home;
    if (part.startsWith('%')) return expandTokens(part, { ...hostTokens, ...local });
    return env[variable ?? 'ProgramData'] ?? part;
  });
}

/** `ssh -G` joins paths with spaces and quotes none, so a new one is known by how it starts. */
export function splitPaths(list: string | undefined): string[] {
  return list?.split(/ (?=[/~%$]|[A-Za-z]:[\\/]|__PROGRAMDATA__)/) ?? [];
}
