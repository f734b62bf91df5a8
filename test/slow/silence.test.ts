import assert from 'node:assert/strict';
import { once } from 'node:events';
import { WebSocketServer } from 'ws';
import { newCertificate, useProxies } from '../support/localProxy';

/** Real time, since fake clocks do not reach the timers of sockets. It runs beside the other suites. */
const SILENCE_MS = 190_000;

describe('the proxy, after minutes of silence', () => {
  const start = useProxies();

  it('still delivers a late reply, the rest of a stream and a WebSocket message', async () => {
    const { visitor, server } = await start(
      ({ url }, response) => {
        if (url === '/stream') response.write('early, ');
        setTimeout(() => response.end('late'), SILENCE_MS);
      },
      { tls: newCertificate() },
    );
    new WebSocketServer({ server }).on('connection', (socket) => setTimeout(() => socket.send('late'), SILENCE_MS));

    const socket = visitor.webSocket('/');
    const [reply, stream, [message]] = await Promise.all([
      visitor.fetch('/'),
      visitor.fetch('/stream'),
      once(socket, 'message'),
    ]);
    socket.terminate();
    assert.deepEqual([reply.text, stream.text, String(message)], ['late', 'early, late', 'late']);
  }).timeout(SILENCE_MS + 60_000);
});
