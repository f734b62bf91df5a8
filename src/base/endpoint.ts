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
