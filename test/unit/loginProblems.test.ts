import assert from 'node:assert/strict';
import { Duplex } from 'node:stream';
import { readSetting } from '../../src/app/settings';
import { thisComputer } from '../../src/base/computer';
import { needsUser, Problem } from '../../src/base/problem';
import { toHop } from '../../src/ssh/config/hop';
import { connectLocally } from '../../src/ssh/connect';
import { explainSsh } from '../../src/ssh/explain';
import { hostKeyCheck } from '../../src/ssh/keys/hostKeys';
import { temporaryIdentity } from '../../src/ssh/keys/identity';
import { strings, uint32 } from '../../src/ssh/keys/wire';
import { joinInProxyMode } from '../../src/ssh/system/proxyMode';
import { assertProblem, never } from '../support/environment';

const hopTo = (alias, settings = {}) =>
  toHop(alias, new Map(Object.entries(settings).map(([keyword, value]) => [keyword, [value]])), thisComputer());

it('"local" on a computer without Linux asks for another host', () =>
  assertProblem(
    async () => connectLocally(hopTo('local'), { ...thisComputer(), platform: 'darwin' }),
    'shell-unusable',
    /this computer.*only on Linux/,
    /alias of a Linux machine/,
  ));

describe('a master that cannot be joined', () => {
  /** `onRequest` gets the control socket when the client has asked for proxy mode. */
  function join(onRequest) {
    const socket = new Duplex({
      read() {},
      write(_data, _encoding, done) {
        setImmediate(onRequest, socket);
        done();
      },
    });
    return joinInProxyMode(async () => socket, { place: 'cn01', runsOn: 'alpha' }, never);
  }

  it('is too old if it refuses the request, though it keeps the socket open', () => {
    const hello = Buffer.concat([uint32(1), uint32(4)]);
    const refusal = Buffer.concat([uint32(0x80000003), uint32(0), strings('unsupported request')]);
    return assertProblem(
      join((socket) => socket.push(strings(hello, refusal))),
      'handshake-failed',
      /ssh on alpha is older than OpenSSH 7.4/,
      /newer ssh .* alpha/,
    );
  });

  it('is not called old if it hangs up', () =>
    assertProblem(
      join((socket) => socket.destroy()),
      'handshake-failed',
      /ssh ended/,
    ));
});

describe('an unknown host key', () => {
  const verify = async (login) => (await hostKeyCheck({ place: 'alpha', ...login })).verify(temporaryIdentity('').blob);

  it('has a command that accepts it, where plain ssh would refuse it too', () =>
    assertProblem(
      verify({ hop: hopTo('alpha', { stricthostkeychecking: 'true' }) }),
      'host-key-untrusted',
      /StrictHostKeyChecking yes/,
      /ssh -o StrictHostKeyChecking=ask alpha$/,
    ));

  it('is not to be accepted with ssh on a compute node, where known_hosts does not count', () =>
    assertProblem(verify({ pinnedKeys: [] }), 'host-key-untrusted', /job could read none/, /another route/));
});

describe("OpenSSH's last words", () => {
  const explain = (...lines) => explainSsh(lines.join('\r\n'), { hop: hopTo('alpha'), place: 'alpha' });

  it('name the file from which a changed key is to be removed', () => {
    const { remedy } = explain(
      'Offending ED25519 key in /home/jo/.ssh/site hosts:3',
      'Host key for alpha has changed and you have requested strict checking.',
      'Host key verification failed.',
    );
    assert.match(remedy, /ssh-keygen -R alpha -f '\/home\/jo\/.ssh\/site hosts'$/);
  });

  it('tell of strict checking', () => {
    const { remedy } = explain(
      'No ED25519 host key is known for alpha and you have requested strict checking.',
      'Host key verification failed.',
    );
    assert.match(remedy, /StrictHostKeyChecking=ask alpha$/);
  });

  it('tell of too many keys, which is not tried again in the background', () => {
    const problem = explain(
      'Received disconnect from 192.0.2.7 port 22:2: Too many authentication failures',
      'Disconnected from 192.0.2.7 port 22',
    );
    assert.deepEqual([problem?.code, needsUser(problem)], ['too-many-keys', true]);
  });
});

it('a refused login is about the password only if one was tried', () => {
  const remedyAfter = (...tried) => new Problem('auth-refused', { place: 'alpha', user: 'jo', tried }).remedy;
  assert.match(remedyAfter('~/.ssh/id_rsa', 'keyboard-interactive'), /password or code/);
  assert.match(remedyAfter('~/.ssh/id_rsa'), /authorized_keys/);
});

it("a mistake in a setting has a button to that setting, and not to the clusters'", () =>
  assert.throws(() => readSetting({ get: () => 7 }, 'vendoredCode'), {
    code: 'settings-invalid',
    actions: [{ kind: 'editSetting', id: 'remoteProfiler.vendoredCode' }],
  }));

it("a compute node that cannot be reached is not blamed on the user's network or ssh config", () => {
  const attempt = { hop: hopTo('cn01'), place: 'cn01' };
  const reasons = ['Connection refused', 'Connection timed out', 'No route to host'];
  const outputs = [
    'ssh: Could not resolve hostname cn01: Name or service not known',
    ...reasons.map((reason) => `ssh: connect to host cn01 port 22: ${reason}`),
  ];
  for (const output of outputs) {
    assert.match(explainSsh(output, attempt).remedy, /VPN|ssh config/);
    assert.match(explainSsh(output, { ...attempt, pinnedKeys: [] }).remedy, /ask the site how its login node/);
  }
});
