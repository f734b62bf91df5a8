import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { appendFileSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import getPort from 'get-port';
import { thisComputer } from '../../src/base/computer';
import { startControlMaster, useAgent, useSecurityKeyAgent } from '../support/agents';
import { testEnvironment } from '../support/environment';
import { requireKerberos, startKerberos } from '../support/kerberos';
import {
  afterTest,
  assertNothingLeft,
  DEVCLOUD_NODES,
  editFile,
  HPC_NODES,
  KNOWN_HOSTS,
  prependSshConfig,
  scratch,
  setVariable,
  SITES,
  useLab,
} from '../support/lab';
import { assertOpens, newCluster } from '../support/sessions';
import {
  authorise,
  authorisedKey,
  certifiedKey,
  certifyHost,
  configureSshd,
  denyFirstLogins,
  newKey,
  OPENSSH_10,
  PASSWORD,
  requireCode,
  requirePassword,
  trustOnlyClusterKey,
  useOpenSsh10,
  useShell,
} from '../support/sshd';

const { hpc, devcloud } = SITES;
const LOGIN = 'hpc (hop 2 of 2)';
const JUMP = 'jump.example (hop 1 of 2)';
const ALL_HOSTS = ['jump.example', 'hpc-login', ...HPC_NODES];

const useKey = (path) => prependSshConfig(`Host *\nIdentityFile ${path}`);
const strangers = (count) => Array.from({ length: count }, () => newKey());
const admitNobody = (nodes) => configureSshd(nodes, 'DenyUsers *');
const forbidForwarding = (hosts) => configureSshd(hosts, 'AllowTcpForwarding no');

function onlyPostQuantum(hosts) {
  useOpenSsh10(hosts, 'KexAlgorithms mlkem768x25519-sha256');
  setVariable('PATH', `${OPENSSH_10}:${process.env.PATH}`);
}

/**
 * Each row arranges a site, and says whose prompts the user answers, in order. Its other fields are what differs
 * from the ordinary: the `route` and the login's `client` to expect, the `site`, its `settings`, the user's `computer`.
 */
const SITE_SHAPES = {
  keys: {
    'an encrypted key, unlocked once for all hops after a slip': {
      arrange(user) {
        useKey(authorisedKey('-N', 'open sesame'));
        user.answers(JUMP, 'slip');
        user.answers(JUMP, 'open sesame');
      },
    },
    'a PEM key': { arrange: () => useKey(authorisedKey('-t', 'ecdsa', '-b', '521', '-m', 'PEM')) },
    'an encrypted PKCS8 key with no .pub': {
      arrange(user) {
        const key = authorisedKey('-t', 'rsa', '-b', '2048', '-m', 'PKCS8', '-N', 'open sesame');
        rmSync(`${key}.pub`);
        useKey(key);
        user.answers(JUMP, 'open sesame');
      },
    },
    'a key whose cipher only OpenSSH has': {
      arrange(user) {
        useKey(authorisedKey('-Z', 'chacha20-poly1305@openssh.com', '-N', 'open sesame'));
        trustOnlyClusterKey(hpc, HPC_NODES);
        user.answers(JUMP, 'open sesame');
        user.answers(LOGIN, 'open sesame');
      },
      client: 'OpenSSH',
      route: 'login-ssh',
    },
    'the last of nine keys in the agent, named by its .pub, with MaxAuthTries 2': {
      async arrange() {
        const key = authorisedKey();
        await useAgent(...strangers(8), key);
        useKey(`${key}.pub`);
        configureSshd('hpc-login', 'MaxAuthTries 2');
      },
    },
    'a key file under IdentitiesOnly, with eight others in the agent': {
      async arrange() {
        await useAgent(...strangers(8));
        prependSshConfig(`Host *\nIdentitiesOnly yes\nIdentityFile ${authorisedKey()}`);
      },
    },
    'a dead agent socket': { arrange: () => prependSshConfig('Host *\nIdentityAgent /run/lab/no-agent') },
    'a security key in the agent': { arrange: async () => authorise(await useSecurityKeyAgent()) },
  },

  certificates: {
    'an RSA certificate that is found by its name': { arrange: () => useKey(certifiedKey('rsa')) },
    'an ECDSA certificate in a CertificateFile, on OpenSSH 10': {
      arrange() {
        const key = certifiedKey('ecdsa');
        execFileSync('mv', [`${key}-cert.pub`, `${key}.signed`]);
        prependSshConfig(`Host *\nIdentityFile ${key}\nCertificateFile ${key}.signed`);
        useOpenSsh10(ALL_HOSTS);
      },
    },
    'a certificate in the same file as its key': {
      arrange() {
        const key = certifiedKey();
        appendFileSync(key, readFileSync(`${key}-cert.pub`));
        rmSync(`${key}-cert.pub`);
        useKey(key);
      },
    },
    'an RSA certificate in the agent': { arrange: () => useAgent(certifiedKey('rsa')) },
    'a host certificate': { arrange: () => certifyHost('hpc-login'), client: 'OpenSSH' },
  },

  'passwords and codes': {
    'a password on every hop': {
      arrange(user) {
        requirePassword(ALL_HOSTS);
        user.answers(JUMP, PASSWORD);
        user.answers(LOGIN, 'slip');
        user.answers(LOGIN, PASSWORD);
        user.answers('cn01 (hop 3 of 3)', PASSWORD);
      },
      settings: { schedulerArgs: '-w cn01' },
    },
    'a key and then a code, with the right key first of nine in the agent': {
      async arrange(user) {
        await useAgent(authorisedKey(), ...strangers(8));
        user.answers(LOGIN, requireCode('hpc-login'));
      },
    },
    'a code and then a key': {
      arrange: (user) => user.answers(LOGIN, requireCode('hpc-login', 'keyboard-interactive,publickey')),
    },
    'a code on the jump host': { arrange: (user) => user.answers(JUMP, requireCode('jump.example')) },
    "a code on a ProxyCommand's gateway": {
      arrange: (user) => user.answers('devcloud', requireCode('gateway.example', undefined, 'guest')),
      site: devcloud,
    },
    'nodes that would ask for a second code, but trust a key on the cluster': {
      arrange(user) {
        const token = requireCode('hpc-login');
        configureSshd(HPC_NODES, 'KbdInteractiveAuthentication yes');
        trustOnlyClusterKey(hpc, HPC_NODES);
        user.answers(LOGIN, token);
      },
      route: 'login-ssh',
    },
  },

  'what only OpenSSH can do': {
    'Kerberos on every hop': {
      arrange() {
        startKerberos()();
        requireKerberos(ALL_HOSTS);
      },
      client: 'OpenSSH',
    },
    'a code and then Kerberos': {
      arrange(user) {
        startKerberos()();
        configureSshd('hpc-login', 'GSSAPIAuthentication yes');
        user.answers(LOGIN, requireCode('hpc-login', 'keyboard-interactive,gssapi-with-mic'));
      },
      client: 'OpenSSH',
    },
    'GSSAPI turned on for every host, with no ticket': {
      arrange() {
        startKerberos();
        configureSshd('hpc-login', 'GSSAPIAuthentication yes');
      },
    },
    'post-quantum-only servers behind a jump host with a code': {
      arrange(user) {
        onlyPostQuantum(['hpc-login', ...HPC_NODES]);
        user.answers(JUMP, requireCode('jump.example'));
      },
      client: 'OpenSSH',
    },
    'a post-quantum-only login node with a code': {
      arrange(user) {
        configureSshd('hpc-login', 'KexAlgorithms sntrup761x25519-sha512@openssh.com');
        user.answers(LOGIN, requireCode('hpc-login'));
      },
      client: 'OpenSSH',
    },
    'a live ControlMaster': {
      arrange: async () => await startControlMaster('hpc', requireCode('hpc-login')()),
      client: 'your ControlMaster',
    },
    'a live ControlMaster on the jump host': {
      async arrange() {
        prependSshConfig('Host jump.example\nUser u200');
        await startControlMaster('jump.example', requireCode('jump.example')());
      },
    },
    'a ControlPath whose master has gone': {
      async arrange() {
        const master = await startControlMaster('hpc');
        master.kill('SIGKILL');
        await new Promise((resolve) => master.once('exit', resolve));
      },
    },
    'a Kerberos jump host, on a computer with no ControlMaster': {
      arrange() {
        startKerberos()();
        requireKerberos('jump.example');
      },
      computer: { hasControlMaster: false },
    },
    'a host certificate, on a computer with no ControlMaster': {
      arrange(user) {
        certifyHost('hpc-login');
        user.answers(LOGIN, true);
      },
      computer: { hasControlMaster: false },
    },
  },

  'the config': {
    'LocalForward to a busy port and RemoteCommand, in both clients': {
      async arrange() {
        const port = await getPort();
        const busy = createServer().listen(port);
        afterTest(() => busy.close());
        prependSshConfig(
          `Host *\nLocalForward ${port} localhost:1\nExitOnForwardFailure yes\nRemoteCommand exit 1\nRequestTTY force`,
        );
        certifyHost('hpc-login');
      },
      client: 'OpenSSH',
    },
    'algorithms that the built-in client knows only in part': {
      arrange: () =>
        prependSshConfig(
          'Host *\nCiphers chacha20-poly1305@openssh.com,aes256-ctr\nMACs umac-128@openssh.com,hmac-sha2-512',
        ),
    },
    'a computer with no ssh': { computer: { env: { ...process.env, PATH: '/nowhere' } } },
  },

  routes: {
    'a job on the machine that the login leads to': {
      arrange() {
        prependSshConfig('Host hpc\nHostName cn01\nStrictHostKeyChecking accept-new');
        editFile(KNOWN_HOSTS, (text) => text);
      },
      route: 'direct',
      settings: { schedulerArgs: '-w cn01' },
    },
    'nodes that take only a key on the cluster': {
      arrange: () => trustOnlyClusterKey(hpc, HPC_NODES),
      route: 'login-ssh',
    },
    'Slurm nodes that take no key at all': {
      arrange(user) {
        admitNobody(HPC_NODES);
        user.answers('hpc', true);
      },
      route: 'job',
    },
    'Torque nodes that take no key at all': {
      arrange(user) {
        admitNobody(DEVCLOUD_NODES);
        user.answers('DevCloud', true);
      },
      route: 'job',
      site: devcloud,
    },
    'nodes that forbid forwarding': {
      arrange(user) {
        forbidForwarding(HPC_NODES);
        user.answers('hpc', true);
      },
      route: 'job',
    },
    'a login node that forbids forwarding': {
      arrange(user) {
        forbidForwarding('hpc-login');
        user.answers('hpc', true);
      },
      route: 'exec',
    },
    'a login node that forbids forwarding, through a ControlMaster': {
      async arrange(user) {
        forbidForwarding('hpc-login');
        await startControlMaster('hpc');
        user.answers('hpc', true);
      },
      route: 'exec',
      client: 'your ControlMaster',
    },
    'no forwarding and no keys, on Torque, with consent in the settings': {
      arrange() {
        forbidForwarding('login-2');
        admitNobody(DEVCLOUD_NODES);
      },
      route: 'job',
      site: devcloud,
      settings: { allowRoutes: ['exec', 'job'] },
    },
    "a job's sshd that is OpenSSH 10": {
      arrange() {
        admitNobody(HPC_NODES);
        const directory = scratch();
        writeFileSync(`${directory}/sshd`, '#!/bin/sh\nexec "$(readlink -f /opt/lab/openssh-10/bin/sshd)" "$@"\n', {
          mode: 0o755,
        });
        editFile('/run/lab/sites/hpc/profile.d/hpc-profile.sh', (text) => `${text}\nPATH=${directory}:$PATH`);
      },
      route: 'job',
      settings: { allowRoutes: ['job'] },
    },
    'a node that does not know of the job at first': { arrange: () => denyFirstLogins(2) },
  },

  'login shells, with banners and MaxSessions 2': Object.fromEntries(
    [
      ['bash', 'ssh', () => undefined],
      ['zsh', 'exec', () => forbidForwarding('hpc-login')],
      ['tcsh', 'job', () => admitNobody(HPC_NODES)],
      ['fish', 'login-ssh', () => trustOnlyClusterKey(hpc, HPC_NODES)],
    ].map(([shell, route, arrangeRoute]) => [
      `${shell}, by the route ${route}`,
      {
        arrange() {
          useShell(shell);
          configureSshd('hpc-login', 'MaxSessions 2');
          arrangeRoute();
        },
        route,
        settings: { allowRoutes: ['exec', 'job'] },
      },
    ]),
  ),
};

describe('the GUI opens, with exactly the prompts that are due', () => {
  useLab();

  for (const [group, shapes] of Object.entries(SITE_SHAPES)) {
    describe(group, () => {
      for (const [name, shape] of Object.entries(shapes)) {
        const { arrange, site = hpc, route = 'ssh', client = 'the built-in client', settings, computer } = shape;
        it(name, async () => {
          const dialogue = [];
          await arrange?.({ answers: (place, answer) => dialogue.push([place, answer]) });
          const environment = testEnvironment(dialogue.map(([, answer]) => answer));
          const cluster = newCluster({ host: site.alias, ...settings }, environment, {
            ...thisComputer(),
            ...computer,
          });
          const session = await assertOpens(cluster);

          assert.deepEqual([session.state.route, cluster.loginNode.connection.client], [route, client]);
          assert.equal(await session.leave(), 'released');
          assert.deepEqual(
            environment.asked.map(({ place }) => place),
            dialogue.map(([place]) => place),
          );
          await assertNothingLeft(site);
        });
      }
    });
  }
});
