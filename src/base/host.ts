import type { Duplex } from 'node:stream';

export interface CommandResult {
  readonly status: number;
  readonly stdout: string;
  readonly stderr: string;
}

export interface RunOptions {
  readonly signal?: AbortSignal;
  /** Gives the script descriptor 4. One that waits writes blank lines there, and learns from a failure that its session is over. */
  readonly hasPulse?: boolean;
}

/** A machine that runs POSIX shell scripts and opens streams to ports. */
export interface Host {
  run(script: string, options?: RunOptions): Promise<CommandResult>;
  dial(hostname: string, port: number, signal: AbortSignal): Promise<Duplex>;
}

/** Opens one stream to a fixed destination. Routes make one, and the proxy uses one. */
export type Dial = (signal: AbortSignal) => Promise<Duplex>;

export interface TerminalSize {
  readonly columns: number;
  readonly rows: number;
}

/** A program on a remote terminal. Destroying the stream hangs up. */
export interface Terminal {
  readonly stream: Duplex;
  resize(size: TerminalSize): void;
}

/** Where a web server listens on its node, and how to enter it. */
export interface Endpoint {
  /** An IP address of the node: loopback, unless the server listens only on another. */
  readonly address: string;
  readonly port: number;
  readonly isSecure: boolean;
  /** Whether other machines can reach it too. */
  readonly isOnNetwork: boolean;
  /** SHA-256 fingerprints of the certificates that it may show. */
  readonly pins: readonly string[];
  readonly homePath: string;
  /** A path with a token in it. One request may spend the token, so only a user's visit goes there. */
  readonly signInPath?: string | undefined;
}
