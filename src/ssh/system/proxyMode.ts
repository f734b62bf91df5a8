import { abortable } from '../../base/abort';
import type { Dial } from '../../base/host';
import { ssh2 } from '../../base/libraries';
import { Problem } from '../../base/problem';
import { ClientTransport } from '../builtIn/clientTransport';
import { bypassHandshake } from '../builtIn/internals';
import { strings, uint32 } from '../keys/wire';
import type { Transport } from '../transport';

// From OpenSSH's PROTOCOL.mux.
const HELLO = Buffer.concat([uint32(1), uint32(4)]);
const PROXY_REQUEST = Buffer.concat([uint32(0x1000000f), uint32(0)]);
const PROXY_REPLY = 0x8000000f;
const FAILURE_REPLY = 0x80000003;
const FIRST_CHANNEL_MESSAGE = 90;
const NO_PADDING = Buffer.of(0);

export interface MasterPlaces {
  /** The hop that the master has logged in to. */
  readonly place: string;
  /** The machine whose ssh it is. */
  readonly runsOn: string;
}

/**
 * Opens channels through a master's control socket, by speaking SSH's own channel messages to it.
 *
 * Only for a master that ends with this transport: once a channel has failed to open, OpenSSH (9.2
 * and 10.5) dies with "no remote_id" when the client leaves.
 */
export async function joinInProxyMode(
  dial: Dial,
  { place, runsOn }: MasterPlaces,
  signal: AbortSignal,
): Promise<Transport> {
  const client = new (ssh2().Client)();
  const socket = await dial(signal);
  const joined = new Promise<void>((resolve, reject) => {
    let isJoined = false;
    const onMessage = (message: Buffer): void => {
      if (isJoined) deliver(message.subarray(NO_PADDING.length));
      else if ((isJoined = message.readUInt32BE() === PROXY_REPLY)) resolve();
      // A master that does not know proxy mode says so, and keeps the socket open.
      else if (message.readUInt32BE() === FAILURE_REPLY)
        reject(new Problem('handshake-failed', { place, detail: '', oldSshOn: runsOn }));
    };
    const send = (payload: Buffer): void => {
      if (payload.readUInt8() >= FIRST_CHANNEL_MESSAGE) socket.write(strings(Buffer.concat([NO_PADDING, payload])));
    };

    const fail = (): void =>
      reject(new Problem('handshake-failed', { place, detail: 'ssh ended just after it had logged in' }));
    client.on('error', fail).on('close', fail);
    client.connect({ sock: socket, username: '', readyTimeout: 0, strictVendor: false });
    const deliver = bypassHandshake(client, messageReader(onMessage), send);
    socket.write(strings(HELLO, PROXY_REQUEST));
  });

  try {
    await abortable(joined, signal);
    return new ClientTransport('OpenSSH', client, socket);
  } catch (error) {
    socket.destroy();
    throw error;
  }
}

/** Each message has its length in front. */
function messageReader(onMessage: (message: Buffer) => void): (data: Buffer) => void {
  let pending: Buffer = Buffer.alloc(0);
  return (data) => {
    pending = Buffer.concat([pending, data]);
    while (pending.length >= 4 && pending.length >= 4 + pending.readUInt32BE()) {
      const message = pending.subarray(4, 4 + pending.readUInt32BE());
      pending = pending.subarray(4 + message.length);
      onMessage(message);
    }
  };
}
