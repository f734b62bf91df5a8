import assert from 'node:assert/strict';
import { once } from 'node:events';
import { PassThrough } from 'node:stream';
import { ChannelStream } from '../../src/ssh/builtIn/channelStream';
import { Traffic } from '../../src/ssh/builtIn/traffic';

const MIB = 2 ** 20;

function openChannel(traffic) {
  let allowed = 2 * MIB;
  const _client = { _protocol: { channelWindowAdjust: (_id, bytes) => (allowed += bytes) } };
  const incoming = { window: allowed };
  const channel = Object.assign(new PassThrough(), { _client, incoming, outgoing: {}, stderr: new PassThrough() });
  const stream = new ChannelStream(channel, traffic).resume();
  /** What the far side may send, once it has used up all that it had. */
  function renewedMib(output = channel) {
    incoming.window -= allowed;
    allowed = 0;
    assert.ok(incoming.window > MIB, 'ssh2 would renew the window too');
    output.emit('data', Buffer.of(0));
    return allowed / MIB;
  }
  return { channel, stream, renewedMib };
}

describe("a download's window", () => {
  let now;
  beforeEach(() => {
    now = 0;
    performance.now = () => now;
  });
  afterEach(() => delete performance.now);

  it('narrows for a moment when another channel sends, but not when it does itself', () => {
    const traffic = new Traffic();
    const [download, request] = [openChannel(traffic), openChannel(traffic)];
    download.stream.write('mine');
    assert.equal(download.renewedMib(), 4);

    request.stream.write('GET');
    download.stream.write('mine');
    assert.equal(download.renewedMib(), 1.5);

    now += 250;
    assert.equal(download.renewedMib(), 4);
  });

  it('narrows further on a short link, whatever slow answers follow', () => {
    const traffic = new Traffic();
    const [download, request] = [openChannel(traffic), openChannel(traffic)];
    request.stream.write('GET');
    const windows = [200, 30, 1, 200].map((milliseconds) => {
      traffic.noteAnswer(milliseconds);
      return download.renewedMib() * MIB;
    });
    assert.deepEqual(windows, [1.5 * MIB, 900_000, 0.5 * MIB, 0.5 * MIB]);
  });

  it('stays wide in a channel that carries a login', () => {
    const traffic = new Traffic();
    const [carrier, request] = [openChannel(traffic), openChannel(traffic)];
    carrier.stream.markAsCarryingLogin();
    request.stream.write('GET');
    assert.equal(carrier.renewedMib(), 16);
  });

  it('is renewed for a command that prints only errors', () => {
    const { channel, renewedMib } = openChannel(new Traffic());
    assert.equal(renewedMib(channel.stderr), 4);
  });
});

describe('writes that have piled up before a channel', () => {
  it('go as one packet', async () => {
    const { channel, stream } = openChannel(new Traffic());
    const packet = once(channel, 'data');
    stream.cork();
    for (const piece of ['length', 'body', 'tag']) stream.write(piece);
    stream.uncork();
    assert.equal(String(await packet), 'lengthbodytag');
  });
});
