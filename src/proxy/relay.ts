import type { ClientRequest, IncomingHttpHeaders, IncomingMessage, ServerResponse } from 'node:http';
import { pipeline, type Duplex } from 'node:stream';
import { isProblem, messageOf } from '../base/problem';
import type { ToolCookies } from './cookies';
import type { Viewer } from './guard';
import { ownPathOf, toBrowserHeaders, toToolHeaders, type Origins } from './headers';
import { askForWholePage, planInjection } from './inject';
import { sendOwn } from './pages';
import type { SignIn } from './signIn';
import type { Upstream } from './upstream';

/** Carries admitted requests to the tool and its answers back, as streams and with no time limit. */
export class Relay {
  private readonly origins: Origins;

  constructor(
    proxyOrigin: string,
    private readonly upstream: Upstream,
    private readonly cookies: ToolCookies,
    private readonly signIn: SignIn,
  ) {
    this.origins = { proxy: proxyOrigin, tool: upstream.origin };
  }

  /** `redirectTo` gives the URL to send the browser to, when the tool redirects it to a path of its own. */
  request(
    request: IncomingMessage,
    response: ServerResponse,
    viewer: Viewer,
    redirectTo?: (path: string) => string,
  ): void {
    const { method = 'GET', url = '/' } = request;
    const isFramedPage = viewer === 'frame' && method !== 'HEAD' && request.headers['sec-fetch-dest'] === 'iframe';
    const headers = this.toolHeaders(request);
    const outgoing = this.upstream.request(method, url, isFramedPage ? askForWholePage(headers) : headers);
    const hasBody = 'content-length' in headers || 'transfer-encoding' in headers;

    const abandon = (): void => {
      if (!response.writableFinished || !outgoing.writableFinished) outgoing.destroy();
    };
    response.once('close', abandon);

    outgoing.on('response', (reply) => {
      const browserHeaders = this.browserHeaders(url, reply, viewer);
      if (this.signIn.isTokenRefused(url, reply)) {
        reply.resume();
        response.writeHead(302, { location: this.origins.proxy + this.signIn.startPath }).end();
        return;
      }
      const target = redirectTo && ownPathOf(browserHeaders.location, this.origins.proxy + url);
      if (target) browserHeaders.location = redirectTo(target);
      const isShown = browserHeaders.location === undefined && reply.statusCode !== 204;
      const injection = isFramedPage && isShown ? planInjection(browserHeaders, this.origins.proxy) : undefined;
      response.writeHead(reply.statusCode ?? 502, injection?.headers ?? browserHeaders);
      // An event stream may send nothing after its headers for a long while.
      if (reply.headers['content-length'] === undefined) response.flushHeaders();
      // If the tool dies midway this destroys the response, so the browser does not take it for whole.
      pipeline([reply, ...(injection?.transforms ?? []), response], () => undefined);
    });

    outgoing.on('error', (error) => {
      response.off('close', abandon);
      if (response.headersSent || response.destroyed) {
        if (!response.writableEnded) response.destroy();
      } else if (outgoing.reusedSocket && !hasBody && (method === 'GET' || method === 'HEAD')) {
        // The tool closed an idle connection just as it was taken up again.
        this.request(request, response, viewer, redirectTo);
      } else {
        request.resume();
        sendOwn(response, 502, 'text/plain', isProblem(error) ? `${error.message}\n${error.remedy}` : messageOf(error));
      }
    });

    if (hasBody) request.pipe(outgoing);
    else outgoing.end();
  }

  upgrade(request: IncomingMessage, browser: Duplex, browserHead: Buffer, viewer: Viewer): void {
    const { method = 'GET', url = '/' } = request;
    const upgrade = { connection: 'Upgrade', upgrade: request.headers.upgrade };
    const outgoing: ClientRequest = this.upstream.request(method, url, { ...this.toolHeaders(request), ...upgrade });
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

  private toolHeaders({ headers, url = '/' }: IncomingMessage): IncomingHttpHeaders {
    const cookie = this.cookies.toTool(url, headers.cookie);
    return { ...toToolHeaders(headers, this.origins), ...(cookie !== '' && { cookie }) };
  }

  private browserHeaders(url: string, { headers }: IncomingMessage, viewer: Viewer): IncomingHttpHeaders {
    return {
      ...toBrowserHeaders(headers, this.origins),
      'set-cookie': this.cookies.fromTool(url, headers['set-cookie'] ?? [], viewer),
    };
  }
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
