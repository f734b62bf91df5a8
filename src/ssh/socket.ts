import { connect, isIP, type Socket } from 'node:net';
import { onAbort } from '../base/abort';
import type { Hop } from './config/hop';

const RETRY_MS = 500;
/** Enough for a link whose round trip takes seconds. */
const MOST_TRIES_AT_ONCE = 8;

/**
 * A TCP connection to a hop. The system repeats a lost first packet ever more rarely, so with `retriesEagerly`
 * new tries are made beside the old ones, and a link that comes back is noticed at once.
 */
export function openSocket({ hostname, port }: Hop, retriesEagerly: boolean, signal: AbortSignal): Promise<Socket> {
  const tries: Socket[] = [];
  let timer: NodeJS.Timeout | undefined;
  let stopListening: () => void;

  return new Promise<Socket>((resolve, reject) => {
    function tryOnce(): void {
      if (tries.length === MOST_TRIES_AT_ONCE) tries.shift()?.destroy();
      // Without noDelay, each small request waits some 40 ms for an acknowledgement.
      const socket = connect({ host: hostname, port, noDelay: true });
      tries.push(socket);
      socket.on('error', reject).once('connect', () => {
        resolve(socket);
        tries.splice(tries.indexOf(socket), 1);
      });
      // A name server that does not answer must not be sent a pile of questions.
      const tryAgainLater = (): void => {
        clearTimeout(timer);
        if (retriesEagerly && tries.includes(socket)) timer = setTimeout(tryOnce, RETRY_MS);
      };
      if (isIP(hostname)) tryAgainLater();
      else socket.once('lookup', tryAgainLater);
    }
    stopListening = onAbort(signal, () => reject(signal.reason as Error));
    tryOnce();
  }).finally(() => {
    clearTimeout(timer);
    stopListening();
    for (const socket of tries.splice(0)) socket.destroy();
  });
}
