import { randomUUID } from 'node:crypto';
import type { IncomingHttpHeaders } from 'node:http';
import { stripVTControlCharacters } from 'node:util';
import { isProblem } from '../../base/problem';
import type { JobNode } from '../../clusters/allocations/jobNode';
import { Run } from '../../clusters/allocations/run';
import { SharedRoute } from '../../clusters/routes/sharedRoute';
import { followSignIn } from '../../proxy/probes';
import { Upstream } from '../../proxy/upstream';
import { vtuneServer } from '../../webTools/vtune';
import { awaitEndpoint } from '../jobs/awaitStart';
import { failed, ok, skipped, type Checklist, type Outcome } from './checklist';

/** For a message that has no names or secrets in it, and whose paths and addresses a report has to keep. */
const anonymousOk = (message: string): Outcome => ({ ...ok(message), isAnonymous: true });

/** Starts VTune's server as for a new user, and records what the GUI's proxy depends on. */
export async function checkVtuneServer(list: Checklist, node: JobNode): Promise<void> {
  const { allocation, name } = node;
  const { config } = allocation.loginNode;
  const { signal } = list;
  const { title, script } = vtuneServer({ dataDirectory: config.vtuneDataDirectory, isTrial: true });
  const run = await Run.request(allocation, {
    key: `trial-${randomUUID()}`,
    setup: config.setup,
    script,
    replace: false,
  });
  const route = SharedRoute.share(node);
  const starting = awaitEndpoint(run, title, name, signal);

  async function signIn(): Promise<IncomingHttpHeaders[]> {
    const endpoint = await starting;
    await route.open(signal, 'background');
    const upstream = new Upstream(
      endpoint,
      (each) => route.dial(endpoint.address, endpoint.port, each),
      `${title} on ${name}`,
    );
    return followSignIn(upstream, signal).finally(() => upstream.close());
  }

  try {
    const isUp = await list.run(
      { id: 'vtune:ready', title: "VTune's ready line" },
      async () => {
        await starting;
        return anonymousOk(describeReadyLine((await run.read('ready', 0, signal)) ?? ''));
      },
      (problem) => (isProblem(problem, 'tool-not-found') ? skipped('VTune is not on the node') : failed(problem)),
    );
    // The flags are recorded even if the server has refused them.
    const [given, offered = ''] = (await run.read('flags', 0, signal))?.split('\n') ?? [];
    if (given !== undefined)
      list.set(
        { id: 'vtune:flags', title: "VTune's flags" },
        anonymousOk(`it was given ${given}. Its --help lists ${offered.trim() || 'none'}`),
      );
    if (!isUp) return;

    let signingIn: Promise<IncomingHttpHeaders[]> | undefined;
    const replies = (): Promise<IncomingHttpHeaders[]> => (signingIn ??= signIn());
    if (
      await list.run({ id: 'vtune:cookies', title: "VTune's cookies" }, async () =>
        anonymousOk(describeCookies(await replies())),
      )
    )
      await list.run({ id: 'vtune:frame', title: "VTune's frame headers" }, async () =>
        anonymousOk(describeFrameHeaders(await replies())),
      );
  } finally {
    route.close();
    await run.stop();
  }
}

export function describeReadyLine(ready: string): string {
  const [line = ''] = stripVTControlCharacters(ready).split('\n');
  const [, words = '', host = '', rest = ''] =
    /((?:[A-Z][a-z]*\w* |[a-z]+ )*https?:\/\/)([^\s/?]*):\d+(\S*)/.exec(line) ?? [];
  const shownHost = /^(127\.0\.0\.1|localhost|\[::1\])$/.test(host) ? host : '‹host›';
  return `${words}${shownHost}:‹port›${rest.replace(/=[^&]*/g, '=…')}`;
}

export function describeCookies(replies: readonly IncomingHttpHeaders[]): string {
  const cookies = replies.flatMap((headers) => headers['set-cookie'] ?? []);
  const shown = cookies.map((cookie) => cookie.replace(/=[^;]*/, '=…').replace(/(;\s*domain=)[^;]*/i, '$1‹host›'));
  return [...new Set(shown)].join('\n') || 'it sets none on its first pages';
}

export function describeFrameHeaders(replies: readonly IncomingHttpHeaders[]): string {
  const names = [
    'x-frame-options',
    'content-security-policy',
    'cross-origin-resource-policy',
    'cross-origin-opener-policy',
    'referrer-policy',
  ];
  const headers = replies.at(-1) ?? {};
  const lines = names.flatMap((name) => (headers[name] === undefined ? [] : `${name}: ${String(headers[name])}`));
  // A policy may name hosts, and holds a nonce or two.
  return (
    lines
      .join('\n')
      .replace(/\w+:\/\/[^\s;]+|[^\s;']*\.[^\s;']+/g, '‹host›')
      .replace(/'nonce-[^']*'/g, "'nonce-…'") || 'it sends none'
  );
}
