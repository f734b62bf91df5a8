import { spawn, type ChildProcessWithoutNullStreams } from 'node:child_process';
import { Duplex } from 'node:stream';
import { Problem } from '../base/problem';
import { commandLine } from '../base/shell';
import { lastLines } from '../base/text';
import { startAskpass } from './askpass';
import type { LoginContext } from './authentication';

const KEPT_STDERR_CHARACTERS = 4096;

/** Runs a ProxyCommand. When it fails, the stream is destroyed with a problem that says why. */
export async function startProxyCommand(command: string, context: LoginContext): Promise<Duplex> {
  const { place } = context;
  const askpass = await startAskpass(context, () => stream.destroy(new Problem('login-needed', { place })));
  const options = { env: { ...process.env, ...askpass.variables }, windowsHide: true };
  const child =
    process.platform === 'win32'
      ? spawn(command, { ...options, shell: true })
      : // In a group of its own, so that Ctrl+C leaves the connection up for releasing the node.
        spawn('/bin/sh', ['-c', `exec ${command}`], { ...options, detached: true });

  const stream: Duplex = new Duplex({
    read: () => child.stdout.resume(),
    write: (data: Buffer, _encoding, done) =>
      // A broken pipe is left for the command's exit to explain.
      child.stdin.write(data, () => {
        done();
      }),
    destroy(error, done) {
      stop(child);
      void askpass.close();
      done(error);
    },
  });

  let stderr = '';
  child.stderr.on('data', (data: Buffer) => (stderr = (stderr + data.toString()).slice(-KEPT_STDERR_CHARACTERS)));
  child.stdout.on('data', (data: Buffer) => stream.push(data) || child.stdout.pause());
  child.stdin.on('error', () => undefined);
  child.on('error', (error) => stream.destroy(explainProxyFailure(error.message, place)));
  child.on('close', () => stream.destroy(explainProxyFailure(stderr, place)));
  return stream;
}

function stop(child: ChildProcessWithoutNullStreams): void {
  child.stdin.destroy();
  child.stdout.destroy();
  if (child.pid === undefined || child.exitCode !== null || child.signalCode !== null) return;
  try {
    if (process.platform === 'win32') child.kill();
    else process.kill(-child.pid, 'SIGHUP');
  } catch {
    // It has ended by itself.
  }
}

/** Most ProxyCommands run ssh, whose last words say which gateway failed, and how. */
export function explainProxyFailure(stderr: string, destination: string): Problem {
  const via = (gateway: string): string => `${gateway}, on the way to ${destination},`;

  const [, unknown] = /Could not resolve hostname (\S+):/.exec(stderr) ?? [];
  if (unknown) return new Problem('host-unknown', { place: via(unknown), hostname: unknown });

  const [, changed] = /Host key for (\S+) has changed/i.exec(stderr) ?? [];
  if (changed) {
    const removal = commandLine(['ssh-keygen', '-R', changed]);
    return new Problem('host-key-changed', { place: via(changed), removal });
  }
  if (stderr.includes('Host key verification failed')) {
    return new Problem('host-key-untrusted', { place: via('the gateway') });
  }

  const [, user, refuser] = /^(\S+)@(\S+): Permission denied/m.exec(stderr) ?? [];
  if (user && refuser) return new Problem('auth-refused', { place: via(refuser), user, tried: [] });

  const [, unreachable, words] = /connect to host (\S+) port \d+: ([^\r\n]+)/.exec(stderr) ?? [];
  if (unreachable && words) return new Problem('host-unreachable', { place: via(unreachable), words });

  return new Problem('proxy-command-failed', { place: destination, words: lastLines(stderr) });
}
