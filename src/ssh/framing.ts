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

/** What a script's reply is made of, and how to read it. */
export interface FramedScript {
  /** Starts each line of the reply. */
  readonly tag: string;
  /** What to send to the standard input of `SHELL_COMMAND`. The shell is free for the next script at once. */
  readonly input: string;
  /** Ends the reply, once that is decoded. */
  readonly endMark: string;
  /** The script's own output. Undefined when the script did not run to its end. */
  unframe(reply: string): CommandResult | undefined;
}

/**
 * Replies share one stream, so they go in tagged lines that are short enough for a pipe to take whole. A small reply
 * is then one write, which matters: a jump host's sshd holds back a second write until the first is acknowledged.
 */
const TO_TAGGED_LINES = `base64 -w 4000 | awk -v tag="$rp_tag" '{ print tag, $0; fflush() }'`;
const TAGGED_LINE = /([\da-f]{24}) ([\w+/=]+)$/;

/** Standard error is sent after standard output, on the same stream, so that one mark ends both. */
export function frame(script: string, { hasPulse }: RunOptions = {}): FramedScript {
  const tag = randomBytes(12).toString('hex');
  const [mark, endMark] = [`${tag}:`, `${tag}.`];
  const marked = [
    `{ rp_errors=$(eval ${quote(script)} </dev/null 2>&1 >&3 3>&-); rp_status=$?; } 3>&1`,
    `printf '${mark}%s${mark}%s${endMark}' $rp_status "$rp_errors"`,
  ].join('\n');

  return {
    tag,
    // The brackets keep a script that was cut short from running at all, and the shell from collecting finished jobs.
    input: `(rp_tag=${tag}; { ${marked}\n} | ${TO_TAGGED_LINES} &)${hasPulse ? ' 4>&1' : ''}\n`,
    endMark,
    unframe(reply) {
      const [stdout = '', status, rest] = reply.split(mark);
      if (!rest?.endsWith(endMark)) return undefined;
      return { status: Number(status), stdout, stderr: rest.slice(0, -endMark.length) };
    },
  };
}

/** A piece of a reply. Undefined for any other line, such as a banner. */
export function readTaggedLine(line: string): { tag: string; data: Buffer } | undefined {
  const [, tag, base64] = TAGGED_LINE.exec(line) ?? [];
  return tag && base64 ? { tag, data: Buffer.from(base64, 'base64') } : undefined;
}
