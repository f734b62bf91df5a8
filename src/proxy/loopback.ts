import { once } from 'node:events';
import { createServer, type AddressInfo, type Server, type Socket } from 'node:net';

export interface Listener {
  readonly port: number;
  /** Also ends the connections that are open. */
  close(): void;
}

/** Room for what arrives in one turn of the event loop. */
const BUFFER_BYTES = 1 << 20;
const NO_IPV6 = ['EADDRNOTAVAIL', 'EAFNOSUPPORT'];

/**
 * Listens on the first of `ports` that is free on both loopback addresses; 0 is any. Browsers try ::1 first for
 * *.localhost, so a stranger who held that one would be sent the secret name and its cookie.
 */
export async function listenOnLoopback(ports: readonly number[], accept: (socket: Socket) => void): Promise<Listener> {
  const sockets = new Set<Socket>();

  async function listen(host: string, port: number): Promise<Server> {
    const server = createServer({ noDelay: true, highWaterMark: BUFFER_BYTES }, (socket) => {
      sockets.add(socket.once('close', () => sockets.delete(socket)));
      accept(socket);
    });
    await once(server.listen({ host, port }), 'listening');
    return server;
  }

  for (let attempt = 0; ; attempt++) {
    const servers: Server[] = [];
    const close = (): void => {
      for (const server of servers) server.close();
      for (const socket of sockets) socket.destroy();
    };
    try {
      const first = await listen('127.0.0.1', ports[attempt] ?? 0);
      servers.push(first);
      const { port } = first.address() as AddressInfo;
      try {
        servers.push(await listen('::1', port));
      } catch (error) {
        if (!NO_IPV6.includes((error as NodeJS.ErrnoException).code ?? '')) throw error;
      }
      return { port, close };
    } catch (error) {
      close();
      if (attempt >= ports.length - 1) throw error;
    }
  }
}
