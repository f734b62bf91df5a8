import assert from 'node:assert/strict';
import { once } from 'node:events';
import http from 'node:http';
import https from 'node:https';
import { connect } from 'node:net';
import { Writable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { Upstream } from '../../src/proxy/upstream';
import { ChannelStream } from '../../src/ssh/builtIn/channelStream';
import { Traffic } from '../../src/ssh/builtIn/traffic';
import { newCertificate } from '../support/localProxy';

describe('a reply over a channel that the tool closes at once', () => {
  for (const isSecure of [false, true]) {
    it(`reaches a slow reader whole${isSecure ? ', through TLS' : ''}`, async () => {
      const tls = newCertificate();
      const answer = ({ url }, response) => response.end(Buffer.alloc(Number(url.slice(1))));
      const server = (isSecure ? https.createServer(tls, answer) : http.createServer(answer)).unref();
      await once(server.listen(0, '127.0.0.1'), 'listening');
      const { port } = server.address();
      const dial = async () => {
        const socket = connect({ port, host: '127.0.0.1', allowHalfOpen: true });
        return new ChannelStream(
          Object.assign(socket, {
            close: () => socket.destroy(),
            incoming: { window: Infinity },
            stderr: new Writable(),
          }),
          new Traffic(),
        );
      };
      const upstream = new Upstream({ address: '127.0.0.1', port, isSecure, pins: [tls.pin] }, dial, 'the tool');

      for (let size = 10_000; size < 600_000; size += 37_000) {
        const [reply] = await once(upstream.request('GET', `/${size}`, {}, 'new').end(), 'response');
        let received = 0;
        const slowly = (chunk, _encoding, done) => {
          received += chunk.length;
          setTimeout(done, 3);
        };
        await pipeline(reply, new Writable({ highWaterMark: 1, write: slowly }));
        assert.equal(received, size);
      }
      server.close();
    });
  }
});
