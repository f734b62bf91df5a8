import assert from 'node:assert/strict';
import { shows, useEditor } from '../support/editor';
import { assertNothingLeft, dropSessions, editFile, homeOf, queueOf, SITES, useLab } from '../support/lab';
import { profile, project } from '../support/profiling';
import { resultView } from '../support/resultView';
import { newCluster } from '../support/sessions';
import { until } from '../support/until';

const { devcloud, hpc } = SITES;

describe('in VS Code, with the packaged extension', () => {
  const editor = useEditor();
  useLab();

  async function setPassphrase() {
    await shows(editor.tool.locator('h1'), 'Set Passphrase');
    await editor.tool.getByLabel('Passphrase').fill('correct-horse-9');
    await editor.tool.getByRole('button', { name: 'OK' }).click();
  }

  /** The WebSocket's message and the status bar must name the same node. */
  async function assertHealthy(site) {
    await shows(editor.tool.locator('#socket'), /^Hello from/);
    const node = (await editor.tool.locator('#socket').textContent()).replace('Hello from ', '');
    assert.match(node, site.node);
    await shows(editor.statusBar, new RegExp(`^${site.name}: ${node} · (\\dh )?\\d+m left$`));
    await shows(editor.treeItem('Job '), new RegExp(node));
    assert.equal(queueOf(site).length, 1);
  }

  async function assertStopped(site) {
    await shows(editor.panel.locator('h1'), 'VTune has ended');
    await editor.statusBar.waitFor({ state: 'hidden' });
    await editor.treeItem('Job ').waitFor({ state: 'hidden' });
    await assertNothingLeft(site);
  }

  // It comes first, since only a profile that has never shown a walkthrough can fail it.
  it('opens its own walkthrough at the first click in a new profile', async () => {
    await editor.openSidebar();
    await editor.page.getByText('Take the walkthrough').click();
    await shows(editor.page.locator('.gettingStartedDetailsContent h2'), 'Get Started with Remote Profiler');
    assert.equal(await editor.page.locator('.getting-started-step > .complete').count(), 0);
  });

  it('leads from the walkthrough to the tutorial, with its pictures', async () => {
    await editor.page.getByText('The tutorial', { exact: true }).click();
    await shows(editor.panel.locator('h1'), /^Tutorial/);
    const picture = editor.panel.locator('img').first();
    await until('a picture to load', () => picture.evaluate((image: HTMLImageElement) => image.naturalWidth > 0));
    await editor.screenshot('tutorial preview');
    await editor.command('View: Close All Editors');
  });

  it('one click leads to VTune on DevCloud, the passphrase is typed once, and Stop frees the node', async () => {
    await editor.openSidebar();
    const button = editor.page.getByRole('button', { name: 'Profile on DevCloud' });
    await button.waitFor();
    await editor.screenshot('welcome');
    await button.click();
    await setPassphrase();
    await assertHealthy(devcloud);
    assert.equal(editor.settings['remoteProfiler.clusters'], undefined);

    await editor.unfold('Nodes', 'xeon, skl');
    await shows(editor.treeItem('xeon, skl'), /1 of 1 free · 2 CPUs/);
    await editor.screenshot('devcloud');

    await editor.statusBar.click();
    await editor.pick('Stop');
    await assertStopped(devcloud);
    await editor.screenshot('ended');

    await editor.panel.getByRole('button', { name: 'Start Again' }).click();
    await editor.panel.getByText('VTune has ended').waitFor({ state: 'hidden' });
    await editor.panel.locator('#notice').waitFor({ state: 'hidden' });
    await assertHealthy(devcloud);
    await editor.treeItem('Job ').hover();
    await editor.treeItem('Job ').getByRole('button', { name: 'Stop' }).click();
    await assertStopped(devcloud);
    await editor.command('View: Close All Editors');
  });

  it('does the same on the Slurm site, after Add Cluster', async () => {
    await editor.openSidebar();
    await editor.command('Remote Profiler: Add Cluster');
    await editor.pick('hpc');
    await editor.treeItem('Profile on hpc').click();
    await setPassphrase();
    await assertHealthy(hpc);
    assert.deepEqual(editor.settings['remoteProfiler.clusters'], [{ host: 'hpc' }]);

    const opened = editor.context.waitForEvent('page');
    await editor.page.locator('.editor-actions').getByRole('button', { name: 'Open in Browser' }).click();
    const tab = await opened;
    await shows(tab.locator('#socket'), /^Hello from cn0/);
    await tab.close();

    await editor.page.locator('.editor-actions').getByRole('button', { name: 'Stop' }).click();
    await assertStopped(hpc);
    await editor.command('View: Close All Editors');
  });

  it('shows a lost tunnel, and Reconnect mends it', async () => {
    await editor.treeItem('Profile on hpc').click();
    await setPassphrase();
    await assertHealthy(hpc);

    let keys;
    const authorizedKeys = `${homeOf(hpc)}/.ssh/authorized_keys`;
    editFile(authorizedKeys, (text) => ((keys = text), ''));
    dropSessions('jump.example');
    await shows(editor.statusBar, 'hpc: tunnel lost');
    await shows(editor.panel.locator('.words'), /The tunnel is lost.*jump.example \(hop 1 of 2\) refused/);
    await editor.screenshot('lost');

    editFile(authorizedKeys, () => keys);
    await editor.panel.getByRole('button', { name: 'Reconnect' }).click();
    await editor.panel.locator('#notice').waitFor({ state: 'hidden' });
    // The new page takes the focus, so it has to be there before anything is typed.
    await editor.tool.locator('#socket').evaluate((old) => old.remove());
    await editor.command('Remote Profiler: Reload GUI');
    await assertHealthy(hpc);

    await editor.command('Remote Profiler: Reset VTune Passphrase');
    await editor.pick('hpc');
    await editor.dialog("Reset VTune's passphrase on hpc?").getByRole('button', { name: 'Reset' }).click();
    await setPassphrase();
    await assertHealthy(hpc);

    await editor.command('Remote Profiler: Stop');
    await assertStopped(hpc);
    await editor.command('View: Close All Editors');
  });

  it('names the step while it waits, and Cancel leaves no job', async () => {
    await editor.restartWith({ 'remoteProfiler.clusters': [{ host: 'hpc', name: 'Slow', queue: 'stopped' }] });
    await editor.openSidebar();
    await editor.treeItem('Profile on Slow').click();
    await shows(editor.statusBar, 'Slow: queued');
    await shows(editor.treeItem('Job '), /queued · PartitionDown/);
    const progress = editor.notification(/waiting for job \d+ to start \(PartitionDown\)/);
    await progress.waitFor();
    await editor.screenshot('queued');

    await progress.getByRole('button', { name: 'Cancel' }).click();
    await editor.statusBar.waitFor({ state: 'hidden' });
    await assertNothingLeft(hpc);
  });

  it('explains a refusal and a mistake in the settings, and opens no panel', async () => {
    await editor.restartWith({
      'remoteProfiler.clusters': [
        { host: 'hpc', name: 'Typo', queue: 'nosuch' },
        { host: 'x', walltime: '1:30' },
      ],
    });
    await editor.openSidebar();
    await editor.notification('remoteProfiler.clusters[1].walltime').waitFor();
    await editor.treeItem('Profile on Typo').click();
    const refusal = editor.notification(/The scheduler on Typo refused the job.*invalid partition.*Try: /);
    await refusal.waitFor();
    await editor.screenshot('refused');
    assert.equal(await editor.page.locator('iframe.webview').count(), 0);

    await refusal.getByRole('button', { name: 'Show Log' }).click();
    await editor.page.locator('.panel .view-line', { hasText: 'submit-refused' }).first().waitFor();
  });
});

