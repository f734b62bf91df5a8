import assert from 'node:assert/strict';
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { listAliases } from '../../src/ssh/aliases';
import { resolveChain } from '../../src/ssh/chain';
import { assertProblem, never } from '../support/environment';
import { FIXTURES } from '../support/recordings';

function resolveFixture(name) {
  const folder = join(FIXTURES, 'ssh-configs', name);
  return resolveChain(readFileSync(join(folder, 'host'), 'utf8').trim(), never, join(folder, 'config'));
}

describe('an ssh config', () => {
  let home;
  beforeEach(() => (home = mkdtempSync(join(tmpdir(), 'rp-test-'))));
  afterEach(() => rmSync(home, { recursive: true }));

  function write(name, text) {
    const path = join(home, '.ssh', name);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, text);
    return path;
  }

  const chains = {
    'one-jump': ['ines@front.aster.example:22', 'ines@gpu07.aster.example:22'],
    'nested-jumps': ['visitor@gate.birch.example:22', 'oskar@login.birch.example:22', 'oskar@cn0412:2207'],
    'node-wildcard-percent-h': ['paolo@login.hazel.example:22', 'paolo@hz00231.fabric.hazel.example:22'],
    'question-mark-is-one-char': ['lena@login.iris.example:22'],
    'jump-none': ['mina@door.elm.example:22'],
  };
  for (const [name, expected] of Object.entries(chains)) {
    it(`resolves ${name}`, async () => {
      assert.deepEqual(
        (await resolveFixture(name)).map(({ user, hostname, port }) => `${user}@${hostname}:${port}`),
        expected,
      );
    });
  }

  it('lets only the first host of a jump list keep its own jump', async () => {
    const hops = await resolveFixture('jump-list-user-port');
    assert.deepEqual(
      hops.map(({ hostname }) => hostname.split('.')[0]),
      ['edge', 'outer', 'inner', 'acc3'],
    );
    assert.deepEqual([hops[1].user, hops[1].port, hops[2].user], ['tess', 2022, 't.ng@lab.example']);
  });

  it("expands a ProxyCommand's tokens and leaves its shell syntax", async () => {
    const [{ proxyCommand }] = await resolveFixture('proxycommand-shell-syntax');
    assert.equal(
      proxyCommand,
      `env RELAY_MODE=tcp sh -c 'exec relay --to=login.oak.example:22 --label="a  b"' 2>/dev/null`,
    );
  });

  it('expands the paths of keys', async () => {
    const [{ identityFiles, hostKeyName }] = await resolveFixture('tokens-and-env');
    assert.equal(identityFiles[0], `${homedir()}/.ssh/login.zinnia.example_eli_2226`);
    assert.match(identityFiles[1], /zinnia-100%$/);
    assert.equal(hostKeyName, '[login.zinnia.example]:2226');
  });

  it('reports a loop of jumps', async () => {
    const config = write('config', 'Host a\nProxyJump b\nHost b\nProxyJump a');
    await assertProblem(resolveChain('a', never, config), 'jump-loop', /a → b → a/);
  });

  it("reports a mistake in ssh's words", async () => {
    await assertProblem(resolveChain('a', never, write('config', 'Hots a')), 'ssh-config-invalid', /hots/i);
  });

  it('lists hosts through Include, past odd lines, and runs nothing', async () => {
    const trace = join(home, 'ran');
    write(
      'config',
      `\uFEFFHost first gpu?? !not *.x\r\nInclude sites/*.conf ~/.ssh/config\nProxyCommand "odd\nMatch exec "touch ${trace}"\n  HOST=last first # note`,
    );
    write('sites/b.conf', 'Host b');
    write('sites/a.conf', 'Host "a"');
    assert.deepEqual(await listAliases(home), ['first', 'a', 'b', 'last']);
    assert.equal(existsSync(trace), false);
  });

  it('lists no hosts when there is no config', async () => assert.deepEqual(await listAliases(home), []));
});
