import { once } from 'node:events';
import { ClientRequest, type IncomingHttpHeaders, type IncomingMessage } from 'node:http';
import { TimeLimit } from '../base/abort';
import { isProblem, messageOf, Problem } from '../base/problem';
import type { Guard } from './guard';
import type { Upstream } from './upstream';

const ANSWER_SECONDS = 30;
const MOST_REDIRECTS = 5;
const MOST_PAGE_CHARACTERS = 64 * 1024;

/** Sends `request` and lets `read` look at the reply, within a time limit. */
function ask<T>(
  request: ClientRequest,
  { place, replyLimits }: Upstream,
  signal: AbortSignal,
  read: (reply: IncomingMessage) => T | Promise<T>,
): Promise<T> {
  const failure = (detail: string): Problem => new Problem('tool-not-answering', { place, detail });
  const limit = new TimeLimit(ANSWER_SECONDS, () => failure(`no answer in ${ANSWER_SECONDS} s`));
  return replyLimits
    .run(limit, signal, async () => {
      const [reply] = (await once(request.end(), 'response')) as [IncomingMessage];
      return read(reply);
    })
    .catch((error: unknown) => {
      throw isProblem(error) || signal.aborted ? error : failure(messageOf(error));
    })
    .finally(() => request.on('error', () => undefined).destroy());
}

/** Marks the proxy's own requests, which do not count as someone using the tool. */
export const PROBE_AGENT = 'remote-profiler-health-check';

/** Checks that a channel opens, that TLS matches the pin, and that HTTP answers through the proxy. */
export async function checkHealth(upstream: Upstream, guard: Guard, signal: AbortSignal): Promise<void> {
  const { place, endpoint } = upstream;
  const request = new ClientRequest({
    agent: false,
    host: '127.0.0.1',
    port: new URL(guard.origin).port,
    // Never the sign-in path: asking for that would spend its token.
    path: endpoint.homePath,
    headers: { host: guard.host, cookie: guard.cookieFor('tab'), 'user-agent': PROBE_AGENT },
  });
  const status = await ask(request, upstream, signal, ({ statusCode = 0 }) => statusCode);
  if (status >= 500)
    throw upstream.failure ?? new Problem('tool-not-answering', { place, detail: `HTTP status ${status}` });
}

/** Whether a stranger on the node, who has no token and no cookie, would be let in. */
export async function admitsStrangers(upstream: Upstream, signal: AbortSignal): Promise<boolean> {
  let url = new URL(upstream.origin + upstream.endpoint.homePath);
  for (let redirects = 0; redirects <= MOST_REDIRECTS; redirects++) {
    const request = upstream.request('GET', url.pathname + url.search, {}, 'new');
    const verdict = await ask(request, upstream, signal, async (reply) => {
      if (reply.headers.location !== undefined) return new URL(reply.headers.location, url);
      return reply.statusCode !== 401 && reply.statusCode !== 403 && !(await asksForPassword(reply));
    });
    if (typeof verdict === 'boolean') return verdict;
    if (/log-?in|sign-?in|auth/i.test(verdict.pathname)) return false;
    url = verdict;
  }
  return true;
}

/** The headers of each reply on the way from the tool's first URL to a page. It spends the token. */
export async function followSignIn(upstream: Upstream, signal: AbortSignal): Promise<IncomingHttpHeaders[]> {
  const { endpoint, origin } = upstream;
  const replies: IncomingHttpHeaders[] = [];
  let path: string | undefined = endpoint.signInPath ?? endpoint.homePath;
  while (path !== undefined && replies.length <= MOST_REDIRECTS) {
    const cookies = replies
      .flatMap((headers) => headers['set-cookie'] ?? [])
      .map((cookie) => cookie.replace(/;.*/, ''));
    const request = upstream.request('GET', path, cookies.length > 0 ? { cookie: cookies.join('; ') } : {}, 'new');
    const { location, ...headers } = await ask(request, upstream, signal, (reply) => reply.headers);
    replies.push(headers);
    const next: URL | undefined = location === undefined ? undefined : new URL(location, origin + path);
    path = next && next.pathname + next.search;
  }
  return replies;
}

async function asksForPassword(reply: IncomingMessage): Promise<boolean> {
  if (!reply.headers['content-type']?.startsWith('text/html')) return false;
  let page = '';
  for await (const chunk of reply) {
    page += String(chunk);
    if (page.length > MOST_PAGE_CHARACTERS) break;
  }
  return /<input[^>]+type=["']?password/i.test(page);
}
