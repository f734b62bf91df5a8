import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import { split } from 'shlex';
import { webTool } from '../../src/webTools/web';
import { runCli, startCli } from '../support/cli';
import { assertProblem } from '../support/environment';
import { addFile, afterTest, giveScratch, HPC_NODES, linesFrom, on, restrictHome, SITES, useLab } from '../support/lab';
import { assertOpens, greeting, newCluster, openSession, setPassphrase } from '../support/sessions';
import { configureSshd } from '../support/sshd';
import { Visitor } from '../support/visitor';

const { hpc, pbs } = SITES;
const BUSY = ['awk', 'BEGIN { for (i = 0; i < 3e6; i++) sum += i }'];
const FAULTS = { ro: /it is read-only there/, absent: /do not share its file system/ };

const lastLine = async (...args) => (await runCli(...args)).lines.at(-1);
const offeredFlags = ({ remedy }) => split(/or pass (.*)/.exec(remedy)[1]);

describe('a home that nodes cannot use', () => {
  useLab();

  for (const [fault, words] of Object.entries(FAULTS)) {
    for (const settings of [{ host: 'hpc' }, { host: 'hpc', interactive: true }, { host: 'pbs', interactive: true }]) {
      it(`is named when it is ${fault}, for ${JSON.stringify(settings)}`, async () => {
        restrictHome(fault);
        await assertProblem(
          openSession(newCluster(settings)),
          'directory-unusable',
          words,
          /^Set the cluster's "stateDirectory"/,
        );
      });
    }

    it(`gives way, when it is ${fault}, to the scratch directory that is offered`, async () => {
      const directory = giveScratch(hpc);
      restrictHome(fault);
      const failure = await lastLine('open', 'hpc');
      assert.match(failure.message, words);
      assert.deepEqual(readdirSync(directory), []);

      const cli = startCli(['open', 'hpc', ...offeredFlags(failure), '--allow-route', 'job']);
      const { url, node } = await cli.state('ready');
      assert.equal(await greeting(await setPassphrase(url)), `Hello from ${node}`);
      await cli.interrupt();
    });
  }

  it('is named by a PBS that keeps no history', async () => {
    const directory = giveScratch(pbs);
    on(pbs.login, 'touch /tmp/no-history');
    afterTest(() => on(pbs.login, 'rm /tmp/no-history'));
    restrictHome('ro');
    await assertProblem(
      openSession(newCluster({ host: 'pbs' })),
      'directory-unusable',
      FAULTS.ro,
      new RegExp(`^${directory}/`),
    );
  });

  it('is not offered a scratch directory that each node has for itself', async () => {
    for (const host of [hpc.login, ...HPC_NODES]) linesFrom(host, 'install -d -o u200 /tmp/scratch');
    restrictHome('ro');
    const cluster = newCluster({ host: 'hpc', loginSetup: ['export SCRATCH=/tmp/scratch'] });
    await assertProblem(openSession(cluster), 'directory-unusable', FAULTS.ro, /^Set the cluster's/);
  });

  it('is named for results, when only the state directory has been moved', async () => {
    const directory = giveScratch(hpc);
    restrictHome('ro');
    const collect = (...flags) =>
      lastLine('collect', 'hpc', '--tool', 'perf', '--state-directory', `${directory}/state`, ...flags, '--', ...BUSY);
    const failure = await collect();
    assert.match(failure.message, /~\/remote-profiler-results: it is read-only there/);
    assert.equal((await collect(...offeredFlags(failure))).state, 'done');
  });

  it('is no obstacle when it is noexec, except to a launcher, which is offered scratch', async () => {
    giveScratch(hpc);
    restrictHome('noexec');
    const collect = (flags, ...launcher) =>
      lastLine('collect', 'hpc', '--tool', 'perf', ...flags, '--', ...launcher, ...BUSY);
    assert.equal((await collect([])).state, 'done');

    const failure = await collect([], 'srun', '{profiler}');
    assert.match(failure.message, /~\/\.remote-profiler: .*noexec/);
    assert.equal((await collect(offeredFlags(failure), 'srun', '{profiler}')).state, 'done');
  });

  it('is told from a submit directory that only the login node has', async () => {
    linesFrom(hpc.login, 'install -d -o u200 /tmp/project');
    await assertProblem(
      openSession(newCluster({ host: 'hpc', submitDirectory: '/tmp/project' })),
      'directory-missing',
      /\/tmp\/project .* node of job/,
    );
  });
});

describe('a web tool that binds one address', () => {
  useLab();

  async function assertServes(cluster, command, route) {
    const session = await openSession(cluster, webTool(command), { isExposureAgreed: true });
    const visitor = await Visitor.enter(session.entryUrl('tab'));
    assert.deepEqual([(await visitor.visit(visitor.startPath)).status, session.state.route], [200, route]);
    return visitor;
  }
  const serverOn = (address) =>
    `/opt/lab/node -e 'http.createServer((_, reply) => reply.end()).listen(process.env.PORT, process.argv[1])' ${address}`;

  it("opens when it is JupyterLab on the node's own", async () => {
    const command = '/opt/lab/web-tools/bin/jupyter lab --no-browser --ip=$(hostname) --port $PORT';
    const visitor = await assertServes(
      newCluster({ host: 'hpc', setup: ['PATH=/opt/lab/web-tools/bin:$PATH'] }),
      command,
      'ssh',
    );
    assert.equal((await visitor.fetch('/api/contents')).status, 200);
  });

  it('opens by the "job" route, on IPv4, IPv6 and another loopback address', async () => {
    configureSshd(HPC_NODES, 'DenyUsers *');
    linesFrom('cn01', 'ip address add 2001:db8::11/64 dev hpc nodad');
    afterTest(() => linesFrom('cn01', 'ip address del 2001:db8::11/64 dev hpc'));
    const cluster = newCluster({ host: 'hpc', schedulerArgs: '-w cn01', allowRoutes: ['job'] });
    for (const address of ['$(hostname)', '2001:db8::11', '::ffff:127.0.0.1'])
      await assertServes(cluster, serverOn(address), 'job');
  });
});

describe('a node in FIPS mode', () => {
  useLab();

  for (const host of ['hpc', 'pbs']) {
    it(`is reached by the "job" route on ${host}`, async () => {
      // Debian's OpenSSH has no FIPS mode, so these refuse what Red Hat's does.
      const refuse = 'case "$*" in *ed25519*) echo ED25519 keys are not allowed in FIPS mode >&2; exit 1 ;; esac';
      const algorithms = 'ecdsa-sha2-nistp256,rsa-sha2-256';
      const limits = `-o HostKeyAlgorithms=${algorithms} -o PubkeyAcceptedAlgorithms=${algorithms} -o KexAlgorithms=ecdh-sha2-nistp256`;
      addFile(
        '/run/lab/sites/hpc/opt/vtune/2025/bin64/ssh-keygen',
        `#!/bin/sh\n${refuse}\nexec /usr/bin/ssh-keygen "$@"`,
        0o755,
      );
      addFile('/run/lab/sites/hpc/opt/vtune/2025/bin64/sshd', `#!/bin/sh\nexec /usr/sbin/sshd ${limits} "$@"`, 0o755);
      configureSshd(HPC_NODES, 'DenyUsers *');
      assert.equal((await assertOpens(newCluster({ host, allowRoutes: ['job'] }))).state.route, 'job');
    });
  }
});
