import type { IncomingHttpHeaders, IncomingMessage, ServerResponse } from 'node:http';
import { pipeline, type Duplex } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { isProblem, messageOf } from '../base/problem';
import type { ToolCookies } from './cookies';
import { COOKIE_SCRIPT_PATH } from './cookieScript';
import type { Viewer } from './guard';
import { forSharedHost, ownPathOf, toBrowserHeaders, toToolHeaders, type Origins } from './headers';
import { askForWholePage, FRAME_SCRIPT_PATH, planInjection } from './inject';
import { sendOwn } from './pages';
import type { SignIn } from './signIn';
import type { ConnectionChoice, Upstream } from './upstream';

const LARGEST_KEPT_BODY = 256 * 1024;
const NO_BODY = Buffer.alloc(0);

interface Exchange {
  readonly request: IncomingMessage;
  readonly response: ServerResponse;
  readonly viewer: Viewer;
  /** The URL to send the browser to, when the tool redirects it to a path of its own. */
  readonly redirectTo?: (path: string) => string;
}

/** In a tab or a frame of one. A browser that does not say what it is fetching still says what it wants. */
function isPage({ headers: { 'sec-fetch-dest': destination, accept } }: IncomingMessage): boolean {
  return destination === undefined
    ? accept?.startsWith('text/html') === true
    : /^(document|i?frame)$/.test(destination);
}

/** Carries admitted requests to the tool and its answers back, as streams and with no time limit. */
export class Relay {
  private readonly origins: Origins;
  /** Other servers have the proxy's host, so no cookie passes between the browser and the tool. */
  private readonly isHostShared: boolean;

  constructor(
    proxyOrigin: string,
    private readonly upstream: Upstream,
    private readonly cookies: ToolCookies,
    private readonly signIn: SignIn,
    { isHostShared = false } = {},
  ) {
    this.isHostShared = isHostShared;
    this.origins = { proxy: proxyOrigin, tool: upstream.origin };
  }

  /**
   * A server may close a kept connection just as it is taken up again. Like a browser, this then sends
   * the request once more. A body that is too large to keep for that gets a new connection at once.
   */
  async request(exchange: Exchange): Promise<void> {
    const { headers } = exchange.request;
    const isLarge = 'transfer-encoding' in headers || Number(headers['content-length']) > LARGEST_KEPT_BODY;
    if (isLarge) this.send(exchange, 'new');
    else this.send(exchange, 'kept', 'content-length' in headers ? await buffer(exchange.request) : NO_BODY);
  }

  upgrade(request: IncomingMessage, browser: Duplex, browserHead: Buffer, viewer: Viewer): void {
    const { method = 'GET', url = '/' } = request;
    const upgrade = { connection: 'Upgrade', upgrade: request.headers.upgrade };
    const outgoing = this.upstream.request(method, url, { ...this.toolHeaders(request), ...upgrade }, 'new');
    browser.once('close', () => outgoing.destroy());

    outgoing.on('upgrade', (reply, tool, toolHead) => {
      browser.write(responseHead(reply, { ...this.browserHeaders(url, reply, viewer), ...upgrade }));
      browser.write(toolHead);
      if (browserHead.length > 0) tool.write(browserHead);
      join(browser, tool);
      join(tool, browser);
    });
    outgoing.on('response', (reply) => {
      browser.write(responseHead(reply, { ...this.browserHeaders(url, reply, viewer), connection: 'close' }));
      pipeline(reply, browser, () => browser.destroy());
    });
    outgoing.on('error', () => browser.end('HTTP/1.1 502 Bad Gateway\r\nconnection: close\r\n\r\n'));
    outgoing.end();
  }

