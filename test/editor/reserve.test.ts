import assert from 'node:assert/strict';
import { shows, useEditor } from '../support/editor';
import {
  afterTest,
  assertNothingLeft,
  GRID_ENGINE,
  linesFrom,
  on,
  queueOf,
  SITES,
  startGridEngine,
  takeServerDown,
  useLab,
} from '../support/lab';
import { until } from '../support/until';

const { hpc, pbs } = SITES;

describe('reserving, in VS Code', () => {
  const editor = useEditor({ 'remoteProfiler.clusters': [{ host: 'hpc' }] });
  useLab();

  const message = () => editor.page.locator('.quick-input-message');

  it('Reserve… checks, previews, saves and submits a request, and one click repeats it', async () => {
    await editor.openSidebar();
    await editor.treeItem('Reserve…').click();
    await editor.pick('Paste a command');
    await editor.answer('The command', 'sbatch --hold -n 2 -J mine job.sh');
    await editor.pick(/^Queue/);
    await editor.pick(/interactive.*up to 4h/);

    await editor.pick('Walltime');
    await editor.quickInput.fill('1:30');
    await shows(message(), /could mean 1h30m or 1m30s/);
    await editor.quickInput.fill('5h');
    await shows(message(), /interactive allows at most 4h/);
    await editor.quickInput.press('Enter');
    await editor.choice(/Walltime.*at most 4h/).waitFor();
    await editor.screenshot('reserve');
    await editor.pick(/^Queue/);
    await editor.pick(/^compute/);

    await editor.pick('Preview the Script');
    await editor.page.locator('.view-line', { hasText: /sbatch\s--partition\scompute\s--time\s05:00:00/ }).waitFor();
    await editor.quickInput.fill('Save');
    await editor.pick('Save as a Preset');
    await editor.answer('A name', 'Long');
    await editor.notification('The preset "Long" is saved').waitFor();
    const saved = await until('the preset', () => editor.settings['remoteProfiler.clusters'][0].presets);
    assert.deepEqual(saved, { Long: { queue: 'compute', walltime: '5h', tasks: 2, schedulerArgs: '--hold' } });

    await editor.pick('Reserve Only');
    await shows(editor.treeItem('Job '), /held · JobHeldUser/);
    const [job] = queueOf(hpc);
    on(hpc.login, `scontrol release ${job}`);
    await editor.notification(`Job ${job} on hpc has started on cn0`).waitFor();

    await editor.treeItem(/Profile on hpc.*compute · 5h · 2 tasks/).click();
    await shows(editor.tool.locator('h1'), 'Set Passphrase');
    assert.deepEqual(queueOf(hpc), [job]);

    on(hpc.login, `scancel ${job}`);
    await assertNothingLeft(hpc);
    await editor.command('Remote Profiler: Refresh');
    await editor.treeItem(/ended · it was cancelled/).click();
    await editor.page.locator('.view-line', { hasText: /one-time-token=…/ }).waitFor();
    await editor.command('View: Close All Editors');
  });

  it("the tree shows a cluster's text as text, filters, keeps stale data, and profiles on a node", async () => {
    const text = '**bold** <b>html</b> $(check) [link](command:x)';
    afterTest(() => on(pbs.login, 'scontrol update node=cn01 state=resume'));
    linesFrom(pbs.login, `scontrol update node=cn01 state=drain reason='${text}'`);
    on(pbs.login, `echo true | qsub -h -N '${text}'`, pbs.user);
    await editor.restartWith({ 'remoteProfiler.clusters': [{ host: 'pbs' }] });
    await editor.openSidebar();
    await editor.treeItem('Connect to see').click();
    await editor.treeItem('Job ').waitFor();
    await editor.unfold('Queues', 'debug');
    await shows(editor.treeItem('debug'), /up to 1h and 2 nodes/);
    await editor.unfold(/^Nodes/, 'features=spr');
    await shows(editor.treeItem('features=spr'), /1 of 2 free/);
    await shows(editor.treeItem('cn01').locator('.label-description'), `offline · ${text}`);
    await shows(editor.treeItem('Job ').locator('.label-description'), `${text} · held`);
    await editor.showTooltip('cn01', text);
    await editor.screenshot('tree');

    await editor.clickInRow(/^Nodes/, 'Filter Nodes');
    await editor.answer('Words from', 'free');
    await editor.treeItem('cn01').waitFor({ state: 'hidden' });

    const bringUp = takeServerDown(pbs);
    await editor.command('Remote Profiler: Refresh');
    await until('three stale lists', async () => (await editor.treeItem('Stale, from').count()) === 3);
    await editor.screenshot('stale');
    bringUp();

    await editor.clickInRow('cn02', 'Profile on This Node');
    await shows(editor.statusBar, /^pbs: cn02/);
  });

  it('Reserve… and the tree work on the real Grid Engine', async () => {
    startGridEngine();
    await editor.restartWith({ 'remoteProfiler.clusters': [{ host: GRID_ENGINE.alias }] });
    await editor.openSidebar();
    await editor.treeItem('Reserve…').click();
    await editor.pick('One GPU');
    await editor.pick(/^Queue/);
    await editor.pick(/^gpu\.q/);
    await editor.choice(/qsub -q gpu\.q -l 'h_rt=01:00:00' -l 'gpu=1'/).waitFor();
    await editor.screenshot('grid engine form');
    await editor.pick('Reserve and Open VTune');
    await shows(editor.tool.locator('h1'), 'Set Passphrase');

    await shows(editor.treeItem('Job '), /ge02 · \d+m left/);
    await editor.unfold('Queues', 'stopped.q');
    await shows(editor.treeItem('stopped.q'), /it starts no jobs/);
    await editor.unfold(/^Nodes/, '2 GPUs');
    await editor.screenshot('grid engine');

    await editor.clickInRow(/^Job \d/, 'Stop');
    await until(
      'the job to leave',
      () => on(GRID_ENGINE.login, '. /etc/profile.d/sge.sh; qstat && echo end', GRID_ENGINE.user).stdout === 'end\n',
    );
  });
});
