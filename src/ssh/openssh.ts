import { execFile } from 'node:child_process';
import type { CommandResult } from '../base/host';
import { Problem } from '../base/problem';

const TIME_LIMIT_MS = 30_000;

/** Asks one of OpenSSH's programs on this computer a question about `place`. */
export function runOpenSsh(
  program: 'ssh' | 'ssh-keygen',
  args: readonly string[],
  place: string,
  signal: AbortSignal,
): Promise<CommandResult> {
  return new Promise((resolve, reject) => {
    const options = { signal, timeout: TIME_LIMIT_MS, windowsHide: true };
    execFile(program, args, options, (error, stdout, stderr) => {
      if (signal.aborted) reject(signal.reason as Error);
      else if (error?.code === 'ENOENT') reject(new Problem('ssh-missing', { place }));
      else resolve({ status: error ? Number(error.code) || 255 : 0, stdout, stderr });
    });
  });
}