describe('a result of VTune from two nodes, in VS Code', () => {
  const editor = useEditor(
    { 'remoteProfiler.clusters': [{ host: 'hpc', nodes: 2, tasks: 2 }] },
    { folder: '/run/lab/laptop/stencil' },
  );
  useLab();
  const { row, openTab } = resultView(editor);

  it('shows its counters and no timeline, and opens the node that is picked', async () => {
    const task = { tool: 'vtune', analysis: 'hpc-performance', command: 'mpiexec -n 2 -ppn 1 {profiler} true' };
    await profile(newCluster({ host: 'hpc', nodes: 2, tasks: 2 }), { ...task, cwd: project() }, { keepsJob: false });
    await editor.page.setViewportSize({ width: 1600, height: 900 });
    await editor.command('Remote Profiler: Open Result');
    await editor.pick('true-vtune');
    await shows(editor.panel.locator('.findings'), /60% memory bound/);
    await openTab('Functions');
    await shows(row('solve'), /4\.000 s.*2\.50.*60\.0%/);
    await editor.panel.getByLabel('Ranks', { exact: true }).fill('1');
    await editor.page.keyboard.press('Enter');
    await shows(row('solve'), /2\.500 s/);
    assert.equal(await editor.panel.locator('.timeline').count(), 0);
    await editor.screenshot('vtune-result');

    await editor.panel.getByRole('button', { name: 'Open in VTune' }).click();
    await editor.pick('cn02');
    await editor.tool.getByLabel('Passphrase').fill('correct-horse-9');
    await editor.tool.getByLabel('Passphrase').press('Enter');
    await shows(editor.tool.locator('#result'), /\/rank-1\/result\.cn02$/);
    await editor.command('Remote Profiler: Stop');
    await assertNothingLeft(hpc);
  });
});
