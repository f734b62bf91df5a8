// The way into the lab's Slurm site with a chosen round trip, and what an expert would type to use it.
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { connect } from 'node:net';
import { setTimeout as delay } from 'node:timers/promises';
import { promisify } from 'node:util';
import getPort from 'get-port';
import { afterTest, on, prependSshConfig, undoChanges } from '../support/lab';

export const run = async (program: string, ...args: string[]) => (await promisify(execFile)(program, args)).stdout;

/** Runs a benchmark at 0 and at 50 ms. */
export async function atEachRoundTrip(benchmark: (roundTripMs: number) => Promise<void>, roundTrips = [0, 50]) {
  for (const roundTripMs of roundTrips) {
    console.log(`At ${roundTripMs} ms:`);
    const port = await getPort();
    const { stdout: pid } = on('jump.example', `/opt/lab/delay.mjs ${port} ${roundTripMs} >/dev/null 2>&1 & echo $!`);
    afterTest(() => process.kill(Number(pid)));
    prependSshConfig(
      `Host jump.example\nPort ${port}\nHostKeyAlias jump.example\nHost cn0*\nUser u200\nStrictHostKeyChecking no`,
    );
    await awaitPort(port, 'jump.example');
    await benchmark(roundTripMs);
    await undoChanges();
  }
}

export async function awaitPort(port: number, host = '127.0.0.1') {
  for (;;) {
    const socket = connect(port, host);
    const isOpen = await once(socket, 'connect').then(Boolean, () => false);
    socket.destroy();
    if (isOpen) return;
    await delay(10);
  }
}

/** `ssh -J … -L`, to a port on a node. */
export async function sshTunnel(node: string, remotePort: number) {
  const port = await getPort();
  const ssh = spawn('ssh', ['-N', '-J', 'hpc', '-L', `${port}:127.0.0.1:${remotePort}`, node], { stdio: 'ignore' });
  afterTest(() => ssh.kill());
  await awaitPort(port);
  return port;
}

/** The one port on which a user listens on a node's loopback. */
export const portOn = (node: string) => Number(/127\.0\.0\.1:(\d+) .* uid:/.exec(on(node, 'ss -Hltne').stdout)[1]);
