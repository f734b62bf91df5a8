import assert from 'node:assert/strict';
import { existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { thisComputer } from '../../src/base/computer';
import { listAliases } from '../../src/ssh/config/aliases';
import { resolveChain } from '../../src/ssh/config/chain';
import { runCli } from '../support/cli';
import { assertProblem, never } from '../support/environment';
import { FIXTURES } from '../support/recordings';

const CONFIGS = join(FIXTURES, 'ssh-configs');
const { user: me, home: myHome } = thisComputer();

const withSsh = (HOME) => ({ ...thisComputer(), env: { ...process.env, HOME, SHELL: '/bin/sh' } });
const withoutSsh = (HOME) => ({ ...thisComputer(), env: { HOME, PATH: '/nowhere' } });

function resolveFixture(name, computerAt = withSsh) {
  const folder = join(CONFIGS, name);
  const host = readFileSync(join(folder, 'host'), 'utf8').trim();
  return resolveChain(host, computerAt(join(folder, 'home')), never, join(folder, 'config'));
}

const summary = ({ user, hostname, port, proxyCommand }) =>
  `${user}@${hostname}:${port}${proxyCommand ? ` by ${proxyCommand}` : ''}`;

const CHAINS = {
  'command-before-jump': [`${me}@n12.fern.example:22 by ssh -q -W n12.fern.example:22 old-door.fern.example`],
  'equals-tabs-case': ['wrong@wrong.example:22', 'Noor@login.willow.example:2223'],
  'forced-command-gateway': ['m4471@r3n9.maple.example:22 by ssh -T maple nc r3n9.maple.example 22'],
  'include-glob-order': ['fallback@door.pine.example:2999', 'first@gpu.pine.example:2210'],
  'jump-list-user-port': [
    `${me}@edge.cedar.example:22`,
    'tess@outer.cedar.example:2022',
    't.ng@lab.example@inner.cedar.example:22',
    `${me}@acc3.cedar.example:22`,
  ],
  'jump-none': ['mina@door.elm.example:22'],
  'kerberos-remotecommand': [`${me}@login.clover.example:22`],
  'many-identities': [`${me}@login.alder.example:22`],
  'match-exec-location': [`${me}@door.thyme.example:22`, `${me}@login.thyme.example:22`],
  'match-final': ['secondpass@ul9.ulmus.example:22'],
  'match-host-after-hostname': [`${me}@door.rowan.example:22`, 'yuki@rw5.rowan.example:22'],
  'mfa-controlmaster': ['dara@login.larch.example:22', 'dara@lx118:22'],
  'nested-jumps': ['visitor@gate.birch.example:22', 'oskar@login.birch.example:22', 'oskar@cn0412:2207'],
  'node-wildcard-percent-h': ['paolo@login.hazel.example:22', 'paolo@hz00231.fabric.hazel.example:22'],
  'one-jump': ['ines@front.aster.example:22', 'ines@gpu07.aster.example:22'],
  'proxycommand-shell-syntax': [
    `${me}@login.oak.example:22 by env RELAY_MODE=tcp sh -c 'exec relay --to=login.oak.example:22 --label="a  b"' 2>/dev/null`,
  ],
  'question-mark-is-one-char': ['lena@login.iris.example:22'],
  'short-lived-certificate': ['ayo@door.kelp.example:22', 'ayo@login.kelp.example:22'],
  'tokens-and-env': ['eli@login.zinnia.example:2226'],
  'windows-crlf-paths': [
    String.raw`CAMPUS\jo ann@login.xylia.example:22 by C:\Windows\System32\OpenSSH\ssh.exe -W login.xylia.example:22 door.xylia.example`,
  ],
};

/** All that decides a login. The default keys are left out, since they differ between versions of OpenSSH. */
function essentials(hop) {
  const { algorithms: _algorithms, sshArguments: _arguments, controlPath: _path, identityFiles, ...rest } = hop;
  return { ...rest, identityFiles: identityFiles.filter((path) => !/\/id_\w+$/.test(path)) };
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

  for (const name of readdirSync(CONFIGS)) {
    it(`resolves ${name}`, async () => assert.deepEqual((await resolveFixture(name)).map(summary), CHAINS[name]));

    if (name === 'match-exec-location') continue;
    it(`resolves ${name} in the same way with no ssh`, async () => {
      const [ours, theirs] = await Promise.all([resolveFixture(name, withoutSsh), resolveFixture(name)]);
      assert.deepEqual(ours.map(essentials), theirs.map(essentials));
    });
  }

  it('names the rule that cannot be followed with no ssh', async () => {
    await assertProblem(resolveFixture('match-exec-location', withoutSsh), 'ssh-missing', /because of "Match exec"/);
    const config = write('config', 'CanonicalizeHostname yes');
    await assertProblem(resolveChain('a', withoutSsh(home), never, config), 'ssh-missing', /CanonicalizeHostname/);
  });

  it('expands the paths of keys', async () => {
    const [{ identityFiles, hostKeyNames }] = await resolveFixture('tokens-and-env');
    assert.equal(identityFiles[0], `${myHome}/.ssh/login.zinnia.example_eli_2226`);
    assert.match(identityFiles[1], /home\/.ssh\/zinnia-100%$/);
    assert.equal(hostKeyNames[0], '[login.zinnia.example]:2226');
  });

  it('is printed by the command line', async () => {
    const { status, lines } = await runCli('resolve', 'gpu07', '-F', join(CONFIGS, 'one-jump', 'config'));
    const hop = (name) => ({ hostname: `${name}.aster.example`, port: 22, user: 'ines' });
    assert.deepEqual([status, lines], [0, [{ hops: [hop('front'), hop('gpu07')] }]]);

    const missing = await runCli('resolve', 'a', '-F', join(home, 'none'));
    assert.deepEqual([missing.status, missing.lines[0].code], [1, 'ssh-config-invalid']);
  });

  for (const computerAt of [withSsh, withoutSsh]) {
    it(`reports a loop of jumps, ${computerAt.name}`, async () => {
      const config = write('config', 'Host a\nProxyJump b\nHost b\nProxyJump a\nHost *\nProxyJump self');
      await assertProblem(resolveChain('a', computerAt(home), never, config), 'jump-loop', /a → b → a/);
      await assertProblem(resolveChain('self', computerAt(home), never, config), 'jump-loop', /self → self/);
    });
  }

  it("reports a mistake in ssh's words", async () => {
    await assertProblem(
      resolveChain('a', withSsh(home), never, write('config', 'Hots a')),
      'ssh-config-invalid',
      /hots/i,
      /ssh -G -F \S+config'? a/,
    );
  });

  it('lists hosts through Include, past odd lines, and runs nothing', async () => {
    const trace = join(home, 'ran');
    write(
      'config',
      `\uFEFFHost first gpu?? !not *.x\r\nInclude sites/*.conf ~/.ssh/config\nProxyCommand "odd\nMatch exec "touch ${trace}"\n  HOST=last first # note`,
    );
    write('sites/b.conf', 'Host b');
    write('sites/a.conf', 'Host "a"');
    assert.deepEqual(await listAliases({ ...withSsh(home), home }), ['first', 'a', 'b', 'last']);
    assert.equal(existsSync(trace), false);
  });

  it('lists no hosts when there is no config', async () =>
    assert.deepEqual(await listAliases({ ...withSsh(home), home }), []));
});
