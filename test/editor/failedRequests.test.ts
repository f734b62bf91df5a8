import assert from 'node:assert/strict';
import { shows, useEditor } from '../support/editor';
import { assertNothingLeft, lastJobNumber, linesFrom, SITES, useLab } from '../support/lab';
import { until } from '../support/until';

const { hpc } = SITES;

describe('a request that fails or waits, in VS Code', () => {
  const editor = useEditor({ 'remoteProfiler.clusters': [{ host: 'hpc' }] });
  useLab();

  const oneClickRequest = () => editor.treeItem('Profile on hpc').locator('.label-description');
  const queues = () => linesFrom(hpc.login, 'squeue -h -t R,PD -o %P');

  async function reserve(line, action = 'Reserve and Open VTune') {
    await editor.command('Remote Profiler: Reserve…');
    await editor.pick('Paste a command');
    await editor.answer('The command', line);
    await editor.pick(action);
  }

  async function restartWith(settings) {
    await editor.command('View: Close All Editors');
    await editor.restartWith({ 'remoteProfiler.clusters': [{ host: 'hpc', ...settings }] });
    await editor.openSidebar();
  }

  it('is not remembered, and leaves the open panel working', async () => {
    await editor.openSidebar();
    await reserve('sbatch -t 30');
    await editor.tool.getByLabel('Passphrase').fill('correct-horse-9');
    await editor.tool.getByRole('button', { name: 'OK' }).click();
    await shows(editor.tool.locator('#socket'), 'Hello from cn01');
    await editor.tool.locator('body').evaluate((body) => (body.dataset.mark = 'kept'));

    for (const action of ['Reserve and Open VTune', 'Reserve Only']) {
      await reserve('sbatch -p nosuch', action);
      await editor.notification('refused the job').waitFor();
      await editor.screenshot('refused');
      await editor.command('Notifications: Clear All Notifications');
    }
    await reserve('sbatch -p stopped');
    await shows(oneClickRequest(), 'stopped');
    await editor.notification('waiting for job').getByRole('button', { name: 'Cancel' }).click();
    await shows(oneClickRequest(), '30m');

    await reserve('sbatch -p stopped', 'Reserve Only');
    await shows(editor.statusBar, /^hpc: cn01 .*\(\+1\)$/);
    await editor.clickInRow(/Job \d+queued/, 'Stop');
    await shows(oneClickRequest(), '30m');
    assert.deepEqual([await editor.tool.locator('body').getAttribute('data-mark'), queues()], ['kept', ['compute']]);
    await shows(editor.statusBar, /^hpc: cn01 · \d+m left$/);
  });

  it('is replaced on a yes, and only by one that is accepted', async () => {
    await restartWith({ queue: 'stopped' });
    await editor.command('Remote Profiler: Profile on Cluster');
    await shows(editor.statusBar, 'hpc: queued');
    const replace = () => editor.dialog('Replace the earlier request').getByRole('button', { name: 'Replace' });

    await reserve('sbatch -p nosuch');
    await replace().waitFor();
    await editor.screenshot('replace');
    await replace().click();
    await editor.notification('refused the job').waitFor();
    assert.deepEqual(queues(), ['stopped']);

    await reserve('sbatch -p compute');
    await replace().click();
    await shows(editor.tool.locator('h1'), 'Set Passphrase');
    assert.deepEqual(queues(), ['compute']);
  });

  it('is not submitted again by Start Again once the settings are corrected', async () => {
    await restartWith({ queue: 'compute', walltime: '20m' });
    await editor.command('Remote Profiler: Profile on Cluster');
    await shows(editor.tool.locator('h1'), 'Set Passphrase');
    await editor.command('Remote Profiler: Stop');
    await shows(editor.panel.locator('h1'), 'VTune has ended');

    await editor.editSettings({ 'remoteProfiler.clusters': [{ host: 'hpc', queue: 'interactive' }] });
    await editor.panel.getByRole('button', { name: 'Start Again' }).click();
    await shows(editor.statusBar, /^hpc: cn01/);
    assert.deepEqual(queues(), ['interactive']);
  });

  it('for a node leaves a queue that is down, moves to a second node, and keeps it for a follow-on', async () => {
    await restartWith({ queue: 'stopped' });
    await editor.clickInRow(/^hpc/, 'Refresh');
    await editor.unfold(/^Nodes/, /^cn02/);
    await editor.clickInRow(/^cn01/, 'Profile on This Node');
    await shows(editor.statusBar, /^hpc: cn01/);
    await editor.clickInRow(/^cn02/, 'Profile on This Node');
    await shows(editor.statusBar, /^hpc: cn02 .*\(\+1\)$/);
    await editor.screenshot('two jobs');

    const second = lastJobNumber(hpc);
    await editor.openMenuOf(`Job ${second}`);
    await editor.chooseInMenu('Reserve a Follow-on');
    await shows(editor.statusBar, /\(\+2\)$/);
    assert.deepEqual(linesFrom(hpc.login, `squeue -h -j ${second + 1} -o %n`), ['cn02']);

    await editor.openMenuOf(/^hpc/);
    await editor.chooseInMenu('Remove Cluster');
    await shows(editor.dialog('Remove hpc?'), new RegExp(`Job ${second} is running on cn02`));
    await editor.screenshot('remove');
    await editor.dialog('Remove hpc?').getByRole('button', { name: 'Stop and Remove' }).click();
    await assertNothingLeft(hpc);
    await until('the settings to go', () => editor.settings['remoteProfiler.clusters'].length === 0);
  });
});
