import assert from 'node:assert/strict';
import { once } from 'node:events';
import { webTool } from '../../src/webTools/web';
import { startCli } from '../support/cli';
import { assertProblem, testEnvironment } from '../support/environment';
import { afterTest, assertNothingLeft, jobProcesses, MAKE_TLS_PEM, on, queueOf, SITES, useLab } from '../support/lab';
import { newCluster, openSession } from '../support/sessions';
import { until } from '../support/until';
import { Visitor } from '../support/visitor';

const BULK = '/opt/lab/bulk.mjs';
const TLS_BULK = `${MAKE_TLS_PEM}; TLS_PEM=~/tls.pem ${BULK}`;
const AGREED = { isExposureAgreed: true };
/** As many as a browser opens to one host. */
const DOWNLOADS = 6;

describe('a web tool', () => {
  useLab();

  const commands = {
    'prints nothing and speaks HTTP': [BULK, '/'],
    'prints nothing and speaks TLS': [TLS_BULK, '/'],
    'listens only on ::1': [`ADDRESS=::1 ${BULK}`, '/'],
    'listens on an IPv4 address in an IPv6 socket, as Java does': [`ADDRESS=::ffff:127.0.0.1 ${BULK}`, '/'],
    'ignores $PORT, but prints its URL': [
      `echo 'Open http://localhost:18080/app?token=t1.'; PORT=18080 ${BULK}`,
      '/app?token=t1',
    ],
  };
  for (const [what, [command, startPath]] of Object.entries(commands)) {
    it(`is found when it ${what}`, async () => {
      const session = await openSession(newCluster({ host: 'hpc' }), webTool(command), AGREED);
      const visitor = await Visitor.enter(session.entryUrl('tab'));
      assert.deepEqual([visitor.startPath, (await visitor.fetch('/5')).text], [startPath, 'xxxxx']);
    });
  }

  it('opens from the command line, with a warning that it has no login', async () => {
    const cli = startCli(['open', 'devcloud', '--command', `exec ${BULK}`]);
    afterTest(() => cli.child.kill('SIGKILL'));
    const visitor = await Visitor.enter((await cli.state('ready')).url);
    assert.equal((await visitor.fetch('/3')).text, 'xxx');
    assert.match((await cli.interrupt()).stderr, /bulk.mjs has no login.*s001-n00\d/);
  });

  for (const [scheme, command] of [
    ['HTTP', BULK],
    ['TLS', TLS_BULK],
  ]) {
    it(`leaves no ${scheme} connection open on the node when downloads are aborted`, async () => {
      const session = await openSession(newCluster({ host: 'hpc' }), webTool(command), AGREED);
      const visitor = await Visitor.enter(session.entryUrl('tab'));
      const requests = Array.from({ length: DOWNLOADS }, () => visitor.request('/1000000000').end());
      for (const [response] of await Promise.all(requests.map((request) => once(request, 'response'))))
        assert.equal(response.statusCode, 200);
      const connections = () =>
        Number(on(session.state.node, 'ss -Htn state established src 127.0.0.1 | wc -l').stdout) / 2;
      assert.ok(connections() >= DOWNLOADS);

      for (const request of requests) request.destroy();
      await until('the connections to close', () => connections() <= 2);
    });
  }

  it('that fails is reported with its last lines', async () => {
    await assertProblem(
      openSession(newCluster({ host: 'hpc' }), webTool('no-such-tool --port $PORT')),
      'tool-exited',
      /^no-such-tool exited on cn0\d with status 127: .*command not found/,
    );
    await assertNothingLeft(SITES.hpc);
  });

  it('with no login is pointed out even on a whole node, if it listens on every address', async () => {
    const environment = testEnvironment([true]);
    await openSession(
      newCluster({ host: 'hpc', schedulerArgs: '--exclusive' }, environment),
      webTool(`ADDRESS=:: ${BULK}`),
    );
    assert.match(environment.asked[0].text, /Anyone who can reach cn0\d over the network/);
  });

  it('with no login is stopped if the user says no, and the rest of the job is kept', async () => {
    const cluster = newCluster({ host: 'hpc' }, testEnvironment([false]));
    const vtune = await openSession(cluster);
    const before = jobProcesses().length;

    await assertProblem(openSession(cluster, webTool(BULK)), 'tool-exposed', /other users of cn0\d/);
    await until('the tool to end', () => jobProcesses().length <= before);
    assert.deepEqual([queueOf(SITES.hpc), vtune.state.phase], [[vtune.state.job], 'ready']);
  });
});
