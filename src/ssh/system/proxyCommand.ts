import type { Duplex } from 'node:stream';
import type { Computer } from '../../base/computer';
import { Problem } from '../../base/problem';
import { lastLines } from '../../base/text';
import { explainSsh, type Attempt } from '../explain';
import type { Login } from '../login';
import { startAskpass } from './askpass';
import { ChildStream, type Program } from './child';

/** How each system's OpenSSH would run `command`. */
export function proxyProgram(command: string, { platform, env }: Computer): Program {
  return platform === 'win32'
    ? { file: env.ComSpec ?? 'cmd.exe', args: ['/d', '/s', '/c', `"${command}"`], isVerbatim: true }
    : { file: env.SHELL ?? '/bin/sh', args: ['-c', `exec ${command}`] };
}

export function startProxyCommand(command: string, login: Login): Promise<Duplex> {
  return startPrompting(proxyProgram(command, login.computer), login, (stderr) => explainProxyFailure(stderr, login));
}

/** Runs a program whose ssh may ask questions. When it ends, the stream is destroyed with a problem. */
export async function startPrompting(
  program: Program,
  login: Login,
  explainEnd: (stderr: string) => Problem,
): Promise<Duplex> {
  const askpass = await startAskpass(login, () => stream.destroy(new Problem('login-needed', { place: login.place })));
  const stream = new ChildStream(program, askpass, explainEnd);
  return stream.once('close', () => askpass.close());
}

/** Most ProxyCommands run ssh, whose last words say which gateway failed, and how. */
export function explainProxyFailure(stderr: string, attempt: Attempt): Problem {
  const { place } = attempt;
  if (/\bssh(\.exe)?'?(: not found|: command not found| is not recognized)|not found: ssh\b/.test(stderr)) {
    return new Problem('ssh-missing', { place, need: 'its ProxyCommand' });
  }
  return explainSsh(stderr, attempt) ?? new Problem('proxy-command-failed', { place, detail: lastLines(stderr) });
}
