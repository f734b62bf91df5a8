import { once } from 'node:events';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { commandLine } from '../base/shell';
import type { LoginContext } from './authentication';

/** Lets an `ssh` that has no terminal ask its questions through a prompter. */
export interface Askpass {
  readonly variables: Readonly<Record<string, string>>;
  close(): Promise<void>;
}

/** Sends the question as a line of JSON, and prints the reply. No reply means no answer. */
const CLIENT = `
const socket = require('net').connect(process.argv[2]);
process.exitCode = 1;
socket.write(JSON.stringify(process.argv[3] || '') + '\\n');
socket.on('data', (reply) => { process.exitCode = 0; process.stdout.write(reply); });
`;

/** `onDeclined` should end ssh, which takes a missing answer for an empty password and tries that. */
export async function startAskpass(
  { place, prompter, signal }: LoginContext,
  onDeclined: () => void,
): Promise<Askpass> {
  const isWindows = process.platform === 'win32';
  const directory = await mkdtemp(join(tmpdir(), 'rp-askpass-'));
  const address = isWindows ? join(String.raw`\\.\pipe`, basename(directory)) : join(directory, 'socket');
  const client = join(directory, 'client.cjs');
  const program = join(directory, isWindows ? 'askpass.cmd' : 'askpass');
  const words = [process.execPath, client, address];
  await writeFile(client, CLIENT);
  await writeFile(
    program,
    isWindows
      ? `@set ELECTRON_RUN_AS_NODE=1\r\n@"${words.join('" "')}" %*\r\n`
      : `#!/bin/sh\nELECTRON_RUN_AS_NODE=1 exec ${commandLine(words)} "$@"\n`,
    { mode: 0o700 },
  );

  async function replyTo(line: Buffer): Promise<string> {
    const question = JSON.parse(line.toString()) as string;
    // ssh marks its host key question in no other way than by its words.
    if (question.includes('(yes/no')) {
      const text = question.replace(/\s*\(yes\/no.*\)\?\s*$/, '?');
      return (await prompter.confirm({ place, text, yes: 'Trust and Connect' }, signal)) ? 'yes\n' : 'no\n';
    }
    const answer = await prompter.ask({ place, text: question.trim(), isSecret: true }, signal);
    if (answer !== undefined) return `${answer}\n`;
    onDeclined();
    return '';
  }

  const server = createServer((socket) => {
    socket.on('error', () => socket.destroy());
    socket.once('data', (line: Buffer) => {
      replyTo(line).then(
        (reply) => socket.end(reply),
        () => socket.destroy(),
      );
    });
  });
  await once(server.listen(address), 'listening');

  return {
    variables: { SSH_ASKPASS: program, SSH_ASKPASS_REQUIRE: 'force' },
    close() {
      server.close();
      return rm(directory, { recursive: true, force: true });
    },
  };
}
