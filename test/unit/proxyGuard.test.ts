import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { WebSocketServer } from 'ws';
import { Guard } from '../../src/proxy/guard';
import { Tickets } from '../../src/proxy/tickets';
import { assertProblem, never, testEnvironment } from '../support/environment';
import { newCertificate, useProxies } from '../support/localProxy';
import { Visitor } from '../support/visitor';

describe("the proxy's guard", () => {
  const start = useProxies();
  let seen, proxied, visitor;
  const record = (request, response) => {
    seen.push(request);
    response.end('secret page');
  };

  beforeEach(async () => {
    seen = [];
    proxied = await start(record);
    ({ visitor } = proxied);
  });

  it('admits its own viewer, and keeps its cookie from the tool', async () => {
    assert.equal((await visitor.fetch('/')).text, 'secret page');
    assert.equal((await visitor.fetch('/', { method: 'POST' })).status, 200);
    assert.deepEqual(
      seen.map(({ headers }) => headers.cookie),
      [undefined, undefined],
    );
  });

  it('admits a form on a page that sends no referrer', async () => {
    await visitor.fetch('/', { method: 'POST', headers: { origin: 'null', 'sec-fetch-site': 'same-origin' } });
    assert.equal(seen[0].headers.origin, `http://127.0.0.1:${proxied.port}`);
  });

  const refused = {
    'no cookie': () => ({ headers: { cookie: '' } }),
    'a wrong cookie': () => ({ headers: { cookie: visitor.cookie.replace(/.$/, 'x') } }),
    'another Host': () => ({ headers: { host: `rebind.test:${visitor.url.port}` } }),
    'the bare address as Host': () => ({ headers: { host: `127.0.0.1:${visitor.url.port}` } }),
    'another Origin on a read': () => ({ headers: { origin: 'http://other.localhost' } }),
    'another Origin on a write': () => ({ method: 'POST', headers: { origin: `http://${visitor.url.hostname}:1` } }),
    'no Origin on a write': () => ({ method: 'POST', headers: { origin: '' } }),
    'a null Origin that the browser does not vouch for': () => ({ method: 'POST', headers: { origin: 'null' } }),
    'a cross-site fetch': () => ({ headers: { 'sec-fetch-site': 'cross-site' } }),
    'a same-site fetch': () => ({ headers: { 'sec-fetch-site': 'same-site' } }),
  };
  for (const [what, options] of Object.entries(refused)) {
    it(`refuses a request with ${what}`, async () => {
      for (const path of ['/', '/.remote-profiler/frame.js'])
        assert.equal((await visitor.fetch(path, options())).status, 403);
      assert.equal(proxied.dials.count, 0);
    });
  }

  it('refuses a WebSocket with no cookie, or another or no Origin', async () => {
    new WebSocketServer({ server: proxied.server }).on('connection', (socket) => socket.close());
    for (const headers of [{ cookie: '' }, { origin: 'http://other.localhost' }, { origin: '' }]) {
      await assert.rejects(once(visitor.webSocket('/', headers), 'open'), /403/);
    }
    await once(visitor.webSocket('/'), 'open');
  });

  it('refuses an entry URL that is spent, or is sent to another Host', async () => {
    await assert.rejects(Visitor.enter(visitor.url.href), /403/);
    const fresh = new Visitor(proxied.proxy.entryUrl('tab'));
    assert.equal((await fresh.fetch(fresh.url.pathname, { headers: { host: 'rebind.test' } })).status, 403);
  });

  it('refuses an entry URL that has expired', () => {
    let now = 0;
    const guard = new Guard('a.localhost:1', new Tickets(() => now));
    const [early, late] = [1, 2].map(() => new URL(guard.invite({ viewer: 'frame' })).pathname);
    const redeem = (url) => guard.redeem({ url, method: 'GET', headers: { host: 'a.localhost:1' } });
    assert.ok(redeem(early));
    now = 61_000;
    assert.equal(redeem(late), undefined);
  });

  it('lets a download through without the cookie, once, and only if a viewer asked for it', async () => {
    const ask = (headers = {}) =>
      visitor.fetch('/.remote-profiler/download/', { method: 'POST', body: '/a/b.csv?c', headers });
    assert.equal((await ask({ cookie: '' })).status, 403);

    const { pathname } = new URL((await ask()).text);
    const download = async () => (await visitor.fetch(pathname, { headers: { cookie: '' } })).status;
    assert.deepEqual([await download(), await download()], [200, 403]);
    assert.deepEqual(
      seen.map(({ url }) => url),
      ['/a/b.csv?c'],
    );
  });

  it('gives a frame a partitioned cookie, and a tab a strict one', async () => {
    const cookieFor = async (viewer) => {
      const fresh = new Visitor(proxied.proxy.entryUrl(viewer));
      return (await fresh.fetch(fresh.url.pathname)).headers['set-cookie'][0];
    };
    assert.match(await cookieFor('frame'), /; HttpOnly; SameSite=None; Secure; Partitioned$/);
    assert.match(await cookieFor('tab'), /; HttpOnly; SameSite=Strict$/);
  });

  it('keeps its origin from one start to the next, but not on a port that a stranger holds on ::1', async function () {
    const environment = testEnvironment();
    const originOnce = async () => {
      const { proxy, close } = await start(record, { environment });
      close();
      return new URL(proxy.origin);
    };
    const first = await originOnce();
    assert.equal((await originOnce()).href, first.href);

    const stranger = createServer().unref();
    await once(stranger.listen(Number(first.port), '::1'), 'listening').catch(() => this.skip());
    assert.notEqual((await originOnce()).port, first.port);
    stranger.close();
  });

  it('sends nothing to a server whose certificate is not the pinned one', async () => {
    const [pinned, other] = [newCertificate(), newCertificate()];
    const { server, proxy, visitor } = await start(record, { tls: pinned });
    await proxy.checkHealth(never);
    server.closeAllConnections();
    server.setSecureContext(other);
    seen = [];

    await assertProblem(proxy.checkHealth(never), 'tls-mismatch', /the tool on node1/);
    assert.match((await visitor.fetch('/')).text, /certificate/);
    assert.deepEqual(seen, []);
  });
});
