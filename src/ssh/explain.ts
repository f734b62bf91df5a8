import { Problem } from '../base/problem';
import { commandLine } from '../base/shell';
import { lastLines, linesOf } from '../base/text';
import type { Login } from './login';

type Address = Pick<Login['hop'], 'hostname' | 'port'>;
export type Attempt = Pick<Login, 'hop' | 'place' | 'pinnedKeys'>;

/** The problem for a TCP connection that failed with these words, from Node or from a server. */
export function explainUnreachable(
  place: string,
  { hostname, port }: Address,
  detail: string,
  isNode: boolean,
): Problem {
  if (/ENOTFOUND|EAI_AGAIN|not known|name resolution|No address|No such host/i.test(detail)) {
    return new Problem('host-unknown', { place, hostname, isNode });
  }
  if (/ECONNREFUSED|Connection refused/.test(detail)) return new Problem('connection-refused', { place, port, isNode });
  const code = /ETIMEDOUT|timed out/.test(detail) ? 'connection-timed-out' : 'host-unreachable';
  return new Problem(code, { place, detail, isNode });
}

/** The problem for a node that has not yet learnt of the user's job, if `detail` says so. */
export function explainDenial(place: string, detail: string): Problem | undefined {
  const line = linesOf(detail).find((each) => /no active jobs/i.test(each));
  return line === undefined ? undefined : new Problem('node-denied', { place, detail: lastLines(line) });
}

/** The problem that an ssh's last words name, if any. It may be speaking of a gateway on the way to the hop. */
export function explainSsh(output: string, { hop, place, pinnedKeys }: Attempt): Problem | undefined {
  const stderr = lastLines(output, 40);
  const isNode = pinnedKeys !== undefined;
  const placeOfHost = (host: string): string =>
    [hop.hostname, ...hop.hostKeyNames].includes(host) ? place : `${host}, on the way to ${place},`;

  const [, unknown] = /Could not resolve hostname (\S+):/.exec(stderr) ?? [];
  if (unknown) return new Problem('host-unknown', { place: placeOfHost(unknown), hostname: unknown, isNode });

  const [, hostname, port, detail] = /connect to host (\S+) port (\d+): ([^\r\n]+)/.exec(stderr) ?? [];
  if (hostname && detail)
    return explainUnreachable(placeOfHost(hostname), { hostname, port: Number(port) }, detail, isNode);

  const [, forwarding] = /channel \d+: open failed: ([^\r\n]+)/.exec(stderr) ?? [];
  if (forwarding?.includes('prohibited')) {
    return new Problem('forwarding-prohibited', {
      place: `The hop before ${place}`,
      target: `${hop.hostname}:${hop.port}`,
    });
  }
  if (forwarding) return explainUnreachable(place, hop, forwarding, isNode);

  const [, changed] = /Host key for (\S+) has changed/i.exec(stderr) ?? [];
  if (changed && isNode) return new Problem('node-key-mismatch', { place });
  if (changed) {
    const [, file] = /^Offending \S+ key in (.+):\d+$/m.exec(stderr) ?? [];
    const removal = commandLine(['ssh-keygen', '-R', changed, ...(file === undefined ? [] : ['-f', file])]);
    return new Problem('host-key-changed', { place: placeOfHost(changed), removal });
  }
  const [, revoked] = /host key for (\S+) is marked as revoked/.exec(stderr) ?? [];
  if (revoked) return new Problem('host-key-revoked', { place: placeOfHost(revoked) });

  // These two messages do not name the host.
  const likelyPlace = hop.proxyCommand ? placeOfHost('the gateway') : place;
  if (stderr.includes('Host key verification failed')) {
    // With pinned keys, the strictness is ours and not the user's.
    const isStrict = !hop.proxyCommand && !pinnedKeys && stderr.includes('you have requested strict checking');
    const strictAlias = isStrict ? hop.alias : undefined;
    return new Problem('host-key-untrusted', { place: likelyPlace, strictAlias, isNode: pinnedKeys?.length === 0 });
  }
  if (/too many authentication failures/i.test(stderr))
    return new Problem('too-many-keys', { place: likelyPlace, tried: [] });

  const [, user, refuser, methods = ''] = /^(\S+)@(\S+): Permission denied \((.*)\)/m.exec(stderr) ?? [];
  if (user && refuser) {
    return isKerberosOnly(methods.split(','))
      ? new Problem('kerberos-needed', { place: placeOfHost(refuser) })
      : new Problem('auth-refused', { place: placeOfHost(refuser), user, tried: [] });
  }
  return explainDenial(place, stderr);
}

export const isKerberos = (method: string): boolean => method.startsWith('gssapi');
export const isKerberosOnly = (methods: readonly string[]): boolean => methods.length > 0 && methods.every(isKerberos);
