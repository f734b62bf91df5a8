import { once } from 'node:events';
import { rmSync } from 'node:fs';
import { mkdtemp, writeFile } from 'node:fs/promises';
import { createServer, type Socket } from 'node:net';
import { tmpdir } from 'node:os';
import { posix, win32 } from 'node:path';
import type { Computer } from '../../base/computer';
import { commandLine } from '../../base/shell';

/** A program that ssh can run, and that calls back into this process through a private socket. */
export interface Helper {
  readonly program: string;
  close(): void;
}

export interface HelperFiles {
  readonly address: string;
  readonly script: string;
  readonly program: string;
  readonly programText: string;
}

/** `node` may be VS Code's own executable, which then has to be told to act as Node.js. */
export function helperFiles(directory: string, node: string, platform: NodeJS.Platform): HelperFiles {
  if (platform === 'win32') {
    const [address, script] = [`\\\\.\\pipe\\${win32.basename(directory)}`, win32.join(directory, 'helper.cjs')];
    const words = [node, script, address].map((word) => `"${word.replaceAll('%', '%%')}"`);
    const programText = `@set ELECTRON_RUN_AS_NODE=1\r\n@${words.join(' ')} %*\r\n`;
    return { address, script, program: win32.join(directory, 'helper.cmd'), programText };
  }
  const [address, script] = [posix.join(directory, 'socket'), posix.join(directory, 'helper.cjs')];
  const programText = `#!/bin/sh\nELECTRON_RUN_AS_NODE=1 exec ${commandLine([node, script, address])} "$@"\n`;
  return { address, script, program: posix.join(directory, 'helper'), programText };
}

/** `code` is the helper's JavaScript, in which `socket` leads to `onCall`. */
export async function startHelper(
  code: string,
  onCall: (socket: Socket) => void,
  { platform }: Computer,
): Promise<Helper> {
  const directory = await mkdtemp(`${tmpdir()}/rp-`);
  const { address, script, program, programText } = helperFiles(directory, process.execPath, platform);
  await writeFile(script, `const socket = require('net').connect(process.argv[2]);\n${code}`);
  await writeFile(program, programText, { mode: 0o700 });

  const server = createServer((socket) => onCall(socket.on('error', () => socket.destroy())));
  await once(server.listen(address), 'listening');
  return {
    program,
    close() {
      server.close();
      rmSync(directory, { recursive: true, force: true });
    },
  };
}
