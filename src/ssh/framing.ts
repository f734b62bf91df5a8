import { randomBytes } from 'node:crypto';
import type { CommandResult, RunOptions } from '../base/host';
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
  /** What the shell prints when it is ready for another. */
  readonly lastWords: string;
  /** The script's own output, without banners. Undefined when the script did not run to its end. */
  unframe(output: string): CommandResult | undefined;
}

/** A jump host's sshd holds back a second small write until the first is acknowledged, so a reply goes in one. */
const COALESCE = 'dd ibs=65536 obs=65536 2>/dev/null';

/** Standard error is sent after standard output, on the same stream, so that one mark ends both. */
export function frame(script: string, { inLoginShell, hasPulse }: RunOptions = {}): FramedScript {
  const id = randomBytes(12).toString('hex');
  const [mark, lastWords] = [`${id}:`, `${id}.`];
  const marked = [
    `rp_script() (\n${script}\n)`,
    `{ printf ${mark}`,
    `{ rp_errors=$(rp_script </dev/null 2>&1 >&3 3>&-); rp_status=$?; } 3>&1`,
    `printf '${mark}%s${mark}%s${mark}${lastWords}' $rp_status "$rp_errors"; } | ${COALESCE}`,
  ].join('\n');
  // A profile file may end the login shell before it gets to the script.
  const loginShell = `bash -l -c 'exec /bin/sh -c "$1"' bash ${quote(marked)} </dev/null; printf ${lastWords}`;

  return {
    // The braces keep a script that was cut short from running at all.
    input: `{ ${inLoginShell ? loginShell : marked}\n}${hasPulse ? ' 4>&1' : ''}\n`,
    lastWords,
    unframe(output) {
      const [, stdout = '', status, stderr = '', after] = output.split(mark);
      return after === undefined ? undefined : { status: Number(status), stdout, stderr };
    },
  };
}
