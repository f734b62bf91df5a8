import assert from 'node:assert/strict';
import { never, testEnvironment } from '../support/environment';
import { useProxies } from '../support/localProxy';
import { until } from '../support/until';
import { Visitor } from '../support/visitor';

/** Sets the cookies that the request asks for, and answers with those that it was sent. */
const tool = ({ headers }, response) =>
  response.setHeader('set-cookie', JSON.parse(headers['x-set'] ?? '[]')).end(headers.cookie);
const set = (visitor, ...cookies) => visitor.fetch('/', { headers: { 'x-set': JSON.stringify(cookies) } });
const LOGIN = 'login=secret; Path=/; Max-Age=3600; Secure; HttpOnly; SameSite=Strict';

describe("a tool's cookies", () => {
  const start = useProxies();

  it('stay in the proxy when HttpOnly, and go to the browser otherwise', async () => {
    const { proxy } = await start(tool);
    const frame = await Visitor.enter(proxy.entryUrl('frame'));
    const { headers } = await set(frame, LOGIN, 'xsrf=1; Domain=127.0.0.1; Path=/; SameSite=Lax', 'theme=dark');
    assert.deepEqual(headers['set-cookie'], [
      'xsrf=1; Path=/; SameSite=None; Secure; Partitioned',
      'theme=dark; Path=/; SameSite=None; Secure; Partitioned',
    ]);

    const cookie = `${frame.cookie}; xsrf=changed; login=forged`;
    assert.equal((await frame.fetch('/', { headers: { cookie } })).text, 'login=secret; xsrf=changed');
  });

  it('keep to their path, and go when the tool deletes them', async () => {
    const { visitor } = await start(tool);
    await set(visitor, LOGIN, 'deep=1; Path=/deep; HttpOnly');
    assert.equal((await visitor.fetch('/deep/er')).text, 'deep=1; login=secret');
    await set(visitor, 'login=; Path=/; Max-Age=0; HttpOnly');
    assert.equal((await visitor.fetch('/')).text, '');
  });

  it('may ask to live longer than a date can say', async () => {
    const { visitor } = await start(tool);
    await set(visitor, `login=secret; Max-Age=${'9'.repeat(20)}; HttpOnly`);
    assert.equal((await visitor.fetch('/')).text, 'login=secret');
  });

  it('last until the next start, on any port', async () => {
    const environment = testEnvironment();
    const first = await start(tool, { environment });
    await set(first.visitor, LOGIN, 'xsrf=1');
    await until('the save', () => environment.stored.get('proxy:cluster:tool').includes('secret'));
    first.close();

    const { visitor } = await start(tool, { environment });
    assert.equal((await visitor.fetch('/')).text, 'login=secret; xsrf=1');
  });

  it("are hidden from another tool, whose proxy's cookie does not open this one", async () => {
    const environment = testEnvironment();
    const one = await start(tool, { environment, toolId: 'one' });
    await set(one.visitor, LOGIN, 'xsrf=1');
    const two = await start(tool, { environment, toolId: 'two' });

    assert.notEqual(two.visitor.url.hostname, one.visitor.url.hostname);
    assert.equal((await two.visitor.fetch('/')).text, '');
    assert.equal((await one.visitor.fetch('/', { headers: { cookie: two.visitor.cookie } })).status, 403);
  });

  it('are not replaced by those that a health check is given', async () => {
    const { visitor, proxy } = await start(({ headers, url }, response) => {
      if (url !== '/whoami') response.setHeader('set-cookie', `login=${url === '/in' ? 'user' : 'guest'}; HttpOnly`);
      response.end(headers.cookie);
    });
    await visitor.fetch('/in');
    await proxy.checkHealth(never);
    assert.equal((await visitor.fetch('/whoami')).text, 'login=user');
  });

  it('start afresh when what was stored is damaged', async () => {
    const environment = testEnvironment();
    environment.stored.set('tool', '{"format":1,"hostn');
    assert.equal((await (await start(tool, { environment })).visitor.fetch('/')).status, 200);
  });
});
