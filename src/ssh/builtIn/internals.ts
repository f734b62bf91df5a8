// The only file that reaches into ssh2, which is why its version is pinned.
import { generateKeyPairSync } from 'node:crypto';
import type { AnyAuthMethod, Client, ClientChannel, ParsedKey } from 'ssh2';
import { ssh2 } from '../../base/libraries';
import { RSA_HASHES, type Identity, type RsaAlgorithm } from '../keys/identity';
import { strings, typeOf } from '../keys/wire';

interface Protocol {
  _authsQueue: string[];
  _kex: { sessionID: Buffer };
  _kexinit: Buffer | undefined;
  _queue: Buffer[] | undefined;
  _cipher: { encrypt(packet: Buffer): void };
  _packetRW: { write: { allocStart: number; alloc(size: number): Buffer; finalize(packet: Buffer): Buffer } };
  _handlers: {
    EXT_INFO(protocol: Protocol, extensions: readonly { algs: string[] }[]): void;
    SERVICE_ACCEPT: (protocol: Protocol, service: string) => void;
  };
  _remoteIdentRaw: Buffer;
  _onPayload(payload: Buffer): void;
  start(): void;
  parse(data: Buffer): void;
  channelWindowAdjust(channel: number, bytes: number): void;
  service(name: string): void;
  authNone(user: string): void;
  authPK(user: string, key: unknown, algorithm: unknown, wantsSignature: unknown): void;
}

const USERAUTH_REQUEST = 50;

/** It exists once `connect` has been called. */
const protocolOf = (client: Client): Protocol => (client as unknown as { _protocol: Protocol })._protocol;

/** ssh2 wants a private key of its own for each attempt. This one is never sent, and signs nothing. */
let decoy: ParsedKey | undefined;

function decoyKey(): ParsedKey {
  const newPem = (): string | Buffer =>
    generateKeyPairSync('ec', { namedCurve: 'P-256' }).privateKey.export({ type: 'sec1', format: 'pem' });
  return (decoy ??= ssh2().utils.parseKey(newPem()) as ParsedKey);
}

/** Public-key attempts with any key. ssh2's own cannot name a certificate, or pass on a security key's signature. */
export class KeyOffers {
  private readonly protocol: Protocol;
  private rsaAlgorithm: RsaAlgorithm = 'ssh-rsa';

  constructor(client: Client) {
    this.protocol = protocolOf(client);
    this.protocol._handlers.EXT_INFO = (_protocol, extensions) => {
      const accepted = extensions.flatMap(({ algs }) => algs);
      const ours = Object.keys(RSA_HASHES) as RsaAlgorithm[];
      this.rsaAlgorithm = ours.find((name) => accepted.includes(name)) ?? this.rsaAlgorithm;
    };
  }

  /** An attempt for ssh2's `authHandler` to make next. If the key cannot sign, the attempt just fails. */
  attempt(username: string, identity: Identity, onUnsigned: (error: unknown) => void): AnyAuthMethod {
    const { protocol, rsaAlgorithm } = this;
    const algorithm = typeOf(identity.blob).replace(/^ssh-rsa/, rsaAlgorithm);
    const request = (isSigned: boolean): Buffer =>
      Buffer.concat([
        Buffer.of(USERAUTH_REQUEST),
        strings(username, 'ssh-connection', 'publickey'),
        Buffer.of(Number(isSigned)),
        strings(algorithm, identity.blob),
      ]);

    protocol.authPK = (_user, _key, _algorithm, wantsSignature) => {
      // Asking first whether the key will do costs a round trip, and only spares the user a question.
      if (!wantsSignature && !identity.signsUnasked) {
        this.send(request(false));
        return;
      }
      identity
        .sign(Buffer.concat([strings(protocol._kex.sessionID), request(true)]), rsaAlgorithm)
        .then(
          (signature) => this.send(Buffer.concat([request(true), strings(signature)])),
          (error: unknown) => {
            onUnsigned(error);
            protocol.authNone(username);
          },
        )
        // Sending throws when the connection has closed meanwhile, which is reported elsewhere.
        .catch(() => undefined);
    };
    return { type: 'publickey', username, key: decoyKey() };
  }

  private send(payload: Buffer): void {
    const { protocol } = this;
    const { write } = protocol._packetRW;
    const packet = write.alloc(payload.length);
    const isRekeying = protocol._kexinit !== undefined;
    packet.set(payload, isRekeying ? 0 : write.allocStart);
    protocol._authsQueue.push('publickey');
    if (isRekeying) (protocol._queue ??= []).push(packet);
    else protocol._cipher.encrypt(write.finalize(packet));
  }
}

/**
 * Sends the first attempt right behind the request to authenticate, which saves a round trip at each hop. Only OpenSSH's
 * server is known to take the two together.
 */
export function authenticateAtOnce(client: Client): void {
  const protocol = protocolOf(client);
  const request = protocol.service.bind(protocol);
  protocol.service = (name) => {
    request(name);
    if (!protocol._remoteIdentRaw.includes('-OpenSSH_')) return;
    const onAccepted = protocol._handlers.SERVICE_ACCEPT;
    protocol._handlers.SERVICE_ACCEPT = () => undefined;
    onAccepted(protocol, name);
  };
}

/**
 * Skips the handshake of a client that has just been told to connect, for a peer that has logged in
 * already. `onData` gets the peer's bytes, and `onPayload` each message to send. Returns a way to deliver one.
 */
export function bypassHandshake(
  client: Client,
  onData: (data: Buffer) => void,
  onPayload: (payload: Buffer) => void,
): (payload: Buffer) => void {
  const protocol = protocolOf(client);
  protocol.start = () => undefined;
  protocol.parse = onData;
  protocol._cipher.encrypt = (packet) => onPayload(packet.subarray(5, packet.length - packet.readUInt8(4)));
  return (payload) => protocol._onPayload(payload);
}

interface ChannelInternals {
  _client: Client;
  incoming: { window: number };
  outgoing: { id: number; state: string };
}

/** ssh2 renews a window by itself, to 2 MB, once it falls to this. */
const SSH2_RENEWS_AT = 1 << 20;

/** Takes a channel's window over from ssh2. Returns a way to let the far side have `bytes` on their way. */
export function takeOverWindow(channel: ClientChannel): (bytes: number) => void {
  const { _client, incoming, outgoing } = channel as unknown as ChannelInternals;
  // From here on, ssh2 counts this much more than the far side has.
  const margin = SSH2_RENEWS_AT + 1;
  incoming.window += margin;
  return (bytes) => {
    const used = bytes + margin - incoming.window;
    if (used < bytes / 8 || outgoing.state === 'closed' || outgoing.state === 'closing') return;
    incoming.window += used;
    protocolOf(_client).channelWindowAdjust(outgoing.id, used);
  };
}
