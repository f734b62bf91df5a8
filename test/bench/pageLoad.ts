// JupyterLab in Chromium, through the proxy and through OpenSSH's own tunnel.
import { rmSync } from 'node:fs';
import { startBrowser } from '../support/browser';
import { startCli } from '../support/cli';
import { assertNothingLeft, MAKE_TLS_PEM, on, scratch, SITES } from '../support/lab';
import { atEachRoundTrip, portOn, sshTunnel } from './link';
import { interleave, report, timed } from './measure';

const JUPYTER = 'jupyter lab --no-browser --port $PORT --certfile ~/tls.pem';
const SETUP = [MAKE_TLS_PEM, 'PATH=/opt/lab/web-tools/bin:$PATH'].flatMap((line) => ['--setup', line]);

const NEWEST_SERVER = 'cat "$(ls -t .local/share/jupyter/runtime/jpserver-*.json | head -n 1)"';
const token = () => JSON.parse(on('hpc-login', NEWEST_SERVER, SITES.hpc.user).stdout).token;

/** One load in a new allocation, by a browser that keeps `profile`. */
async function load(name, profile, urlFor) {
  const cli = startCli(['open', 'hpc', ...SETUP, '--command', JUPYTER]);
  const url = await urlFor(await cli.state('ready'));
  const browser = await startBrowser(profile, ['--ignore-certificate-errors']);
  const [page] = browser.pages();
  const devTools = await browser.newCDPSession(page);
  await devTools.send('Performance.enable');
  const ms = await timed(async () => {
    await page.goto(url, { waitUntil: 'commit' });
    await page.locator('.jp-LauncherCard').first().waitFor();
  });
  const { metrics } = await devTools.send('Performance.getMetrics');
  const busyMs = 1000 * metrics.find(({ name }) => name === 'TaskDuration').value;
  await browser.close();
  await cli.interrupt();
  await assertNothingLeft(SITES.hpc);
  return { [name]: ms, [`${name}, with the page's own thread busy`]: busyMs };
}

const twice = (urlFor) => async () => {
  const profile = `${scratch()}/profile`;
  const figures = { ...(await load('first load', profile, urlFor)), ...(await load('reopening', profile, urlFor)) };
  rmSync(profile, { recursive: true });
  return figures;
};

void atEachRoundTrip(async () => {
  const { ours, ssh } = await interleave({
    ours: twice(({ url }) => url),
    ssh: twice(async ({ node }) => `https://127.0.0.1:${await sshTunnel(node, portOn(node))}/lab?token=${token()}`),
  });
  for (const figure of Object.keys(ours)) report(`JupyterLab, ${figure}`, ours[figure], 'ssh -J -L', ssh[figure]);
});
