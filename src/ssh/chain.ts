import { Problem } from '../base/problem';
import { lastLines } from '../base/text';
import { parseHop, type Hop } from './hop';
import { runOpenSsh } from './openssh';

/**
 * The logins that lead to `alias`, first hop first. OpenSSH itself reads the config, so Include,
 * Match and every other rule mean exactly what they mean in a terminal.
 */
export async function resolveChain(alias: string, signal: AbortSignal, configFile?: string): Promise<Hop[]> {
  const hops: Hop[] = [];
  const asked = new Set<string>();
  let jumps = [alias];

  for (let target = jumps.pop(); target !== undefined; target = jumps.pop()) {
    const { name, args } = parseDestination(target);
    // Within a ProxyJump list, only the first host keeps the jump hosts of its own entry.
    if (jumps.length > 0) args.push('-J', jumps.join(','));
    if (configFile !== undefined) args.push('-F', configFile);

    const question = [...args, name].join(' ');
    const loop = (): Problem =>
      new Problem('jump-loop', { place: alias, path: [...hops.map((hop) => hop.alias), name] });
    if (asked.has(question)) throw loop();
    asked.add(question);

    const { status, stdout, stderr } = await runOpenSsh('ssh', ['-G', '-T', ...args, '--', name], alias, signal);
    if (stderr.includes('jumphost loop')) throw loop();
    if (status !== 0) throw new Problem('ssh-config-invalid', { place: name, words: lastLines(stderr) });

    const hop = parseHop(name, stdout);
    hops.push(hop);
    jumps = hop.proxyJump?.split(',') ?? [];
  }
  return hops.reverse();
}

/** Splits [ssh://][user@]host[:port], where the host may be a bracketed IPv6 address. */
function parseDestination(text: string): { name: string; args: string[] } {
  const [, user, bracketed, plain, port] = /^(?:ssh:\/\/)?(?:(.+)@)?(?:\[(.+)\]|([^:]+))(?::(\d+))?$/.exec(text) ?? [];
  return {
    name: bracketed ?? plain ?? text,
    args: [...(user ? ['-l', user] : []), ...(port ? ['-p', port] : [])],
  };
}
