import type { IncomingMessage } from 'node:http';
import type { Endpoint } from '../base/host';

/** Leads a visit through the tool's token URL, which may work only once, and on to the page that it was meant for. */
export class SignIn {
  private isAttempted = false;
  private isDone = false;
  /** The page that the visit was meant for, until that has been shown. */
  private wanted: string | undefined;

  constructor(private readonly endpoint: Endpoint) {}

  /** A page that is asked for before the token has been shown would only lead to a login that cannot be passed. */
  pathTowards(wanted: string | undefined): string {
    this.wanted = wanted;
    return wanted !== undefined && (this.isAttempted || this.endpoint.signInPath === undefined)
      ? wanted
      : this.startPath;
  }

  /** Watches each reply, and gives the path to send the viewer to instead, if there is one. */
  detourFor({ url = '/', headers }: IncomingMessage, reply: IncomingMessage): string | undefined {
    if (this.isTokenRefused(url, reply)) return this.startPath;
    const isShown = headers['sec-fetch-mode'] === 'navigate' && reply.headers.location === undefined;
    return isShown ? this.onwardFrom(url) : undefined;
  }

  private get startPath(): string {
    return this.isDone ? this.endpoint.homePath : (this.endpoint.signInPath ?? this.endpoint.homePath);
  }

  /** Notes what a reply says of the token. The tool refuses one that another window has spent. */
  private isTokenRefused(path: string, reply: IncomingMessage): boolean {
    const hasToken = path === this.endpoint.signInPath;
    const isRefused = hasToken && (reply.statusCode ?? 0) >= 400 && (reply.statusCode ?? 0) < 500;
    this.isAttempted ||= hasToken;
    this.isDone ||= isRefused || (this.isAttempted && reply.headers['set-cookie'] !== undefined);
    return isRefused;
  }

  /** A login forgets the page that was wanted, and ends at a front page above it, such as /ui/ for /ui/r001. */
  private onwardFrom(shown: string): string | undefined {
    const { wanted } = this;
    if (shown === '/' || !wanted?.startsWith(shown)) return undefined;
    this.wanted = undefined;
    return shown === wanted ? undefined : wanted;
  }
}
