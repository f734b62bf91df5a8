import type { Duplex } from 'node:stream';
import type { TerminalSize } from '../base/host';

/** A remote command. Destroying the stream ends the session. */
export interface Session {
  readonly stream: Duplex;
  /** Resolves when the session is over. */
  readonly stderr: Promise<string>;
  readonly resize?: (size: TerminalSize) => void;
}

export type Target = { readonly hostname: string; readonly port: number } | { readonly socketPath: string };

/** The channels of one login, whichever client made it. Opening one may reject with a `Refusal`. */
export interface Transport {
  readonly client: 'the built-in client' | 'OpenSSH' | 'your ControlMaster' | 'a local shell';
  /** Aborts when the login is over. */
  readonly ended: AbortSignal;
  /** Since the server was last heard from, where that is known. It is asked for a sign of life every 3 s. */
  readonly silentSeconds: number;
  openSession(command: string, hasTerminal: boolean, signal: AbortSignal): Promise<Session>;
  dial(target: Target, signal: AbortSignal): Promise<Duplex>;
  close(): void;
}

/** The server would not open a channel. The message is in its words. */
export class Refusal extends Error {
  constructor(
    words: string,
    readonly isProhibited = false,
  ) {
    super(words);
  }
}

export const TERMINAL_TYPE = 'xterm-256color';
