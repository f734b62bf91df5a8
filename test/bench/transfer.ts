// How much memory a 1 GB download and upload add to the built command line, through three hops and TLS.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { text } from 'node:stream/consumers';
import { setTimeout as delay } from 'node:timers/promises';
import { startCli } from '../support/cli';
import { MAKE_TLS_PEM } from '../support/lab';
import { Visitor } from '../support/visitor';

const SIZE = 2 ** 30;
const GOAL_MB = 100;

const transfers = {
  async download(visitor) {
    const [response] = await once(visitor.request(`/${SIZE}`).end(), 'response');
    // A slow start shows whether anything on the way buffers without limit.
    await delay(3000);
    let size = 0;
    for await (const chunk of response) size += chunk.length;
    return size;
  },

  async upload(visitor) {
    const request = visitor.request('/', { method: 'PUT' });
    const chunk = Buffer.alloc(65536);
    for (let sent = 0; sent < SIZE; sent += chunk.length) if (!request.write(chunk)) await once(request, 'drain');
    return Number(await text((await once(request.end(), 'response'))[0]));
  },
};

async function main() {
  for (const [name, transfer] of Object.entries(transfers)) {
    const cli = startCli(['open', 'hpc', '--setup', MAKE_TLS_PEM, '--command', 'TLS_PEM=~/tls.pem /opt/lab/bulk.mjs']);
    const visitor = await Visitor.enter((await cli.state('ready')).url);
    const megabytes = (field) =>
      Number(new RegExp(`${field}:\\s+(\\d+)`).exec(readFileSync(`/proc/${cli.child.pid}/status`, 'utf8'))[1]) / 1024;

    const [before, startedAt] = [megabytes('VmRSS'), Date.now()];
    assert.equal(await transfer(visitor), SIZE);
    const added = megabytes('VmHWM') - before;
    console.log(
      `1 GB ${name}: ${added.toFixed(0)} MB added at the peak (goal: under ${GOAL_MB}), ${((Date.now() - startedAt) / 1000).toFixed(0)} s`,
    );
    if (added >= GOAL_MB) process.exitCode = 1;
    await cli.interrupt();
  }
}

void main();
