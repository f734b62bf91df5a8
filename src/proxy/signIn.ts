import type { IncomingMessage } from 'node:http';
import type { Endpoint } from '../base/endpoint';

/** Knows whether a visit should start at the tool's token URL, which may work only once. */
export class SignIn {
  private isAttempted = false;
  private isDone = false;

  constructor(private readonly endpoint: Endpoint) {}

  get startPath(): string {
    return this.isDone ? this.endpoint.homePath : (this.endpoint.signInPath ?? this.endpoint.homePath);
  }

  /** A page that is asked for before the token has been shown would only lead to a login that cannot be passed. */
  pathTowards(wanted: string | undefined): string {
    return wanted !== undefined && (this.isAttempted || this.endpoint.signInPath === undefined)
      ? wanted
      : this.startPath;
  }

  /** Watches each reply. True when it turns the token down, as it will if another window spent it. */
  isTokenRefused(path: string, reply: IncomingMessage): boolean {
    const hasToken = path === this.endpoint.signInPath;
    const isRefused = hasToken && (reply.statusCode ?? 0) >= 400 && (reply.statusCode ?? 0) < 500;
    this.isAttempted ||= hasToken;
    this.isDone ||= isRefused || (this.isAttempted && reply.headers['set-cookie'] !== undefined);
    return isRefused;
  }
}
