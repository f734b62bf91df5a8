import assert from 'node:assert/strict';
import * as vscode from 'vscode';
import { ClusterList } from '../../src/app/clusters/clusterList';
import { readClusters } from '../../src/app/clusters/entries';
import { webToolChoices } from '../../src/app/gui/tools';
import { SavedState } from '../../src/app/state';
import { hasIntegratedBrowser, openInIntegratedBrowser } from '../../src/ui/gui/browsers';
import { noticeFor } from '../../src/ui/gui/notices';
import { BUTTON_COMMANDS, commandId, COMMANDS } from '../../src/ui/kit/commandList';
import { editorSettings } from '../../src/ui/kit/frontEnd';
import { testEnvironment } from '../support/environment';
import { useProxies } from '../support/localProxy';

const extension = vscode.extensions.getExtension('remote-profiler.remote-profiler');
const set = (name, value) => vscode.workspace.getConfiguration('remoteProfiler').update(name, value, true);

const memento = (values = new Map()) => ({
  get: (key) => values.get(key),
  update: async (key, value) => void values.set(key, value),
});
const newList = () =>
  new ClusterList(testEnvironment(), editorSettings, new SavedState(memento(), memento()), { showProblem() {} });

describe('in the extension host', () => {
  const start = useProxies();
  afterEach(() => Promise.all(['clusters', 'webTools'].map((name) => set(name, undefined))));

  it('has every command that it declares', async () => {
    await extension.activate();
    const registered = await vscode.commands.getCommands();
    const missing = [...Object.keys(COMMANDS), ...BUTTON_COMMANDS]
      .map(commandId)
      .filter((id) => !registered.includes(id));
    assert.deepEqual(missing, []);
  });

  it("keeps the proxy's requests in the tunnel, though VS Code patches http", async () => {
    // The endpoint's own address leads nowhere, so only the dial can deliver these.
    const { visitor, dials } = await start((_request, response) => response.end('tunnelled'), {
      endpoint: { address: '::1' },
    });
    for (let count = 0; count < 5; count++) assert.equal((await visitor.fetch('/')).text, 'tunnelled');
    assert.equal(dials.count, 1);
  });

  it('loads the other clusters when one is mistyped, and keeps that entry when editing the list', async () => {
    const mistyped = { host: 'b', nodes: 'two' };
    await set('clusters', [{ host: 'a' }, mistyped, { host: 'c', name: 'a' }]);
    const { configs, mistakes } = readClusters(editorSettings);
    assert.deepEqual(
      configs.map(({ host }) => host),
      ['a'],
    );
    assert.deepEqual(
      mistakes.map(({ problem }) => problem.place),
      ['remoteProfiler.clusters[1].nodes', 'remoteProfiler.clusters[2].name'],
    );

    const clusters = newList();
    await clusters.add('d');
    await clusters.remove(clusters.named('a'));
    clusters.dispose();
    assert.deepEqual(vscode.workspace.getConfiguration().get('remoteProfiler.clusters'), [
      mistyped,
      { host: 'c', name: 'a' },
      { host: 'd' },
    ]);
  });

  it('names a web tool that has no command', async () => {
    await set('webTools', { Good: 'serve', Bad: 7 });
    assert.throws(() => webToolChoices(editorSettings), /remoteProfiler.webTools.Bad/);
  });

  it('lists a preset with no setting, and keeps its cluster when it gets one', async () => {
    const clusters = newList();
    const preset = await clusters.usePreset('devcloud');
    assert.equal(preset.name, 'DevCloud');

    await set('clusters', [{ host: 'devcloud', walltime: '2h' }]);
    assert.deepEqual(
      [clusters.all.length, clusters.all[0] === preset, preset.config.request.walltimeSeconds],
      [1, true, 7200],
    );
    await clusters.remove(preset);
    assert.deepEqual(clusters.all, []);
    clusters.dispose();
  });

  it("offers the integrated browser first, once that command exists, and opens the GUI's link in it", async () => {
    const opened = [];
    const command = (await hasIntegratedBrowser())
      ? undefined
      : vscode.commands.registerCommand('workbench.action.browser.open', (url) => opened.push(url));
    const { actions } = noticeFor({ phase: 'ready' }, 'Tool', 'silent', await hasIntegratedBrowser());
    assert.equal(actions[0].action, 'integratedBrowser');
    if (!command) return;

    await openInIntegratedBrowser('http://a.localhost:1/enter');
    command.dispose();
    assert.deepEqual(opened, ['http://a.localhost:1/enter']);
  });
});
