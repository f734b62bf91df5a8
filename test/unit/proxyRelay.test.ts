import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import { EventEmitter, once } from 'node:events';
import { connect } from 'node:net';
import { buffer } from 'node:stream/consumers';
import { mock } from 'node:test';
import { WebSocketServer } from 'ws';
import { assertProblem, never } from '../support/environment';
import { newCertificate, useProxies } from '../support/localProxy';
import { until } from '../support/until';

describe('the proxy', () => {
  const start = useProxies();

  it('speaks to the tool in its own name, and lifts its rules against framing', async () => {
    const { visitor, port } = await start(
      ({ headers }, response) => {
        response.setHeader('x-frame-options', 'DENY');
        response.setHeader('content-security-policy', ["default-src 'self'; Frame-Ancestors 'none'", 'img-src data:']);
        response.end([headers.host, headers.origin, headers.referer].join(' '));
      },
      { tls: newCertificate() },
    );
    const { headers, text } = await visitor.fetch('/', {
      method: 'POST',
      headers: { referer: `${visitor.url.origin}/ui/` },
    });

    assert.equal(text, `127.0.0.1:${port} https://127.0.0.1:${port} https://127.0.0.1:${port}/ui/`);
    assert.equal(headers['x-frame-options'], undefined);
    assert.equal(headers['content-security-policy'], "default-src 'self', img-src data:");
  });

  it('streams chunks both ways as they come', async () => {
    const { visitor } = await start((request, response) => request.pipe(response));
    const request = visitor.request('/', { method: 'PUT' });
    request.write('first');
    const [response] = await once(request, 'response');
    assert.equal(String((await once(response, 'data'))[0]), 'first');

    const rest = randomBytes(3_000_000);
    const echoed = buffer(response);
    request.end(rest);
    assert.ok((await echoed).equals(rest));
  });

  it('passes ranges, HEAD and 304, all on one connection', async () => {
    const { visitor, dials } = await start(({ headers }, response) => {
      if (headers['if-none-match'] === '"v1"') response.writeHead(304, { etag: '"v1"' }).end();
      else if (headers.range === 'bytes=2-4') response.writeHead(206, { 'content-range': 'bytes 2-4/10' }).end('234');
      else response.writeHead(200, { 'content-length': 10 }).end('0123456789');
    });
    const range = await visitor.fetch('/', { headers: { range: 'bytes=2-4' } });
    const head = await visitor.fetch('/', { method: 'HEAD' });
    const cached = await visitor.fetch('/', { headers: { 'if-none-match': '"v1"' } });

    assert.deepEqual([range.status, range.headers['content-range'], range.text], [206, 'bytes 2-4/10', '234']);
    assert.deepEqual([head.status, head.headers['content-length'], head.text], [200, '10', '']);
    assert.deepEqual([cached.status, cached.headers.etag, cached.text], [304, '"v1"', '']);
    assert.equal(dials.count, 1);
  });

  it('leaves paths exactly as they are', async () => {
    const { visitor } = await start(({ url }, response) => response.end(url));
    for (const path of ['/ui//', '//ui/../a%2Fb?x=//y', '/%zz']) assert.equal((await visitor.fetch(path)).text, path);
  });

  it("turns the tool's absolute redirects into its own, and no others", async () => {
    const { visitor, port } = await start(({ headers }, response) =>
      response.writeHead(302, { location: headers['x-to'] }).end(),
    );
    const redirect = async (to) => (await visitor.fetch('/', { headers: { 'x-to': to } })).headers.location;

    assert.equal(await redirect(`http://127.0.0.1:${port}/ui//?a=1#b`), `${visitor.url.origin}/ui//?a=1#b`);
    assert.equal(await redirect(`https://node1.example:${port}`), visitor.url.origin);
    for (const other of ['/relative', 'https://docs.example/a', 'http://127.0.0.1:1/'])
      assert.equal(await redirect(other), other);
  });

  it('relays a WebSocket, its subprotocol and its close code', async () => {
    const { visitor, server } = await start(undefined);
    new WebSocketServer({ server }).on('connection', (socket) =>
      socket.on('message', (data) => socket.send(data, () => socket.close(4001, 'done'))),
    );
    const socket = visitor.webSocket('/', {}, 'v1');
    const [message, close] = [once(socket, 'message'), once(socket, 'close')];
    await once(socket, 'open');
    const data = randomBytes(500_000);
    socket.send(data);

    assert.ok((await message)[0].equals(data));
    assert.deepEqual([socket.protocol, (await close)[0]], ['v1', 4001]);
  });

  for (const when of ['before', 'after']) {
    it(`lets go of the tool when the browser aborts ${when} the headers`, async () => {
      let held;
      const { visitor, proxy } = await start((_request, response) => {
        held = response;
        if (when === 'after') response.write('begun');
      });
      const request = visitor.request('/').end();
      request.on('error', () => {});
      await (when === 'after' ? once(request, 'response') : until('the request', () => held));
      assert.equal(proxy.wasUsedWithin(0), true);

      request.destroy();
      await once(held, 'close');
      assert.equal(proxy.wasUsedWithin(0), false);
    });
  }

  it('does not pass off half a body as whole when the tool dies', async () => {
    const { visitor } = await start((_request, response) => response.write('half', () => response.destroy()));
    await assert.rejects(visitor.fetch('/'), /aborted|socket hang up/);
  });

  it('outlives a reply that is not valid HTTP', async () => {
    const { visitor } = await start(({ url, socket }, response) =>
      url === '/' ? response.end('fine') : socket.end(`HTTP/1.1 ${url.slice(1)} Odd\r\ncontent-length: 0\r\n\r\n`),
    );
    await assert.rejects(visitor.fetch('/099'), /socket hang up/);
    assert.equal((await visitor.fetch('/none')).status, 502);
    assert.equal((await visitor.fetch('/')).text, 'fine');
  });

  it('loses no request, small or large, to a kept connection that the tool closes', async () => {
    const used = new WeakSet();
    const { visitor } = await start((request, response) => {
      if (used.has(request.socket)) request.socket.destroy();
      else request.pipe(response);
      used.add(request.socket);
    });
    for (const body of ['', 'small', 'large'.repeat(100_000)]) {
      await visitor.fetch('/');
      assert.equal((await visitor.fetch('/', { method: 'POST', body })).text, body);
    }
  });

  it('does not repeat a request that fails on a new connection', async () => {
    const { visitor, dials } = await start(({ socket }) => socket.destroy());
    assert.equal((await visitor.fetch('/', { method: 'POST', body: 'once' })).status, 502);
    assert.equal(dials.count, 1);
  });

  it('gathers no listeners over many requests, in turn or at once', async () => {
    const warnings = [];
    const record = ({ message }) => warnings.push(message);
    const { visitor } = await start((_request, response) => response.end(), { tls: newCertificate() });
    process.on('warning', record);
    for (let count = 0; count < 30; count++) await visitor.fetch('/');
    await Promise.all(Array.from({ length: 30 }, () => visitor.fetch('/')));
    process.off('warning', record);
    assert.deepEqual(warnings, []);
  });
});

