import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { shows, useEditor } from '../support/editor';
import {
  assertNothingLeft,
  editFile,
  giveScratch,
  linesFrom,
  queueOf,
  restrictHome,
  SITES,
  SSH_DIRECTORY,
  startSecondCluster,
  useLab,
} from '../support/lab';
import { until } from '../support/until';

const { hpc } = SITES;

const CLUSTERS = [
  { name: 'Slurm', host: 'hpc', queue: 'interactive' },
  { name: 'Second', host: 'hpc', schedulerArgs: '-M second' },
  { name: 'PBS batch', host: 'pbs' },
  { name: 'PBS interactive', host: 'pbs', queue: 'interactive' },
  { name: 'Torque', host: 'devcloud', interactive: true },
];

describe('real sites, in VS Code', () => {
  const editor = useEditor({ 'remoteProfiler.clusters': CLUSTERS });
  before(startSecondCluster);
  useLab();

  async function assertOpensAndStops(name) {
    await editor.page.getByRole('tab', { name: `VTune on ${name}` }).waitFor();
    await shows(editor.tool.locator('h1'), 'Set Passphrase');
    await editor.statusBar.click();
    await editor.pick('Stop');
    await editor.statusBar.waitFor({ state: 'hidden' });
    await editor.command('View: Close All Editors');
  }

  for (const { name } of CLUSTERS) {
    it(`one click opens the GUI on ${name}`, async () => {
      await editor.command('Remote Profiler: Profile on Cluster');
      await editor.pick(new RegExp(`^${name}`));
      await assertOpensAndStops(name);
      await until('the second queue to be empty', () => linesFrom(hpc.login, 'squeue -M second -h').length === 0);
    });
  }

  it("a user with no ssh config pastes the guide's command, and moves to scratch with one click", async () => {
    const config = `${SSH_DIRECTORY}/config`;
    editFile(config, () => '# Nothing yet\n');
    const directory = giveScratch(hpc);
    restrictHome('ro');
    await editor.restartWith({ 'remoteProfiler.clusters': [] });
    await editor.openSidebar();
    await editor.page.getByRole('button', { name: 'Add Cluster' }).last().click();
    await editor.answer('The ssh command', 'ssh -J u200@jump.example -i id_ed25519 u200@hpc-login');
    await editor.answer('A short name', 'alpha');
    await shows(editor.dialog('Add this entry'), /Host alpha\s+HostName hpc-login\s+ProxyJump u200@jump.example/);
    await editor.screenshot('host entry');
    assert.equal(readFileSync(config, 'utf8'), '# Nothing yet\n');
    await editor.dialog('Add this entry').getByRole('button', { name: 'Add' }).click();

    await editor.treeItem('Profile on alpha').click();
    assert.match(readFileSync(config, 'utf8'), /^# Nothing yet\nHost alpha\n/);
    const button = editor
      .notification(new RegExp(`read-only there.*${directory}`))
      .getByRole('button', { name: 'Use Scratch' });
    await button.waitFor();
    await editor.screenshot('scratch');
    await button.click();
    await assertOpensAndStops('alpha');
    assert.equal(editor.settings['remoteProfiler.clusters'][0].stateDirectory, `${directory}/remote-profiler/state`);
  });

  it('a diagnosis asks before it takes a job, announces nothing of it, and gives it back', async () => {
    await editor.restartWith({ 'remoteProfiler.clusters': [{ host: 'hpc' }] });
    await editor.command('Remote Profiler: Diagnose Connection');
    await shows(editor.panel.getByRole('status'), /^Nothing is in the way/);
    await editor.panel.getByRole('link', { name: 'Diagnose in a Job' }).click();
    await shows(editor.dialog('in a job?'), /reserves a job \(10m\)/);
    assert.deepEqual(queueOf(hpc), []);
    await editor.dialog('in a job?').getByRole('button', { name: 'Diagnose' }).click();

    await shows(editor.panel.locator('li.ok').last(), /frame headers/);
    await shows(editor.panel.getByRole('status'), /^Nothing is in the way/);
    await editor.panel.locator('li').last().scrollIntoViewIfNeeded();
    await editor.screenshot('diagnosis in a job');
    assert.deepEqual(await editor.notification(/Job \d+ on hpc/).allInnerTexts(), []);
    await assertNothingLeft(hpc);
  });
});
