// What the extension costs the extension host of real VS Code, read through that process's inspector.
import { execFileSync, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { statSync } from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';
import { WebSocket } from 'ws';
import { VSIX } from '../support/codeServer';
import { Editor, shows } from '../support/editor';
import { assertNothingLeft, SITES, SSH_DIRECTORY } from '../support/lab';
import { until } from '../support/until';
import { interleave } from './measure';

const extensionHostPid = () => String(spawnSync('pgrep', ['-f', 'type=extensionHost']).stdout);

async function inspectExtensionHost() {
  await until('the extension host', extensionHostPid);
  // While it starts, the signal would end it.
  await delay(5000);
  process.kill(Number(extensionHostPid()), 'SIGUSR1');
  const targets = await until('its inspector', () => fetch('http://127.0.0.1:9229/json').catch(() => undefined));
  const socket = new WebSocket((await targets.json())[0].webSocketDebuggerUrl);
  await once(socket, 'open');
  async function call(method, params = {}) {
    socket.send(JSON.stringify({ id: 1, method, params }));
    return JSON.parse(String((await once(socket, 'message'))[0])).result;
  }
  const evaluate = async (expression) => (await call('Runtime.evaluate', { expression })).result.value;
  async function idleMemory() {
    await delay(10_000);
    await call('HeapProfiler.collectGarbage');
    await delay(1000);
    return { residentMb: await evaluate('process.memoryUsage.rss() / 1e6') };
  }
  return { evaluate, idleMemory, close: () => socket.close() };
}

async function inEditor(workspace, work) {
  const editor = new Editor();
  await editor.start({ 'remoteProfiler.clusters': [{ host: 'hpc' }] }, workspace);
  const inspector = await inspectExtensionHost();
  const figures = await work(editor, inspector);
  inspector.close();
  await editor.stop();
  await until('the extension host to end', () => !extensionHostPid());
  return figures;
}

async function withGui(editor, { evaluate, idleMemory }) {
  await editor.command('Developer: Show Running Extensions');
  const row = editor.page.locator('.runtime-extensions-editor .extension', { hasText: 'Remote Profiler' });
  const activationMs = parseInt((await row.locator('.activation-time').textContent()).replace(/\D+/, ''));

  await evaluate(`(stalls = process.getBuiltinModule('perf_hooks').monitorEventLoopDelay({ resolution: 1 })).enable()`);
  await editor.command('Remote Profiler: Profile on Cluster');
  await editor.answer('Passphrase for', 'a passphrase');
  await shows(editor.tool.locator('h1'), 'Set Passphrase');
  const longestStallMs = await evaluate('stalls.max / 1e6');
  const memory = await idleMemory();
  await editor.command('Remote Profiler: Stop');
  await assertNothingLeft(SITES.hpc);
  return { activationMs, longestStallMs, ...memory };
}

async function main() {
  execFileSync('ssh-keygen', ['-p', '-N', 'a passphrase', '-f', `${SSH_DIRECTORY}/id_ed25519`]);
  const { ours, bare } = await interleave({
    ours: () => inEditor({}, withGui),
    bare: () => inEditor({ vsix: undefined }, (_editor, { idleMemory }) => idleMemory()),
  });
  console.log(`Activation: ${ours.activationMs} ms`);
  console.log(`Longest stall, from the click to the GUI: ${ours.longestStallMs.toFixed(0)} ms`);
  console.log(`Idle memory with a GUI open: ${(ours.residentMb - bare.residentMb).toFixed(0)} MB more`);
  console.log(`The .vsix: ${(statSync(VSIX).size / 1e6).toFixed(2)} MB`);
}

void main();
