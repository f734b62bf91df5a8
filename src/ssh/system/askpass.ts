import type { Socket } from 'node:net';
import type { Computer } from '../../base/computer';
import type { Login } from '../login';
import { startHelper, type SshKind } from './helper';

/** Lets an `ssh` that has no terminal ask its questions through a prompter. */
interface Askpass extends Pick<Computer, 'env'> {
  close(): void;
}

/**
 * Sends the question and its kind as JSON, and prints the reply. No reply means no.
 * OpenSSH for Windows does not quote every question, so one can come in pieces.
 */
const CLIENT = `
process.exitCode = 1;
socket.write(JSON.stringify([args.join(' '), process.env.SSH_ASKPASS_PROMPT]));
socket.on('data', (reply) => { process.exitCode = 0; process.stdout.write(reply); });
`;

/** `onDeclined` should end ssh, which takes a missing answer for an empty password and tries that. */
export async function startAskpass(login: Login, sshKind: SshKind, onDeclined: () => void): Promise<Askpass> {
  const { place, prompter, log, computer, signal } = login;

  async function replyTo(message: Buffer): Promise<string> {
    const [question, kind] = JSON.parse(message.toString()) as [string, string | null];
    if (kind === 'none') {
      log.warn(`${place}: ${question}`);
      return '';
    }
    if (kind === 'confirm')
      return (await prompter.confirm({ place, text: question, yes: 'Allow' }, signal)) ? '\n' : '';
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

  function onCall(socket: Socket): void {
    socket.once('data', (message: Buffer) => {
      replyTo(message).then(
        (reply) => socket.end(reply),
        () => socket.destroy(),
      );
    });
  }

  const helper = await startHelper(CLIENT, onCall, sshKind);
  // Before 8.4, ssh asks this way only if there seems to be a screen.
  const env = {
    DISPLAY: ':0',
    ...computer.env,
    ...helper.env,
    SSH_ASKPASS: helper.program,
    SSH_ASKPASS_REQUIRE: 'force',
  };
  return { env, close: () => helper.close() };
}
