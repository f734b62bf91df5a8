import { once } from 'node:events';
import { rmSync } from 'node:fs';
import { mkdtemp, writeFile } from 'node:fs/promises';
import { createServer, type Socket } from 'node:net';
import { tmpdir } from 'node:os';
import { posix, win32 } from 'node:path';
import type { Computer } from '../../base/computer';
import { commandLine, quote } from '../../base/shell';
import { runsCygwinSsh } from './windowsPrograms';

/** How an ssh starts other programs. `cygwin` is the way of POSIX on Windows, as in Git's ssh. */
export type SshKind = 'posix' | 'windows' | 'cygwin';

/** What an ssh is told, so that it starts a helper. */
interface HelperLaunch {
  /** For SSH_ASKPASS. */
  readonly program: string;
  /** For ProxyCommand. */
  readonly command: string;
  /** To be added to ssh's environment. */
  readonly env: Computer['env'];
}

/** A program that ssh can run, and that calls back into this process through a private socket. */
interface Helper extends HelperLaunch {
  close(): void;
}

interface HelperFiles extends HelperLaunch {
  readonly address: string;
  readonly script: string;
  /** Where `program` is a file of ours, its text. */
  readonly programText?: string;
}

/** The kind of ssh that a command line runs. */
export function sshKindOf(command: string, { platform, env }: Computer): SshKind {
  if (platform !== 'win32') return 'posix';
  return runsCygwinSsh(command, env) ? 'cygwin' : 'windows';
}

/** `node` may be VS Code's own executable, which has to be told to act as Node.js, and to take no options after `--`. */
export function helperFiles(directory: string, node: string, kind: SshKind): HelperFiles {
  const address = kind === 'posix' ? posix.join(directory, 'socket') : `\\\\.\\pipe\\${win32.basename(directory)}`;
  if (kind === 'windows') {
    // A batch file would put a server's words through cmd.exe. OpenSSH for Windows hands a value that starts with a
    // quote to CreateProcess as it is (build_commandline_string, in its misc.c), so no file is needed in between.
    const script = win32.join(directory, 'helper.cjs');
    const command = `"${node}" "${script}" --`;
    return { address, script, program: command, command, env: { ELECTRON_RUN_AS_NODE: '1' } };
  }

  const slashed = (path: string): string => (kind === 'cygwin' ? path.replaceAll('\\', '/') : path);
  const [script, program] = [`${slashed(directory)}/helper.cjs`, `${slashed(directory)}/helper`];
  // MSYS2 rewrites an argument that looks like a path.
  const variables = `ELECTRON_RUN_AS_NODE=1${kind === 'cygwin' ? " MSYS2_ARG_CONV_EXCL='*'" : ''}`;
  const programText = `#!/bin/sh\n${variables} exec ${commandLine([slashed(node), script])} -- "$@"\n`;
  return { address, script, program, programText, command: quote(program), env: {} };
}

/** `code` is the helper's JavaScript, in which `socket` leads to `onCall`, and `args` is what ssh has passed. */
export async function startHelper(code: string, onCall: (socket: Socket) => void, kind: SshKind): Promise<Helper> {
  const directory = await mkdtemp(`${tmpdir()}/rp-`);
  const { address, script, programText, ...launch } = helperFiles(directory, process.execPath, kind);
  const start = `const socket = require('net').connect(${JSON.stringify(address)}), args = process.argv.slice(3);`;
  await writeFile(script, `${start}\n${code}`);
  if (programText !== undefined) await writeFile(launch.program, programText, { mode: 0o700 });

  const server = createServer((socket) => onCall(socket.on('error', () => socket.destroy())));
  await once(server.listen(address), 'listening');
  return {
    ...launch,
    close() {
      server.close();
      rmSync(directory, { recursive: true, force: true });
    },
  };
}
