import assert from 'node:assert/strict';
import { useProxies } from '../support/localProxy';
import { Visitor } from '../support/visitor';

const endpoint = { signInPath: '/?token=once' };
const PAGE = { headers: { 'sec-fetch-mode': 'navigate' } };

/** Its token works once, and its login ends at /ui/ whatever was asked for. */
function forgetfulTool() {
  let isSpent = false;
  return ({ url, headers }, response) => {
    if (url === endpoint.signInPath && isSpent) return response.writeHead(403).end();
    isSpent ||= url === endpoint.signInPath;
    if (url === '/done') return response.writeHead(302, { location: '/ui/', 'set-cookie': 'in=1; HttpOnly' }).end();
    if (url !== '/login' && !headers.cookie) return response.writeHead(302, { location: '/login' }).end();
    response.end();
  };
}

describe('signing in to a tool', () => {
  const start = useProxies();
  const pathAfter = async (visitor, path, options = PAGE) => (await visitor.visit(path, options)).path;

  for (const [name, options] of Object.entries({ 'a token': { endpoint }, 'a passphrase': {} })) {
    it(`with ${name} leads on to the page that was wanted, once`, async () => {
      const { proxy } = await start(forgetfulTool(), options);
      const visitor = await Visitor.enter(proxy.entryUrl('tab', '/ui/r001'));
      assert.equal(await pathAfter(visitor, visitor.startPath), '/login');
      assert.equal(await pathAfter(visitor, '/done'), '/ui/r001');
      assert.equal(await pathAfter(visitor, '/ui/'), '/ui/');
    });
  }

  it("leaves a script's request alone, and a page that follows the wanted one", async () => {
    const { proxy, visitor: first } = await start(forgetfulTool());
    await first.visit('/done');
    const visitor = await Visitor.enter(proxy.entryUrl('tab', '/ui/r001'));
    assert.equal(await pathAfter(visitor, '/ui/', {}), '/ui/');
    assert.equal(await pathAfter(visitor, visitor.startPath), '/ui/r001');
    assert.equal(await pathAfter(visitor, '/ui/'), '/ui/');
  });

  it('goes on to the login when another window has spent the token', async () => {
    const { visitor } = await start(forgetfulTool(), { endpoint });
    await visitor.fetch(visitor.startPath);
    assert.equal(await pathAfter(visitor, visitor.startPath), '/login');
  });
});
