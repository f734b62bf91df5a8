import { connect } from 'node:net';
import { addAbortSignal } from 'node:stream';
import type { Identity, RsaAlgorithm } from './identity';
import { Reader, strings, typeOf, uint32 } from './wire';

// ssh2's agent client is not used: it drops certificates and security keys.

const LIST = { request: 11, reply: 12 };
const SIGN = { request: 13, reply: 14 };
const RSA_FLAGS: Readonly<Record<RsaAlgorithm, number>> = { 'ssh-rsa': 0, 'rsa-sha2-256': 2, 'rsa-sha2-512': 4 };

/** The keys of the agent at `path`, a socket or a Windows pipe. One that is dead simply holds none. */
export async function agentIdentities(path: string, signal: AbortSignal): Promise<Identity[]> {
  function toIdentity(blob: Buffer, comment: string): Identity {
    const isRsa = typeOf(blob).startsWith('ssh-rsa');
    return {
      label: `the agent's key ${comment}`.trim(),
      blob,
      async sign(data, rsaAlgorithm) {
        const body = Buffer.concat([strings(blob, data), uint32(isRsa ? RSA_FLAGS[rsaAlgorithm] : 0)]);
        return (await exchange(path, SIGN, body, signal)).string();
      },
    };
  }

  try {
    const reply = await exchange(path, LIST, Buffer.alloc(0), signal);
    const identities: Identity[] = [];
    for (let left = reply.uint32(); left > 0; left--) identities.push(toIdentity(reply.string(), reply.text()));
    return identities;
  } catch {
    signal.throwIfAborted();
    return [];
  }
}

async function exchange(path: string, codes: typeof LIST, body: Buffer, signal: AbortSignal): Promise<Reader> {
  const socket = addAbortSignal(signal, connect({ path }));
  socket.write(strings(Buffer.concat([Buffer.of(codes.request), body])));

  let received = Buffer.alloc(0);
  for await (const chunk of socket) {
    received = Buffer.concat([received, chunk as Buffer]);
    if (received.length > 4 && received.length >= 4 + received.readUInt32BE()) break;
  }
  if (received[4] !== codes.reply) throw new Error('The agent refused');
  return new Reader(received.subarray(5));
}
