import { pipeline } from 'node:stream/promises';
import { Lifetime } from '../base/abort';
import type { Dial } from '../base/host';
import { listenOnLoopback, type Listener } from './loopback';

/** A plain, unguarded forward from the first free one of `ports`, for a client that speaks no HTTP. */
export async function forwardPort(ports: readonly number[], dial: Dial): Promise<Listener> {
  const lifetime = new Lifetime();
  const listener = await listenOnLoopback(ports, (socket) => {
    socket.on('error', () => socket.destroy());
    dial(lifetime.signal)
      .then((stream) => pipeline(socket, stream, socket))
      .catch(() => socket.destroy());
  });
  return {
    port: listener.port,
    close() {
      lifetime.abort();
      listener.close();
    },
  };
}
