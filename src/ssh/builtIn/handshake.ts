import type { Duplex } from 'node:stream';
import type { Algorithms, AuthenticationType, Client, NextAuthHandler } from 'ssh2';
import { abortable } from '../../base/abort';
import type { Dial } from '../../base/host';
import { ssh2 } from '../../base/libraries';
import { Problem } from '../../base/problem';
import { explainDenial } from '../explain';
import type { HostKeyCheck } from '../keys/hostKeys';
import { NeedsOpenSsh, type Login } from '../login';
import type { Transport } from '../transport';
import { offersFor } from './algorithms';
import { Authenticator, type Credentials } from './authentication';
import { ClientTransport, KEEPALIVE } from './clientTransport';
import { authenticateAtOnce, KeyOffers } from './internals';

interface Handshake {
  readonly dial: Dial;
  readonly hostKeys: HostKeyCheck;
  readonly credentials: Credentials;
  /** The server is there, and is who it should be. */
  readonly onVerified: () => void;
}

const SERVERS_ALGORITHMS = 'the algorithms that the server asks for';

class NoCommonKeyExchange extends Error {}

/** Logs in with ssh2. */
export async function logInBuiltIn(login: Login, handshake: Handshake): Promise<Transport> {
  let need = 'the algorithms that your ssh config asks for';
  for (const algorithms of offersFor(login.hop, handshake.hostKeys.knownTypes)) {
    try {
      return await logInOffering(algorithms, login, handshake);
    } catch (error) {
      if (!(error instanceof NoCommonKeyExchange)) throw error;
      need = SERVERS_ALGORITHMS;
    }
  }
  throw new NeedsOpenSsh(need);
}

async function logInOffering(algorithms: Algorithms, login: Login, handshake: Handshake): Promise<Transport> {
  // Before dialling: a failure between the two would leave the socket open, and the process with it.
  const client = new (ssh2().Client)();
  const stream = await handshake.dial(login.signal);

  const ready = new Promise<void>((resolve, reject) => {
    client.connect({
      sock: batchingWrites(stream),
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
    authenticateAtOnce(client);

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

/**
 * ssh2 writes each packet in three pieces, and the hop below would wrap each piece in a packet of its own. At the third
 * hop, that makes 27 writes to the socket. This sends all that is written in one tick together.
 */
function batchingWrites(stream: Duplex): Duplex {
  const write = stream.write.bind(stream);
  stream.write = (data: Buffer): boolean => {
    if (stream.writableCorked === 0) {
      stream.cork();
      process.nextTick(() => stream.uncork());
    }
    return write(data);
  };
  return stream;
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
  if (error.message.includes('no matching key exchange')) return new NoCommonKeyExchange();
  if (error.message.includes('no matching')) return new NeedsOpenSsh(SERVERS_ALGORITHMS);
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
