// Small requests and large downloads, beside OpenSSH's own tunnel and scp.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, rmSync } from 'node:fs';
import http from 'node:http';
import https from 'node:https';
import { setTimeout as delay } from 'node:timers/promises';
import { download } from '../../src/clusters/files/download';
import { startCli } from '../support/cli';
import { never } from '../support/environment';
import { MAKE_TLS_PEM, on, scratch, SITES } from '../support/lab';
import { newCluster } from '../support/sessions';
import { Visitor } from '../support/visitor';
import { atEachRoundTrip, portOn, run, sshTunnel } from './link';
import { interleave, percentile, report, timed } from './measure';

const REQUESTS = 100;

function requestsTo(client, origin, headers = {}) {
  async function latencies(name) {
    const agent = new client.Agent({ keepAlive: true, rejectUnauthorized: false });
    async function request() {
      const [response] = await once(client.get(`${origin}/1000`, { agent, headers }), 'response');
      if (response.statusCode !== 200) throw new Error(`${origin} answered ${response.statusCode}`);
      await once(response.resume(), 'end');
    }
    await request();
    const times = [];
    while (times.length < REQUESTS) times.push(await timed(request));
    agent.destroy();
    return { [`p50 ${name}`]: percentile(times, 0.5), [`p99 ${name}`]: percentile(times, 0.99) };
  }

  return async () => {
    const alone = await latencies('alone');
    const flags = Object.entries(headers).flatMap((pair) => ['-H', pair.join(': ')]);
    const curl = spawn('curl', ['-ks', ...flags, `${origin}/${1e12}`], { stdio: 'ignore' });
    await delay(500);
    const written = () => Number(/wchar: (\d+)/.exec(readFileSync(`/proc/${curl.pid}/io`, 'utf8'))[1]);
    const [before, startedAt] = [written(), performance.now()];
    const beside = await latencies('during a download');
    const msPerMb = (performance.now() - startedAt) / ((written() - before) / 1e6);
    curl.kill();
    await delay(500);
    return { ...alone, ...beside, 'and each MB of that download': msPerMb };
  };
}

async function smallRequests() {
  const cli = startCli(['open', 'hpc', '--setup', MAKE_TLS_PEM, '--command', 'TLS_PEM=~/tls.pem /opt/lab/bulk.mjs']);
  const { url, node } = await cli.state('ready');
  const { cookie, url: proxy } = await Visitor.enter(url);
  const { ours, ssh } = await interleave({
    ours: requestsTo(http, `http://127.0.0.1:${proxy.port}`, { host: proxy.host, cookie }),
    ssh: requestsTo(https, `https://127.0.0.1:${await sshTunnel(node, portOn(node))}`),
  });
  for (const figure of Object.keys(ours)) report(`small request, ${figure}`, ours[figure], 'ssh -J -L', ssh[figure]);
  await cli.interrupt();
}

async function largeDownload() {
  const [path, folder] = [`/home/${SITES.hpc.user}/large`, scratch()];
  on('hpc-login', `head -c 200000000 /dev/urandom >${path}`, SITES.hpc.user);
  // Both log in first.
  async function oursWithChecksum() {
    const cluster = newCluster({ host: 'hpc' });
    await cluster.connect(never);
    await download(cluster.loginNode, path, folder, () => undefined, never);
    cluster.disconnect();
  }
  const afresh = (work) => async () => {
    rmSync(`${folder}/large`, { force: true });
    return { ms: await timed(work) };
  };
  const { ours, scp } = await interleave({
    ours: afresh(oursWithChecksum),
    scp: afresh(() => run('scp', '-O', '-T', `hpc:${path}`, folder)),
  });
  report('200 MB download', ours.ms, 'scp -J', scp.ms);
}

// scp cannot bear a start-up file that prints.
on('hpc-login', ': >.bashrc', SITES.hpc.user);
void atEachRoundTrip(async () => {
  await smallRequests();
  await largeDownload();
});
