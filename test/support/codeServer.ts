import { execFileSync, spawn } from 'node:child_process';
import { cpSync, mkdirSync, mkdtempSync, openSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import getPort from 'get-port';
import { until } from './until';

export const ROOT = join(__dirname, '../..');
export const VSIX = join(ROOT, 'remote-profiler.vsix');

const QUIET_SETTINGS = {
  'workbench.startupEditor': 'none',
  'workbench.secondarySideBar.defaultVisibility': 'hidden',
  'workbench.enableExperiments': false,
  'workbench.tips.enabled': false,
  'chat.disableAIFeatures': true,
  'git.enabled': false,
  // So that a terminal's text is in the page.
  'terminal.integrated.gpuAcceleration': 'off',
  'remote.autoForwardPorts': false,
  'telemetry.telemetryLevel': 'off',
  'update.mode': 'none',
  'extensions.autoUpdate': false,
  'extensions.autoCheckUpdates': false,
};

/** Real VS Code, as code-server, with a profile of its own that is deleted when it stops. */
export async function startCodeServer({
  vsix = undefined,
  extensions = [],
  settings = {},
  files = {},
  folder = undefined,
  isTrusted = true,
  variables = {},
} = {}) {
  const prefix = process.env.CODE_SERVER_PREFIX;
  if (!prefix)
    throw new Error('Run this through "npm test", "npm run demo" or "npm run lab", which install code-server.');

  const directory = mkdtempSync(join(tmpdir(), 'rp-editor-'));
  const [data, workspace, log] = ['data', 'project', 'log'].map((name) => join(directory, name));
  const settingsFile = join(data, 'User/settings.json');
  for (const path of [join(data, 'User'), workspace]) mkdirSync(path, { recursive: true });
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(workspace, name)), { recursive: true });
    writeFileSync(join(workspace, name), text);
  }
  writeFileSync(settingsFile, JSON.stringify({ ...QUIET_SETTINGS, ...settings }, undefined, 2));

  // Its own Node, because its extension host dies under any other.
  const node = join(prefix, 'bin/node');
  const args = [join(prefix, 'share/code-server/out/node/entry.js'), '--config', join(directory, 'config.yaml')];
  args.push('--user-data-dir', data, '--extensions-dir', join(directory, 'extensions'));
  args.push('--disable-telemetry', '--disable-update-check');
  const env = {
    PATH: process.env.PATH,
    HOME: homedir(),
    XDG_DATA_HOME: directory,
    EXTENSIONS_GALLERY: '{}',
    ...variables,
  };
  // The first install takes stock of the folders that are there.
  for (const source of extensions) cpSync(source, join(directory, 'extensions', basename(source)), { recursive: true });
  if (vsix) execFileSync(node, [...args, '--install-extension', vsix], { env, stdio: 'pipe' });

  const port = await getPort({ host: '127.0.0.1' });
  args.push('--auth', 'none', '--bind-addr', `127.0.0.1:${port}`, ...(isTrusted ? ['--disable-workspace-trust'] : []));
  const output = openSync(log, 'w');
  const server = spawn(
    node,
    ['--require', join(__dirname, 'noCompression.cjs'), ...args, '--reconnection-grace-time', '1'],
    {
      env,
      detached: true,
      stdio: ['ignore', output, output],
    },
  );
  const stop = () => {
    process.off('exit', stop);
    if (server.exitCode === null) process.kill(-server.pid, 'SIGKILL');
    rmSync(directory, { recursive: true, force: true, maxRetries: 5 });
  };
  process.on('exit', stop);

  await until('code-server to answer', () => {
    if (server.exitCode !== null) throw new Error(readFileSync(log, 'utf8'));
    return fetch(`http://127.0.0.1:${port}/healthz`).catch(() => undefined);
  });
  return { port, directory, settingsFile, url: `http://localhost:${port}/?folder=${folder ?? workspace}`, stop };
}
