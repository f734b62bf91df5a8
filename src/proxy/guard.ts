import { timingSafeEqual } from 'node:crypto';
import type { IncomingMessage } from 'node:http';
import { newSecret, Tickets } from './tickets';

/** A frame inside the editor's panel, or a page of its own in a browser. */
export type Viewer = 'frame' | 'tab';

export interface Entry {
  readonly viewer: Viewer;
  /** Where to go after entering. The tool's start page when undefined. */
  readonly path: string | undefined;
}

/** Paths that the proxy answers itself. */
export const OWN_PATH = '/.remote-profiler/';
export const ENTRY_PATH = `${OWN_PATH}enter/`;
export const OWN_COOKIE = 'remote-profiler-';

/** Inside a webview every cookie is third-party. Safari, though, drops Secure cookies on http. */
export const COOKIE_ATTRIBUTES: Readonly<Record<Viewer, string>> = {
  frame: 'SameSite=None; Secure; Partitioned',
  tab: 'SameSite=Strict',
};

/** A frame loads at once, while a link for a tab may wait in a terminal. */
const ENTRY_LIFETIME_MS: Readonly<Record<Viewer, number>> = { frame: 60_000, tab: 10 * 60_000 };

/** Whoever gets through can run programs as the user, so it admits only the viewers that it invited. */
export class Guard {
  readonly origin: string;
  private readonly secret = newSecret();

  constructor(
    readonly host: string,
    private readonly entries = new Tickets<Entry>(),
  ) {
    this.origin = `http://${host}`;
  }

  /** A URL that lets one viewer in, once. */
  invite(entry: Entry): string {
    return this.origin + ENTRY_PATH + this.entries.issue(entry, ENTRY_LIFETIME_MS[entry.viewer]);
  }

  /** Spends the invitation that `request` carries. */
  redeem(request: IncomingMessage): Entry | undefined {
    return this.isPlainVisit(request) ? this.entries.redeem(request.url?.slice(ENTRY_PATH.length) ?? '') : undefined;
  }

  /** All that is asked of a request that brings a ticket instead of the cookie. */
  isPlainVisit({ headers, method }: IncomingMessage): boolean {
    return headers.host === this.host && method === 'GET';
  }

  /** The name and value of a viewer's cookie. Cookies ignore ports, so the name has the port in it. */
  cookieFor(viewer: Viewer): string {
    return `${OWN_COOKIE}${viewer}-${new URL(this.origin).port}=${this.secret}`;
  }

  /** Who sent `request`, or undefined if it is to be refused. */
  admit({ headers, method, url }: IncomingMessage): Viewer | undefined {
    const site = headers['sec-fetch-site'];
    if (headers.host !== this.host || !url?.startsWith('/')) return undefined;
    if (site !== undefined && site !== 'same-origin' && site !== 'none') return undefined;

    const isRead = (method === 'GET' || method === 'HEAD') && headers.upgrade === undefined;
    const isOwnOrigin =
      headers.origin === this.origin ||
      (headers.origin === undefined && isRead) ||
      // What a browser sends for a form on a page with "Referrer-Policy: no-referrer".
      (headers.origin === 'null' && site === 'same-origin');
    if (!isOwnOrigin) return undefined;

    const cookies = (headers.cookie ?? '').split(/;\s*/).map((cookie) => Buffer.from(cookie));
    return (['frame', 'tab'] as const).find((viewer) => {
      const expected = Buffer.from(this.cookieFor(viewer));
      return cookies.some((cookie) => cookie.length === expected.length && timingSafeEqual(cookie, expected));
    });
  }
}
