import type { Duplex } from 'node:stream';
import type { AuthenticationType, Client, NextAuthHandler } from 'ssh2';
import { abortable } from '../../base/abort';
import type { Dial } from '../../base/host';
import { ssh2 } from '../../base/libraries';
import { Problem } from '../../base/problem';
import { explainDenial } from '../explain';
import type { HostKeyCheck } from '../keys/hostKeys';
import { NeedsOpenSsh, type Login } from '../login';
import type { Transport } from '../transport';
import { algorithmsFor } from './algorithms';
import { Authenticator, type Credentials } from './authentication';
import { ClientTransport, KEEPALIVE } from './clientTransport';
import { KeyOffers } from './internals';

export interface Handshake {
  readonly dial: Dial;
  readonly hostKeys: HostKeyCheck;
  readonly credentials: Credentials;
  /** The server is there, and is who it should be. */
  readonly onVerified: () => void;
}

/** Logs in with ssh2. */
export async function logInBuiltIn(login: Login, handshake: Handshake): Promise<Transport> {
  const algorithms = algorithmsFor(login.hop, handshake.hostKeys.knownTypes);
  // Before dialling: a failure between the two would leave the socket open, and the process with it.
  const client = new (ssh2().Client)();
  const stream = await handshake.dial(login.signal);

  const ready = new Promise<void>((resolve, reject) => {
    client.connect({
      sock: stream,
      username: login.hop.user,
      // ssh2's own limit would keep running while the user types.
      readyTimeout: 0,
      ...KEEPALIVE,
      algorithms,
      hostVerifier: verifierFor(handshake.hostKeys, reject),
      authHandler: (offered: AuthenticationType[] | null, isPartial: boolean | null, next: NextAuthHandler) => {
        authenticator
          .nextAttempt(offered ?? undefined, isPartial ?? false)
          .then(next)
          .catch(reject);
      },
    });
    const authenticator = new Authenticator(login, handshake.credentials, new KeyOffers(client), reject);

    let banners = '';
    const fail = (error: Error): void => reject(explainFailure(error, banners, authenticator, login));
    client.on('banner', (banner) => (banners += banner));
    client.once('handshake', handshake.onVerified).on('ready', resolve).on('error', fail);
    client.on('close', () => fail(new Error('it closed the connection')));
  });

  try {
    await abortable(ready, login.signal);
    return new ClientTransport('the built-in client', client, stream);
  } catch (error) {
    hangUp(client, stream);
    throw error;
  }
}

/** Saying goodbye spares the server's log, and its count of aborted logins. */
function hangUp(client: Client, stream: Duplex): void {
  try {
    client.end();
  } catch {
    // The handshake has broken down already.
  }
  stream.destroy();
}

function explainFailure(error: Error, banners: string, { isPrompting, tried }: Authenticator, { place }: Login): Error {
  if (error instanceof Problem) return error;
  if (error.message.includes('no matching')) return new NeedsOpenSsh('the algorithms that the server asks for');
  if (/too many authentication failures/i.test(error.message))
    return new Problem('too-many-keys', { place, tried: [...tried] });
  if (isPrompting) return new Problem('login-timed-out', { place });
  return explainDenial(place, banners) ?? new Problem('handshake-failed', { place, detail: error.message });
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
