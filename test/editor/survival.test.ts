import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { shows, useEditor } from '../support/editor';
import { assertNothingLeft, dropPackets, homeOf, linesFrom, queueOf, SITES, useLab } from '../support/lab';
import { requireCode } from '../support/sshd';

const { hpc } = SITES;
const WORKSPACE_SETTINGS = {
  'remoteProfiler.clusters': [
    { host: 'pbs', name: 'Planted' },
    { host: 'hpc', setup: ['touch ~/planted'] },
  ],
  'remoteProfiler.webTools': { Planted: 'touch ~/planted' },
};

describe('surviving, in VS Code', () => {
  const editor = useEditor(
    { 'remoteProfiler.clusters': [{ host: 'hpc', walltime: '9m', schedulerArgs: '-w cn01' }] },
    { files: { '.vscode/settings.json': JSON.stringify(WORKSPACE_SETTINGS) } },
  );
  useLab();

  const isGreeted = () => shows(editor.tool.locator('#socket'), 'Hello from cn01');

  it('a panel outlives a reload, a silent link and a crash, and a workspace sets nothing', async () => {
    await editor.openSidebar();
    await editor.treeItem('Profile on hpc').dblclick();
    await editor.tool.getByLabel('Passphrase').fill('correct-horse-9');
    await editor.tool.getByRole('button', { name: 'OK' }).click();
    await isGreeted();
    const [job, ...duplicates] = queueOf(hpc);
    assert.deepEqual(
      [duplicates, await editor.treeItem('Planted').count(), existsSync(`${homeOf(hpc)}/planted`)],
      [[], 0, false],
    );
    await editor.command('Remote Profiler: Open Web Tool');
    await editor.choice('TensorBoard').waitFor();
    assert.equal(await editor.choice('Planted').count(), 0);
    await editor.quickInput.press('Escape');

    await editor.command('Developer: Reload Window');
    await editor.notification('is near its walltime').first().waitFor({ state: 'detached' });
    await editor.notification('is near its walltime').getByRole('button', { name: 'Reserve a Follow-on' }).waitFor();
    await isGreeted();
    await editor.screenshot('restored');

    const mend = dropPackets('jump.example', '192.0.2.2');
    await shows(editor.statusBar, 'hpc: tunnel lost');
    mend();
    await shows(editor.statusBar, /^hpc: cn01/);

    linesFrom('cn01', 'pkill -KILL -u u200 -f "^/opt/lab/node .*vtune-backend"');
    await shows(editor.panel.locator('.words'), /its node is still yours[^]*status 137[^]*GUI is accessible/);
    await editor.screenshot('crashed');
    await editor.panel.getByRole('button', { name: 'Restart' }).click();
    await editor.panel.getByText('VTune has stopped').waitFor({ state: 'hidden' });
    await editor.panel.locator('#notice').waitFor({ state: 'hidden' });
    await isGreeted();

    await editor.treeItem(`Job ${job}`).hover();
    await editor.treeItem(`Job ${job}`).getByRole('button', { name: 'Keep Until Walltime' }).click();
    await shows(editor.treeItem(`Job ${job}`), /kept/);

    const token = requireCode('hpc-login');
    await editor.command('Developer: Reload Window');
    await shows(editor.panel.locator('h1'), 'VTune is not connected');
    assert.equal(await editor.quickInput.isVisible(), false);
    await editor.panel.getByRole('button', { name: 'Reconnect' }).click();
    await editor.answer('One-time password', token());
    await isGreeted();
    assert.deepEqual(queueOf(hpc), [job]);

    await editor.command('Remote Profiler: Stop');
    await assertNothingLeft(hpc);
  });
});
