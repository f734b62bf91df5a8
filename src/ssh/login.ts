import type { Computer } from '../base/computer';
import type { Logger, Prompter } from '../base/environment';
import type { Hop } from './config/hop';
import type { Keyring } from './keys/keyring';

export interface ConnectOptions {
  readonly computer: Computer;
  readonly keyring: Keyring;
  readonly prompter: Prompter;
  readonly log: Logger;
  /** No method that prompts is tried, since merely starting one can send a push to the user's phone. */
  readonly isQuiet: boolean;
  /** How much longer than usual a silent link is waited for, since a new login would cost the user a code. */
  readonly extraPatienceSeconds: () => number;
  readonly signal: AbortSignal;
}

/** One attempt to log in to one hop. */
export interface Login extends ConnectOptions {
  readonly hop: Hop;
  /** The hop as problems and prompts name it. */
  readonly place: string;
  /** Public keys that take the place of known_hosts. */
  readonly pinnedKeys?: readonly Buffer[] | undefined;
}

/** The built-in client cannot make this login, and has spent no password or code on it. */
export class NeedsOpenSsh extends Error {
  constructor(readonly need: string) {
    super(`OpenSSH is needed because of ${need}`);
  }
}
