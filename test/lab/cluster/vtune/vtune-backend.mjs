#!/opt/lab/node
// A stand-in for Intel's vtune-backend. Where the real behaviour is unknown it takes the hard case:
// unknown flags are fatal, the certificate is new at each start, and the URL line is coloured and
// arrives in pieces. Installed under a directory named 2020, it speaks that version's words.
//
// STANDIN_VTUNE=crash exits at start, and STANDIN_VTUNE=hang never becomes ready.
import { execFileSync } from 'node:child_process';
import { mkdirSync, readFileSync, rmSync } from 'node:fs';
import { homedir } from 'node:os';
import { isAbsolute, join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { parseArgs } from 'node:util';

const isOld = process.argv[1].includes('/2020/');
const options = {
  help: { type: 'boolean' },
  'web-port': { type: 'string' },
  'data-directory': { type: 'string' },
  'enable-server-profiling': { type: 'boolean' },
  'reset-passphrase': { type: 'boolean' },
  ...(isOld ? {} : { 'suppress-automatic-help-tours': { type: 'boolean' } }),
};
const { values: flags } = parseArgs({ options });

if (flags.help) {
  console.log('Usage: vtune-backend [options] (stand-in)');
  for (const name of Object.keys(options)) console.log(`  --${name}`);
  process.exit(0);
}
if (flags['data-directory'] && !isAbsolute(flags['data-directory'])) {
  console.error(`error: Cannot open the data directory ${flags['data-directory']}`);
  process.exit(1);
}
if (process.env.STANDIN_VTUNE === 'crash') {
  console.error('error: libstandin.so.1: cannot open shared object file');
  process.exit(127);
}
if (process.env.STANDIN_VTUNE === 'hang') await delay(3_600_000);

const settings = join(homedir(), '.intel/vtune/settings');
const certificateFile = join(settings, 'certificates/middleware.crt');
const passphraseFile = join(settings, 'passphrase');
mkdirSync(join(settings, 'certificates'), { recursive: true });
if (flags['reset-passphrase']) rmSync(passphraseFile, { force: true });

const request = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=stand-in';
const key = execFileSync('openssl', [...request.split(' '), '-keyout', '-', '-out', certificateFile], {
  stdio: 'pipe',
});
// Loaded only here, since half of all starts only ask for --help.
const { createGui } = await import('./gui.mjs');
const { server, token } = createGui({ key, cert: readFileSync(certificateFile), passphraseFile, flags });

server.listen(Number(flags['web-port'] ?? 0), '127.0.0.1', async () => {
  const query = token ? `?one-time-token=${token}` : '';
  const origin = `https://127.0.0.1:${server.address().port}`;
  const line = isOld
    ? `Serving GUI at \x1b[36m${origin}${query}\x1b[39m\n`
    : `VTune Profiler GUI is accessible via \x1b[36m${origin}/${query}\x1b[39m\n`;

  console.log(
    'No TLS certificate was provided as a --tls-certificate command-line argument thus a self-signed ' +
      `certificate is generated to enable secure HTTPS transport for the web server: ${certificateFile}. `,
  );
  // The first piece ends inside the port number or the token, and looks like a whole URL.
  const cut = line.length - 9;
  process.stdout.write(line.slice(0, cut));
  await delay(300);
  process.stdout.write(line.slice(cut));
  if (isOld) console.error('\x1b[33mwarn\x1b[39m: Server access is limited to localhost only.');
});
