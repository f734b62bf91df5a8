import { randomInt } from 'node:crypto';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { Duplex } from 'node:stream';
import { AddressGuard } from './addressGuard';
import type { ToolCookies } from './cookies';
import { answerCookieScript } from './cookieScript';
import { COOKIE_ATTRIBUTES, ENTRY_PATH, Guard, OWN_PATH, type Entry } from './guard';
import { listenOnLoopback, type Listener } from './loopback';
import { refuseUpgrade, sendEntryPage, sendFailure, sendOwn, sendRefusal } from './pages';
import { Relay } from './relay';
import type { SignIn } from './signIn';
import { Tickets } from './tickets';
import type { Upstream } from './upstream';

const LINK_PATH = `${OWN_PATH}open/`;
const LINK_LIFETIME_MS = 10 * 60_000;
/** From the link's page to the entry that it chooses. */
const ONWARD_LIFETIME_MS = 60_000;
const NAME_PROBE_MS = 2000;
/** Each new connection costs a look at the browser's open files. */
const KEEP_ALIVE_MS = 5 * 60_000;
/** Browsers refuse some of the ports below it. */
const LOWEST_PORT = 10_081;
const PORT_TRIES = 6;

/** What the entrance has in common with the proxy's named one. */
interface ProxyParts {
  readonly namedOrigin: string;
  readonly entries: Tickets<Entry>;
  readonly upstream: Upstream;
  readonly cookies: ToolCookies;
  readonly signIn: SignIn;
  readonly onUse: (use: ServerResponse | Duplex) => void;
}

/** The way in at 127.0.0.1, for a browser that cannot resolve the proxy's name. Any other is sent on to that name. */
export class AddressEntrance {
  private readonly links = new Tickets<Entry>();
  private readonly guard: Guard;
  private readonly addressGuard: AddressGuard;
  private readonly relay: Relay;

  private constructor(
    private readonly proxy: ProxyParts,
    private readonly listener: Listener,
  ) {
    // This guard's cookie is another than the named one's, and opens nothing there.
    this.guard = new Guard(`127.0.0.1:${listener.port}`, proxy.entries);
    this.addressGuard = new AddressGuard(this.guard);
    this.relay = new Relay(this.guard.origin, proxy.upstream, proxy.cookies, proxy.signIn, { isHostShared: true });
  }

  static async start(proxy: ProxyParts): Promise<AddressEntrance> {
    const server = createServer({ requestTimeout: 0, keepAliveTimeout: KEEP_ALIVE_MS });
    // Whoever foresaw the port could have left a page or a service worker at that origin. macOS hands ports out in order.
    const ports = Array.from({ length: PORT_TRIES }, () => randomInt(LOWEST_PORT, 65_536));
    const listener = await listenOnLoopback(ports, (socket) => server.emit('connection', socket));
    const entrance = new AddressEntrance(proxy, listener);
    server.on('request', (request, response) => {
      entrance.answer(request, response).catch((error: unknown) => sendFailure(response, error));
    });
    server.on('upgrade', (request, socket, head) => {
      socket.on('error', () => socket.destroy());
      entrance.upgrade(request, socket, head).catch(() => socket.destroy());
    });
    return entrance;
  }

  /** A URL that lets one tab in, once. */
  invite(path: string | undefined): string {
    return this.guard.origin + LINK_PATH + this.links.issue({ viewer: 'tab', path }, LINK_LIFETIME_MS);
  }

  close(): void {
    this.listener.close();
  }

  private async answer(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const { url = '' } = request;
    if (url.startsWith(LINK_PATH)) this.followLink(request, response);
    else if (url.startsWith(ENTRY_PATH)) await this.enter(request, response);
    else await this.serve(request, response);
  }

  private async serve(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const { url = '', method } = request;
    const verdict = await this.addressGuard.judge(request);
    if (verdict === 'unconfirmed' && method === 'GET') {
      sendConfirmation(response);
    } else if (verdict !== 'admitted') {
      sendRefusal(response);
    } else if (url.startsWith(OWN_PATH)) {
      await answerCookieScript(request, response, this.proxy.cookies);
    } else if (!response.destroyed) {
      this.proxy.onUse(response);
      await this.relay.request({ request, response, viewer: 'tab' });
    }
  }

  private async upgrade(request: IncomingMessage, socket: Duplex, head: Buffer): Promise<void> {
    if ((await this.addressGuard.judge(request)) !== 'admitted') {
      refuseUpgrade(socket);
    } else if (!socket.destroyed) {
      this.proxy.onUse(socket);
      this.relay.upgrade(request, socket, head, 'tab');
    }
  }

  /** The page tries a name that is no secret, since a browser that cannot resolve it asks the network for it. */
  private followLink(request: IncomingMessage, response: ServerResponse): void {
    const ticket = request.url?.slice(LINK_PATH.length) ?? '';
    const entry = this.guard.isPlainVisit(request) ? this.links.redeem(ticket) : undefined;
    if (!entry) {
      sendRefusal(response);
      return;
    }
    const onward = ENTRY_PATH + this.proxy.entries.issue(entry, ONWARD_LIFETIME_MS);
    const script = `
      fetch('http://probe.localhost:${this.listener.port}/', { mode: 'no-cors', signal: AbortSignal.timeout?.(${NAME_PROBE_MS}) })
        .then(() => '${this.proxy.namedOrigin}', () => '')
        .then((origin) => location.replace(origin + '${onward}'))`;
    response.setHeader('referrer-policy', 'no-referrer');
    sendOwn(response, 200, 'text/html', `<!doctype html><script>${script}</script>`);
  }

  private async enter(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const entry = this.guard.redeem(request);
    if (!entry) {
      sendRefusal(response);
    } else if (await this.addressGuard.enrol(request)) {
      response.setHeader('set-cookie', `${this.guard.cookieFor('tab')}; Path=/; HttpOnly; ${COOKIE_ATTRIBUTES.tab}`);
      sendEntryPage(response, this.guard.origin + this.proxy.signIn.pathTowards(entry.path), 'origin');
    } else {
      const text =
        'Remote Profiler could not tell, with lsof, that this browser is yours. Open a new link in Chrome or Firefox.';
      sendOwn(response, 403, 'text/plain', text);
    }
  }
}

/** The click makes it a visit from one of this origin's own pages. */
function sendConfirmation(response: ServerResponse): void {
  const text = 'This address leads to a tool that can run programs as you. If you meant to open it,';
  response.setHeader('x-frame-options', 'DENY');
  sendOwn(
    response,
    403,
    'text/html',
    `<!doctype html><title>Remote Profiler</title><p>${text} <a href="">continue</a>.`,
  );
}
