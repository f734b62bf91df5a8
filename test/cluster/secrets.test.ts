import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { Diagnosis } from '../../src/app/diagnosis/diagnosis';
import { listAllocations } from '../../src/app/jobs/listing';
import { Allocation } from '../../src/clusters/allocations/allocation';
import { webTool } from '../../src/webTools/web';
import { startCli } from '../support/cli';
import { never, testEnvironment } from '../support/environment';
import { runFile } from '../support/faults';
import { afterTest, DEVCLOUD_NODES, HPC_NODES, linesFrom, on, prependSshConfig, SITES, useLab } from '../support/lab';
import { newCluster, openSession, setPassphrase } from '../support/sessions';
import {
  authorisedKey,
  certifyHost,
  configureSshd,
  PASSWORD,
  requirePassword,
  trustOnlyClusterKey,
} from '../support/sshd';

const { hpc } = SITES;
const PLANTED = 'planted-4f9a1c';

/** Everything of `owner`'s that a stranger can read or connect to, and every command line. */
const snoop = (owner, places) => `
  find ${places} -user ${owner} \\( -type f -readable -o -type s -writable \\) -printf 'open %p\\n' 2>/dev/null
  cat /proc/[0-9]*/cmdline /proc/[0-9]*/environ 2>/dev/null | tr '\\0' ' '`;

function assertLearnsNothing({ stdout }, secrets) {
  assert.ok(stdout.includes('sshd'), 'the stranger sees the list of processes');
  assert.deepEqual(stdout.match(/^open .*/gm) ?? [], []);
  for (const secret of secrets) assert.ok(!stdout.includes(secret), secret);
}

const asNobody = (script) =>
  spawnSync('setpriv', ['--reuid', '65534', '--regid', '65534', '--clear-groups', 'bash', '-c', script], {
    encoding: 'utf8',
  });

describe('another user', () => {
  useLab();

  for (const [route, arrange] of [
    ['login-ssh', () => trustOnlyClusterKey(hpc, HPC_NODES)],
    ['job', () => configureSshd(HPC_NODES, 'DenyUsers *')],
  ]) {
    it(`of the login node and the compute node gets no token, key or socket, on the route ${route}`, async () => {
      arrange();
      // A home that anyone may enter, as many sites have.
      linesFrom(hpc.login, 'chmod 755 /home/u200');
      afterTest(() => linesFrom(hpc.login, 'chmod 750 /home/u200'));
      const { state } = await openSession(
        newCluster({ host: 'hpc', allowRoutes: ['job'], setup: [`export API_KEY=${PLANTED}`] }),
      );
      const [token] = /(?<=token=)\w+/.exec(readFileSync(runFile('ready'), 'utf8'));

      assert.equal(state.route, route);
      for (const host of [hpc.login, state.node]) {
        assertLearnsNothing(on(host, snoop('u200', '/tmp /var/spool /home/u200/.remote-profiler'), 'u300'), [
          token,
          PLANTED,
        ]);
      }
    });
  }

  it("of a node cannot log in to a job's sshd with a key of their own", async () => {
    configureSshd(DEVCLOUD_NODES, 'DenyUsers *');
    const { state } = await openSession(newCluster({ host: 'devcloud', allowRoutes: ['job'] }));
    const [port] = linesFrom(state.node, 'cat /home/u100/.remote-profiler/allocations/*/runs/sshd-*/ready')[0].split(
      ' ',
    );
    const ssh = `ssh -i /tmp/own -p ${port} -o BatchMode=yes -o StrictHostKeyChecking=no -o UserKnownHostsFile=/dev/null u100@localhost true`;
    assert.match(
      on(state.node, `ssh-keygen -qN '' -t ed25519 -f /tmp/own; ${ssh}; rm /tmp/own*`, 'guest').stderr,
      /Permission denied \(publickey\)/,
    );
  });

  it('of the laptop gets no cookie or socket, and is turned away by the proxy', async () => {
    certifyHost('hpc-login');
    const cli = startCli(['open', 'hpc']);
    afterTest(() => cli.interrupt());
    const { url } = await cli.state('ready');
    const {
      cookie,
      url: { port, host, hostname },
    } = await setPassphrase(url);

    const own = String(spawnSync('pgrep', ['-af', '^ssh -N']).stdout).match(/\/tmp\/rp[.-]\w+/g);
    assertLearnsNothing(asNobody(snoop('root', [...own, '/run/lab/laptop/.local'].join(' '))), [
      cookie.split('=')[1],
      hostname,
    ]);
    const request = `exec 3<>/dev/tcp/127.0.0.1/${port}; printf 'GET /ui/ HTTP/1.0\\r\\nHost: ${host}\\r\\n\\r\\n' >&3; head -n 1 <&3`;
    assert.match(asNobody(request).stdout, /^HTTP\/1.1 403/);
  });
});

describe('secrets that are planted', () => {
  useLab();

  it("reach no log, no problem, no job log and no doctor's report", async () => {
    prependSshConfig(`Host *\nIdentityFile ${authorisedKey('-N', `${PLANTED}-passphrase`)}`);
    requirePassword('hpc-login', 'publickey,password');
    const environment = testEnvironment([`${PLANTED}-passphrase`, PASSWORD]);
    const cluster = newCluster({ host: 'hpc', setup: [`export API_KEY=${PLANTED}`] }, environment);
    const visitor = await setPassphrase((await openSession(cluster)).entryUrl('tab'));
    const [token] = /(?<=token=)\w+/.exec(readFileSync(runFile('ready'), 'utf8'));
    const crash = webTool(`SECRET=${PLANTED} sh -c 'echo "http://a/?token=$SECRET"; exit 1'`);
    const problem = await openSession(cluster, crash).catch((error) => error);

    const diagnosis = new Diagnosis(cluster, never);
    await diagnosis.run();
    const jobLog = await new Allocation(cluster.loginNode, (await listAllocations(cluster, never))[0]).readLog(never);
    const everything = [...environment.logged, problem.message, jobLog, diagnosis.report].join('\n');

    assert.match(everything, /exited[^]*token=…[^]*route:ssh/);
    for (const secret of [PLANTED, PASSWORD, token, 'correct-horse', visitor.cookie.split('=')[1]])
      assert.ok(!everything.includes(secret), secret);
  });
});
