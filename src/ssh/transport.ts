import type { Duplex, Readable } from 'node:stream';
import type { TerminalSize } from '../base/host';

/** A remote command. Destroying the stream ends the session. */
export interface Session {
  readonly stream: Duplex;
  /** Resolves when the session is over. */
  readonly stderr: Promise<string>;
  readonly resize?: (size: TerminalSize) => void;
}

export type ChannelTarget = { readonly hostname: string; readonly port: number } | { readonly socketPath: string };

/** The channels of one login, whichever client made it. Opening one may reject with a `ChannelRefused`. */
export interface Transport {
  readonly client: 'the built-in client' | 'OpenSSH' | 'your ControlMaster' | 'a local shell';
  /** Aborts when the login is over. */
  readonly ended: AbortSignal;
  /** Since the server was last heard from, where that is known. It is asked for a sign of life every 3 s. */
  readonly silentSeconds: number;
  openSession(command: string, hasTerminal: boolean, signal: AbortSignal): Promise<Session>;
  dial(target: ChannelTarget, signal: AbortSignal): Promise<Duplex>;
  close(): void;
}

/** The server would not open a channel. The message is in its words. */
export class ChannelRefused extends Error {
  constructor(
    detail: string,
    readonly isProhibited = false,
  ) {
    super(detail);
  }
}

export const TERMINAL_TYPE = 'xterm-256color';

const KEPT_CHARACTERS = 1 << 16;

/** Reads `stream` for as long as it lasts, and returns a way to see the last of what it has said. */
export function keepTail(stream: Readable): () => string {
  let tail = '';
  stream.setEncoding('utf8').on('data', (text: string) => (tail = (tail + text).slice(-KEPT_CHARACTERS)));
  return () => tail;
}
