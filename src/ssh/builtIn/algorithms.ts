import type { Algorithms } from 'ssh2';
import type { AlgorithmKind, Hop } from '../config/hop';
import { NeedsOpenSsh } from '../login';

const NIST_CURVES = ['nistp256', 'nistp384', 'nistp521'];

/** What the built-in client offers, fastest first. A server that wants anything else gets OpenSSH. */
const OFFERED: Readonly<Record<AlgorithmKind, readonly string[]>> = {
  kex: [
    ...['curve25519-sha256', 'curve25519-sha256@libssh.org'],
    ...NIST_CURVES.map((curve) => `ecdh-sha2-${curve}`),
    ...['group-exchange-sha256', 'group16-sha512', 'group14-sha256'].map((group) => `diffie-hellman-${group}`),
  ],
  serverHostKey: [
    'ssh-ed25519',
    ...NIST_CURVES.map((curve) => `ecdsa-sha2-${curve}`),
    'rsa-sha2-512',
    'rsa-sha2-256',
    'ssh-rsa',
  ],
  // No chacha20: without ssh2's native addon it hangs on nested hops.
  cipher: ['aes128-gcm@openssh.com', 'aes256-gcm@openssh.com', 'aes128-ctr', 'aes192-ctr', 'aes256-ctr'],
  hmac: [
    'hmac-sha2-256-etm@openssh.com',
    'hmac-sha2-512-etm@openssh.com',
    'hmac-sha2-256',
    'hmac-sha2-512',
    'hmac-sha1',
  ],
};

/** Those that the hop's config allows too. The key types in `knownTypes` come first, as only they can be compared. */
export function algorithmsFor({ algorithms }: Hop, knownTypes: readonly string[]): Algorithms {
  function allowed(kind: AlgorithmKind): string[] {
    const names = OFFERED[kind].filter((name) => algorithms[kind]?.includes(name) ?? true);
    if (names.length === 0) throw new NeedsOpenSsh('the algorithms that your ssh config asks for');
    return names;
  }
  const rank = (name: string): number => (knownTypes.includes(name.replace(/^rsa-sha2-.*/, 'ssh-rsa')) ? 0 : 1);
  const serverHostKey = allowed('serverHostKey').sort((a, b) => rank(a) - rank(b));
  return { kex: allowed('kex'), serverHostKey, cipher: allowed('cipher'), hmac: allowed('hmac') } as Algorithms;
}
