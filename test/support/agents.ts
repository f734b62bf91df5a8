import { execFileSync, spawn } from 'node:child_process';
import { createHash, generateKeyPairSync, sign } from 'node:crypto';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { createServer } from 'node:net';
import { strings, uint32 } from '../../src/ssh/keys/wire';
import { afterTest, prependSshConfig, scratch } from './lab';
import { until } from './until';

/** A real ssh-agent with these keys and their certificates, which the laptop's config then uses. */
export async function useAgent(...keys: string[]) {
  const path = `${scratch()}/agent`;
  const agent = spawn('ssh-agent', ['-D', '-a', path], { stdio: 'ignore' });
  afterTest(() => agent.kill());
  await until('the agent', () => existsSync(path));
  execFileSync('ssh-add', ['-q', ...keys], { env: { ...process.env, SSH_AUTH_SOCK: path } });
  prependSshConfig(`Host *\nIdentityAgent ${path}`);
}

/** A stand-in for an agent with a hardware key, which signs as PROTOCOL.u2f says. Returns the public key's line. */
export async function useSecurityKeyAgent() {
  const type = 'sk-ssh-ed25519@openssh.com';
  const { publicKey, privateKey } = generateKeyPairSync('ed25519');
  const blob = strings(type, Buffer.from(publicKey.export({ format: 'jwk' }).x, 'base64url'), 'ssh:');
  const sha256 = (data) => createHash('sha256').update(data).digest();

  function reply(request: Buffer) {
    if (request[4] === 11) return Buffer.concat([Buffer.of(12), uint32(1), strings(blob, 'token')]);
    const data = request.subarray(5 + 4 + blob.length + 4, -4);
    const touchAndCounter = Buffer.concat([Buffer.of(1), uint32(7)]);
    const signature = sign(null, Buffer.concat([sha256('ssh:'), touchAndCounter, sha256(data)]), privateKey);
    return Buffer.concat([Buffer.of(14), strings(Buffer.concat([strings(type, signature), touchAndCounter]))]);
  }

  const path = `${scratch()}/agent`;
  const server = createServer((socket) => socket.once('data', (request) => socket.end(strings(reply(request)))));
  await once(server.listen(path), 'listening');
  afterTest(() => server.close());
  prependSshConfig(`Host *\nIdentityAgent ${path}`);
  return `${type} ${blob.toString('base64')}`;
}

/** Logs in as a user would in a terminal, and leaves the master running. Returns that process. */
export async function startControlMaster(host: string, code?: string) {
  const directory = scratch();
  prependSshConfig(`Host ${host}\nControlMaster auto\nControlPath ${directory}/%C`);
  execFileSync('sh', [
    '-c',
    `printf '#!/bin/sh\\necho ${code}' >${directory}/.askpass; chmod +x ${directory}/.askpass`,
  ]);
  const env = { ...process.env, SSH_ASKPASS: `${directory}/.askpass`, SSH_ASKPASS_REQUIRE: 'force' };
  const master = spawn('ssh', ['-N', host], { env, stdio: 'ignore' });
  // A busy ssh can miss SIGTERM until its next packet, and an idle master gets none: mocha would never exit.
  afterTest(() => master.kill('SIGKILL'));
  await until('the master', () => execFileSync('ls', [directory]).length > 0);
  return master;
}
