import assert from 'node:assert/strict';
import { once } from 'node:events';
import { assertProblem, never } from '../support/environment';
import { dropPackets, dropSessions, editFile, KNOWN_HOSTS, prependSshConfig, useLab } from '../support/lab';
import { hostnameOf, newCluster } from '../support/sessions';
import { configureSshd, stopSshd } from '../support/sshd';

/** Each hop, with the address from which the one before it calls. */
const CHAIN = [
  ['jump.example', '192.0.2.2'],
  ['hpc-login', '203.0.113.1'],
  ['cn01', '203.0.113.2'],
];

describe('a broken link in a chain of three hops is blamed on its hop', () => {
  useLab();
  beforeEach(() => {
    editFile(KNOWN_HOSTS, (text) => text);
    prependSshConfig(`Host cn01
      ProxyJump jump.example,hpc-login
    Host *
      User u200
      StrictHostKeyChecking accept-new`);
  });

  for (const [index, [host, caller]] of CHAIN.entries()) {
    const place = `${host} \\(hop ${index + 1} of 3\\)`;

    it(`${host} refuses the connection`, () => {
      stopSshd(host);
      return assertProblem(hostnameOf('cn01'), 'connection-refused', new RegExp(`^${place}`));
    });

    it(`${host} is silent`, () => {
      prependSshConfig(`Host ${host}\nConnectTimeout 1`);
      dropPackets(host, caller);
      return assertProblem(hostnameOf('cn01'), 'connection-timed-out', new RegExp(`^${place}`));
    });

    it(`${host} refuses the user`, () => {
      configureSshd(host, 'DenyUsers u200');
      return assertProblem(hostnameOf('cn01'), 'auth-refused', new RegExp(`^${place}`));
    });

    it(`${host} dies under a live connection`, async () => {
      const { closed } = await newCluster({ host: 'cn01' }).login.open(never);
      dropSessions(host);
      await once(closed, 'abort');
      assert.match(closed.reason.message, new RegExp(`^The connection to ${place} was lost`));
    });

    const next = CHAIN[index + 1]?.[0];
    if (!next) continue;
    it(`${host} prohibits forwarding`, () => {
      configureSshd(host, 'AllowTcpForwarding no');
      return assertProblem(hostnameOf('cn01'), 'forwarding-prohibited', new RegExp(`^${host} .* to ${next}:22`));
    });
  }

  it('the middle hop goes silent under a live connection', async () => {
    const { closed } = await newCluster({ host: 'cn01' }).login.open(never);
    dropPackets(...CHAIN[1]);
    await once(closed, 'abort');
    assert.match(closed.reason.message, /^The connection to hpc-login \(hop 2 of 3\) was lost/);
  });

  it("a ProxyCommand's ssh -W finds the next hop closed", () => {
    prependSshConfig('Host hpc\nProxyCommand ssh -W %h:%p jump.example');
    stopSshd('hpc-login');
    return assertProblem(hostnameOf('hpc'), 'connection-refused', /^hpc refused/);
  });
});