describe('a new connection that waits behind a transfer', () => {
  const start = useProxies();
  const CHUNK = Buffer.alloc(64 * 1024);
  afterEach(() => mock.timers.reset());

  /** The first connection carries a transfer, and those after it open only when the link is free. */
  async function congest(method) {
    const link = new EventEmitter();
    let dials = 0;
    const { proxy, visitor, port, server } = await start(
      (request, response) => request.url !== '/transfer' && response.end('answered'),
      {
        async dial() {
          if (++dials > 1) await Promise.all([once(link, 'free'), link.emit('waiting')]);
          const socket = connect(port, '127.0.0.1');
          await once(socket, 'connect');
          return socket;
        },
      },
    );
    const browser = visitor.request('/transfer', { method }).on('error', () => undefined);
    if (method === 'GET') browser.end();
    else browser.write('first');
    const [request, response] = await once(server, 'request');
    response.flushHeaders();
    const [download] = await once(browser, 'response');
    const [sender, receiver] = method === 'GET' ? [response, download] : [browser, request];
    let underWay = method === 'GET' ? 0 : 'first'.length;
    receiver.on('data', ({ length }) => (underWay -= length)).on('error', () => undefined);
    mock.timers.enable({ apis: ['setTimeout'] });

    const page = visitor.fetch('/');
    await once(link, 'waiting');
    const health = proxy.checkHealth(never).then(
      () => 'healthy',
      ({ code }) => code,
    );
    await once(link, 'waiting');

    /** A minute passes, with these bytes every ten seconds. Gives what the page and the health check then say. */
    return async (bytes) => {
      for (let step = 0; step < 6; step++) {
        sender.write(bytes);
        underWay += bytes.length;
        while (underWay > 0) await once(receiver, 'data');
        mock.timers.tick(10_000);
      }
      link.emit('free');
      return [(await page).text, await health];
    };
  }

  for (const [what, method] of Object.entries({ 'a download': 'GET', 'an upload': 'PUT' })) {
    it(`has no time limit while ${what} goes on`, async () => {
      const passMinute = await congest(method);
      assert.deepEqual(await passMinute(CHUNK), ['answered', 'healthy']);
    });
  }

  it('has one while only a trickle comes', async () => {
    const passMinute = await congest('GET');
    const [page, health] = await passMinute(Buffer.from('data: tick\n\n'));
    assert.match(page, /no answer in 15 s/);
    assert.equal(health, 'tool-unreachable');
  });
});

describe('the health checks', () => {
  const start = useProxies();

  it('never ask for the token, and do not count as use', async () => {
    const paths = [];
    const { proxy } = await start(
      ({ url }, response) => {
        paths.push(url);
        response.writeHead(401).end();
      },
      { endpoint: { signInPath: '/?token=once' } },
    );
    await proxy.checkHealth(never);
    assert.deepEqual(paths, ['/']);
    assert.equal(proxy.wasUsedWithin(60_000), false);
  });

  it('tell a closed port from a broken server', async () => {
    const { proxy, server } = await start((_request, response) => response.writeHead(500).end());
    await assertProblem(proxy.checkHealth(never), 'tool-not-answering', /the tool on node1.*500/);
    server.close().closeAllConnections();
    await assertProblem(proxy.checkHealth(never), 'tool-unreachable', /the tool on node1.*ECONNREFUSED/);
  });

  const doors = {
    'a plain page': [true, (response) => response.end('hello')],
    'a redirect to a plain page': [
      true,
      (response, url) => response.writeHead(url === '/' ? 302 : 200, url === '/' ? { location: '/app' } : {}).end(),
    ],
    'a refusal': [false, (response) => response.writeHead(403).end()],
    'a redirect to a login': [false, (response) => response.writeHead(302, { location: '/login?next=/' }).end()],
    'a password field': [
      false,
      (response) => response.writeHead(200, { 'content-type': 'text/html' }).end('<input id=a type="password">'),
    ],
  };
  for (const [what, [isOpen, answer]] of Object.entries(doors)) {
    it(`take ${what} for ${isOpen ? 'no login' : 'a login'}`, async () => {
      const { proxy } = await start(({ url }, response) => answer(response, url));
      assert.equal(await proxy.admitsStrangers(never), isOpen);
    });
  }
});
