import assert from 'node:assert/strict';
import { PassThrough } from 'node:stream';
import { ChannelStream } from '../../src/ssh/builtIn/channelStream';
import { Traffic } from '../../src/ssh/builtIn/traffic';

function openChannel(traffic) {
  const _client = { _protocol: { channelWindowAdjust: () => undefined } };
  const channel = Object.assign(new PassThrough(), { _client, incoming: { window: 0 }, outgoing: {} });
  const stream = new ChannelStream(channel, traffic).resume();
  /** What the far side may send, once it has used up all that it had. */
  function renewedMib() {
    channel.incoming.window = 0;
    channel.emit('data', Buffer.of(0));
    return channel.incoming.window / 2 ** 20;
  }
  return { stream, renewedMib };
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

  it('stays wide in a channel that carries a login', () => {
    const traffic = new Traffic();
    const [carrier, request] = [openChannel(traffic), openChannel(traffic)];
    carrier.stream.widen();
    request.stream.write('GET');
    assert.equal(carrier.renewedMib(), 16);
  });
});
