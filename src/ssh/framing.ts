import { randomBytes } from 'node:crypto';
import type { CommandResult } from '../base/host';
import { quote } from '../base/shell';

/** What the login shell is given to parse. bash, zsh, tcsh and fish agree on it, and on little else. */
export const SHELL_COMMAND = 'exec /bin/sh';

/**
 * A command line that runs `script`, for when standard input has other work. The script is in octal
 * escapes, so that no login shell finds anything in it to interpret.
 */
export function inlineCommand(script: string): string {
  const escape = (byte: string): string => `\\${byte.charCodeAt(0).toString(8).padStart(3, '0')}`;
  const escaped = Buffer.from(script)
    .toString('latin1')
    .replace(/[^\w /.:=,]/g, escape);
  return `${SHELL_COMMAND} -c 'eval "$(printf "${escaped}")"'`;
}

export interface FramedScript {
  /** What to send to the standard input of `SHELL_COMMAND`. */
  readonly input: string;
  /** The script's own output, without banners. Undefined when the script did not run to its end. */
  unframe(stdout: string, stderr: string): CommandResult | undefined;
}

export function frame(script: string, inLoginShell = false): FramedScript {
  const mark = `${randomBytes(12).toString('hex')}:`;
  const marked = `printf ${mark}; printf ${mark} >&2; (\n${script}\n) </dev/null; printf ${mark}%s: $?; printf ${mark} >&2`;
  const command = inLoginShell ? `bash -l -c 'exec /bin/sh -c "$1"' bash ${quote(marked)} </dev/null` : marked;

  return {
    // The braces keep a script that was cut short from running at all.
    input: `{ ${command}\n}\n`,
    unframe(stdout, stderr) {
      const [, output, ending] = stdout.split(mark);
      const status = /^(\d+):/.exec(ending ?? '')?.[1];
      if (output === undefined || status === undefined) return undefined;
      return { status: Number(status), stdout: output, stderr: stderr.split(mark)[1] ?? '' };
    },
  };
}
