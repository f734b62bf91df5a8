import { Duplex } from 'node:stream';

/**
 * `stream`, made fit to carry TLS. A TLS socket is destroyed the moment that the stream under it closes, along
 * with whatever a slow reader has not taken yet. So after a clean end, this waits for the socket to close it.
 */
export function tlsStream(stream: Duplex): Duplex {
  let pendingWrite: (() => void) | undefined;
  const finishWrite = (): void => {
    const done = pendingWrite;
    pendingWrite = undefined;
    done?.();
  };

  const wrapper = new Duplex({
    // TLS says goodbye after the far side has ended, which must not be an error.
    allowHalfOpen: true,
    autoDestroy: false,
    read: () => stream.resume(),
    write(data: Buffer, _encoding, done) {
      pendingWrite = done;
      stream.write(data, finishWrite);
    },
    final(done) {
      stream.end();
      done();
    },
    destroy(error, done) {
      stream.destroy();
      done(error);
    },
  });

  stream.on('data', (data: Buffer) => wrapper.push(data) || stream.pause());
  stream.on('end', () => wrapper.push(null));
  stream.on('error', () => undefined);
  stream.on('close', () => (stream.readableEnded ? finishWrite() : wrapper.destroy()));
  return wrapper;
}