  private send(exchange: Exchange, connection: ConnectionChoice, body?: Buffer): void {
    const { request, response } = exchange;
    const { method = 'GET', url = '/' } = request;
    if (response.destroyed) return;
    const headers = this.scriptFor(exchange) ? askForWholePage(this.toolHeaders(request)) : this.toolHeaders(request);
    const outgoing = this.upstream.request(method, url, headers, connection);

    response.once('close', () => {
      if (!response.writableFinished || !outgoing.writableFinished) outgoing.destroy();
    });

    outgoing.on('response', (reply) => {
      try {
        this.answer(exchange, reply);
      } catch {
        // Node reads some replies that it refuses to write, such as one with the status 099.
        response.destroy();
      }
    });

    outgoing.on('error', (error: NodeJS.ErrnoException) => {
      if (response.headersSent || response.destroyed) {
        if (!response.writableEnded) response.destroy();
      } else if (outgoing.reusedSocket && !error.code?.startsWith('HPE_')) {
        this.send(exchange, 'new', body);
      } else {
        request.resume();
        sendOwn(response, 502, 'text/plain', isProblem(error) ? `${error.message}\n${error.remedy}` : messageOf(error));
      }
    });

    if (body) outgoing.end(body);
    else request.on('data', this.upstream.replyLimits.noteTransfer).pipe(outgoing);
  }

  private answer(exchange: Exchange, reply: IncomingMessage): void {
    const { request, response, viewer, redirectTo } = exchange;
    const { url = '/' } = request;
    const headers = this.browserHeaders(url, reply, viewer);
    const detour = this.signIn.detourFor(request, reply);
    if (detour !== undefined) {
      reply.resume();
      response.writeHead(302, { location: this.origins.proxy + detour, 'set-cookie': headers['set-cookie'] }).end();
      return;
    }

    const target = redirectTo && ownPathOf(headers.location, this.origins.proxy + url);
    if (target) headers.location = redirectTo(target);
    const script = this.scriptFor(exchange);
    const isShown = script !== undefined && headers.location === undefined && reply.statusCode !== 204;
    const injection = isShown ? planInjection(headers, this.origins.proxy, script) : undefined;

    response.writeHead(reply.statusCode ?? 502, injection?.headers ?? headers);
    // An event stream may send nothing after its headers for a long while.
    if (reply.headers['content-length'] === undefined) response.flushHeaders();
    // If the tool dies midway the response is destroyed, so the browser does not take it for whole.
    if (injection) pipeline([reply, ...injection.transforms, response], () => undefined);
    else pipeInBatches(reply.on('data', this.upstream.replyLimits.noteTransfer), response);
  }

  /** The path of the script that goes into the page, if it is one that gets any. */
  private scriptFor({ request, viewer }: Exchange): string | undefined {
    if (request.method === 'HEAD') return undefined;
    if (this.isHostShared) return isPage(request) ? COOKIE_SCRIPT_PATH : undefined;
    return viewer === 'frame' && request.headers['sec-fetch-dest'] === 'iframe' ? FRAME_SCRIPT_PATH : undefined;
  }

  private toolHeaders({ headers, url = '/' }: IncomingMessage): IncomingHttpHeaders {
    const cookie = this.isHostShared ? this.cookies.allToTool(url) : this.cookies.toTool(url, headers.cookie);
    return { ...toToolHeaders(headers, this.origins), ...(cookie !== '' && { cookie }) };
  }

  private browserHeaders(url: string, { headers }: IncomingMessage, viewer: Viewer): IncomingHttpHeaders {
    const rewritten = {
      ...toBrowserHeaders(headers, this.origins),
      'set-cookie': this.cookies.fromTool(url, headers['set-cookie'] ?? [], viewer),
    };
    return this.isHostShared ? forSharedHost(rewritten) : rewritten;
  }
}

/** TLS yields 16 kB at a time, and a system call for each would take half of a download's time. */
function pipeInBatches(reply: IncomingMessage, response: ServerResponse): void {
  reply.on('data', () => {
    const { socket } = response;
    if (socket?.writableCorked !== 0) return;
    socket.cork();
    setImmediate(() => socket.uncork());
  });
  reply.on('error', () => response.destroy()).pipe(response);
}

/** One direction of an upgraded connection. What was written still arrives after `from` closes. */
function join(from: Duplex, to: Duplex): void {
  from.pipe(to);
  from.on('error', () => to.destroy());
  from.on('close', () => to.end(() => to.destroy()));
}

function responseHead({ statusCode = 502, statusMessage = '' }: IncomingMessage, headers: IncomingHttpHeaders): string {
  const lines = Object.entries(headers).flatMap(([name, values = []]) =>
    [values].flat().map((value) => `${name}: ${value}`),
  );
  return [`HTTP/1.1 ${statusCode} ${statusMessage}`, ...lines, '', ''].join('\r\n');
}
