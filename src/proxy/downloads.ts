import type { IncomingMessage, ServerResponse } from 'node:http';
import { text } from 'node:stream/consumers';
import { OWN_PATH, type Guard } from './guard';
import { sendOwn, sendRefusal } from './pages';
import type { Relay } from './relay';
import { Tickets } from './tickets';

export const DOWNLOAD_PATH = `${OWN_PATH}download/`;
const LIFETIME_MS = 60_000;

/**
 * Chromium sends no partitioned cookie for a frame's <a download>, so the guard would refuse it. The
 * frame's script first trades the link's path for a URL that works once without the cookie.
 */
export class Downloads {
  private readonly tickets = new Tickets<{ path: string; cookie: string | undefined }>();

  constructor(
    private readonly guard: Guard,
    private readonly relay: Relay,
  ) {}

  async answer(request: IncomingMessage, response: ServerResponse): Promise<void> {
    if (request.method === 'POST' && this.guard.admit(request)) {
      sendOwn(response, 200, 'text/plain', this.urlFor(await text(request), request.headers.cookie));
      return;
    }

    const [ticket = ''] = request.url?.slice(DOWNLOAD_PATH.length).split('/') ?? [];
    const download = this.guard.isPlainVisit(request) ? this.tickets.redeem(ticket) : undefined;
    if (!download) {
      sendRefusal(response);
      return;
    }
    request.url = download.path;
    request.headers.cookie = download.cookie;
    await this.relay.request({
      request,
      response,
      viewer: 'frame',
      redirectTo: (path) => this.urlFor(path, download.cookie),
    });
  }

  /** It ends in the file's name, from which the browser names the download. */
  private urlFor(path: string, cookie: string | undefined): string {
    const name = path.replace(/\?.*/, '').split('/').at(-1) ?? '';
    return `${this.guard.origin}${DOWNLOAD_PATH}${this.tickets.issue({ path, cookie }, LIFETIME_MS)}/${name}`;
  }
}
