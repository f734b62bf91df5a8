import type { Duplex } from 'node:stream';
import { Client, type AuthenticationType, type NextAuthHandler, type ServerHostKeyAlgorithm } from 'ssh2';
import { abortable } from '../base/abort';
import { Problem } from '../base/problem';
import { Authenticator, type LoginContext } from './authentication';
import type { HostKeyCheck } from './hostKeys';

const HOST_KEY_ALGORITHMS: readonly ServerHostKeyAlgorithm[] = [
  'ssh-ed25519',
  'ecdsa-sha2-nistp256',
  'ecdsa-sha2-nistp384',
  'ecdsa-sha2-nistp521',
  'rsa-sha2-512',
  'rsa-sha2-256',
  'ssh-rsa',
];

/** Logs in over `stream`, which is destroyed if that fails. */
export async function handshake(stream: Duplex, hostKeys: HostKeyCheck, context: LoginContext): Promise<Client> {
  const { hop, place, signal } = context;
  const client = new Client();

  const ready = new Promise<void>((resolve, reject) => {
    const authenticator = new Authenticator(context, reject);
    client.on('ready', resolve);
    client.on('error', (error) => {
      // A key that cannot sign is not the end: ssh2 goes on to the next one.
      if (error.level === 'agent') return;
      if (error instanceof Problem) reject(error);
      else if (/too many authentication failures/i.test(error.message)) reject(authenticator.refusal);
      else reject(new Problem('handshake-failed', { place, words: error.message }));
    });
    client.on('close', () => {
      reject(new Problem('handshake-failed', { place, words: 'it closed the connection' }));
    });

    client.connect({
      sock: stream,
      username: hop.user,
      // ssh2's own limit would keep running while the user types.
      readyTimeout: 0,
      keepaliveInterval: 10_000,
      keepaliveCountMax: 3,
      algorithms: {
        serverHostKey: knownFirst(hostKeys.knownTypes),
        // No chacha20: without ssh2's native addon it hangs on nested hops.
        cipher: ['aes128-gcm@openssh.com', 'aes256-gcm@openssh.com', 'aes128-ctr', 'aes192-ctr', 'aes256-ctr'],
      },
      hostVerifier: verifierFor(hostKeys, reject),
      authHandler: (offered: AuthenticationType[] | null, _isPartial: boolean | null, next: NextAuthHandler) => {
        authenticator
          .nextAttempt(offered ?? [])
          .then(next)
          .catch(reject);
      },
    });
  });

  try {
    await abortable(ready, signal);
    return client;
  } catch (error) {
    stream.destroy();
    throw error;
  }
}

/** The callback form, on purpose: ssh2 takes a returned promise for a yes. */
function verifierFor(
  hostKeys: HostKeyCheck,
  fail: (error: unknown) => void,
): (key: Buffer, decide: (isTrusted: boolean) => void) => void {
  let trusted: Buffer | undefined;
  return (key, decide) => {
    // Each later key exchange on the connection must show the same key.
    if (trusted) {
      decide(trusted.equals(key));
      return;
    }
    hostKeys
      .verify(key)
      .then(() => {
        trusted = Buffer.from(key);
        decide(true);
      })
      .catch(fail);
  };
}

function knownFirst(knownTypes: readonly string[]): ServerHostKeyAlgorithm[] {
  const isKnown = (algorithm: string): boolean => knownTypes.includes(algorithm.replace(/^rsa-sha2-.*/, 'ssh-rsa'));
  return [...HOST_KEY_ALGORITHMS.filter(isKnown), ...HOST_KEY_ALGORITHMS.filter((name) => !isKnown(name))];
}
