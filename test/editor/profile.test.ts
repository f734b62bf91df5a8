import assert from 'node:assert/strict';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { shows, useEditor } from '../support/editor';
import { assertNothingLeft, homeOf, on, queueOf, SITES } from '../support/lab';
import { resultView } from '../support/resultView';
import { until } from '../support/until';

const { hpc } = SITES;
const FOLDER = '/run/lab/laptop/stencil';

describe('the profiling loop, in VS Code', () => {
  const editor = useEditor(
    { 'remoteProfiler.clusters': [{ host: 'hpc', nodes: 2, tasks: 4 }], 'editor.minimap.enabled': false },
    { folder: FOLDER },
  );

  const { row, names, figures, openTab, showsHeat } = resultView(editor);
  const ticked = (id) => editor.page.locator(`.getting-started-step[data-step-id$="#${id}"] > .complete`);

  it('marks the hot line of a four-rank MPI program, and names the slow rank', async () => {
    await editor.page.setViewportSize({ width: 1600, height: 900 });
    await editor.page.getByRole('treeitem', { name: 'stencil.c' }).dblclick();
    await editor.openSidebar();
    await editor.page.locator('.view-line', { hasText: 'needless' }).click();
    await editor.page.keyboard.press('Control+Shift+F6');
    await shows(editor.panel.locator('.findings'), /Rank 3 is the slowest/);
    await showsHeat(/w = 1 \/ w; "\d+\.\d+ s · \d+\.\d%"/);
    await shows(editor.page.locator('.xterm-rows'), /of\s4\sis\sdone/);
    await editor.unfold('Results', /^stencil/);
    await editor.command('View: Toggle Panel Visibility');
    await editor.screenshot('profile');
  });

  it('has ticked the steps of the walkthrough that have succeeded, and no other', async () => {
    await editor.command('Remote Profiler: Open Walkthrough');
    for (const id of ['cluster', 'profile', 'heat']) await ticked(id).waitFor();
    for (const id of ['diagnose', 'verdict']) assert.equal(await ticked(id).count(), 0);
    await editor.screenshot('walkthrough');

    await editor.command('Remote Profiler: Diagnose Connection');
    await editor.page.getByRole('tab', { name: 'Diagnosis of hpc' }).waitFor();
    await editor.page.getByRole('tab', { name: /Welcome|Walkthrough/ }).click();
    await ticked('diagnose').waitFor();
    for (const name of [/Welcome|Walkthrough/, 'Diagnosis of hpc'])
      await editor.page.getByRole('tab', { name }).click({ button: 'middle' });
  });

  it('follows an edit, and Profile Again shows the fix in seconds, in the same job', async () => {
    const jobs = queueOf(hpc);
    await editor.page.locator('.view-line', { hasText: /1\s\/\sw;/ }).click();
    await editor.page.keyboard.press('Control+Shift+K');
    await showsHeat(/"stale: the old line 14 took/);
    await showsHeat(/heat\[i\]\) \/ 2; "\d/);

    await editor.page.keyboard.press('Control+Shift+F6');
    await editor.panel.getByRole('tabpanel', { name: 'Change' }).waitFor();
    const [, fixedBefore, fixedNow] = await figures('weigh');
    await editor.screenshot('profile again');
    // Its row is most often folded away as noise.
    await editor.panel.getByRole('searchbox').fill('smooth');
    await shows(names(), 'smooth');
    const [, before, now] = await figures('smooth');
    assert.ok(fixedNow < fixedBefore / 5, `${fixedBefore} to ${fixedNow}`);
    assert.ok(now > before / 2 && now < before * 2, `${before} to ${now}`);
    assert.deepEqual(queueOf(hpc), jobs);
  });

  it("has ticked the walkthrough's last step, now that there is a verdict", async () => {
    await editor.command('Remote Profiler: Open Walkthrough');
    await ticked('verdict').waitFor();
    await editor.page.getByRole('tab', { name: /Welcome|Walkthrough/ }).click({ button: 'middle' });
  });

  it("still names the old result's own lines, which lead to the editor by keyboard", async () => {
    await until('both results', async () => (await editor.treeItem(/^stencil/).count()) === 2);
    await editor
      .treeItem(/^stencil/)
      .last()
      .click();
    await editor.panel.getByRole('tab', { name: 'Change' }).waitFor({ state: 'detached' });
    await openTab('Lines');
    await shows(row('stencil.c:14'), /w = 1 \/ w/);
    await row('stencil.c:22').press('Enter');
    await shows(editor.page.locator('[id="status.editor.selection"]'), /Ln 21,/);
  });

  it("shows format 1's 50,000 functions a few at a time, and its stacks", async () => {
    const directory = `${homeOf(hpc)}/remote-profiler-results/large`;
    const all = ['<img src=x onerror=alert(1)>', ...Array.from({ length: 49_999 }, (_, n) => `f${n}`)];
    const rows = all.map((name, n) => `function\t${1 / (n + 1)}\t0\t0\t0\t0\tapp\t${name}\n`);
    const record = { format: 1, tool: 'perf', command: './large', cwd: '~', job: '0', allocation: '' };
    mkdirSync(directory);
    writeFileSync(`${directory}/result.json`, JSON.stringify(record));
    writeFileSync(`${directory}/status`, '0 1 0\n');
    writeFileSync(`${directory}/summary.tsv`, `format\t1\nrank\t0\t12\t0\t1\nstacks\n${rows.join('')}END\n`);
    writeFileSync(`${directory}/stacks.tsv`, '2\tmain;radiate\n');

    await editor.command('Remote Profiler: Open Result');
    await editor.pick('large');
    await shows(names(), 'main\nradiate');
    await row('radiate').press('Enter');
    await shows(editor.page.locator('.search-view .message'), /^2 results in 1 file/);
    await editor.openSidebar();

    await openTab('Functions');
    await shows(names().first(), all[0]);
    assert.ok((await editor.panel.locator('tr').count()) < 60);
    await editor.panel.getByRole('searchbox').fill('f49998');
    await shows(names(), 'f49998');

    await editor.panel.getByRole('button', { name: 'Export' }).click();
    await editor.pick('CSV');
    await editor.page.locator('.quick-input-widget').getByRole('button', { name: 'OK' }).click();
    const csv = `${FOLDER}/large.csv`;
    await until('the CSV', () => existsSync(csv) && readFileSync(csv, 'utf8').includes('"f49998"'));
  });

  it('lists a job script while it runs, and says how it has ended', async () => {
    const script = `#!/bin/bash\n#SBATCH -n 2\nuntil [ -e go ]; do sleep 0.1; done\nsrun $REMOTE_PROFILER bash -c 'for ((i = 0; i < 50000; i++)); do :; done; [ $SLURM_PROCID = 0 ] || kill -ABRT $$'\n`;
    writeFileSync(`${FOLDER}/job.sh`, script);
    await editor.command('Remote Profiler: Profile Program');
    await editor.pick('perf');
    await editor.answer('The command', 'sbatch job.sh');
    await editor.pick('Sync stencil');
    await editor.answer('The directory', '~/stencil');
    await editor.answer('builds the program', '');
    await editor.pick('and save it as a task');
    await editor.treeItem(/^job\.sh.*running/).waitFor();
    await editor.screenshot('running job script');

    writeFileSync(`${homeOf(hpc)}/stencil/go`, '');
    await shows(editor.panel.locator('.warning').first(), /Rank 1 ended with status 134 \(SIGABRT\)/);
    await editor.treeItem(/^job\.sh.*partial/).waitFor();
    await editor.screenshot('partial job script');
    await editor.command('Notifications: Clear All Notifications');
  });

  it('Profile Program… saves a task, and its result opens in VTune', async () => {
    await editor.command('Remote Profiler: Profile Program');
    await editor.pick('VTune');
    await editor.page.locator('.quick-input-message', { hasText: 'The command' }).waitFor();
    await editor.quickInput.fill('srun true');
    await editor.answer('This would profile srun', 'true');
    await editor.pick('Do not sync');
    await editor.answer('The directory', '~/stencil');
    await editor.pick('and save it as a task');
    await shows(editor.panel.locator('.findings'), /hottest line is stencil\.c:12/);
    await openTab('Functions');
    await shows(names().first(), 'solve<int, "a">');
    const { tasks } = JSON.parse(readFileSync(`${FOLDER}/.vscode/tasks.json`, 'utf8'));
    assert.deepEqual([tasks.length, tasks[2].tool, tasks[2].cwd], [3, 'vtune', '~/stencil']);

    await editor.panel.getByRole('button', { name: 'Open in VTune' }).click();
    await editor.page.getByRole('tab', { name: 'VTune on hpc' }).waitFor();
    await editor.tool.locator('input[name=passphrase]').fill('correct-horse-9');
    await editor.tool.locator('input[name=passphrase]').press('Enter');
    await shows(editor.tool.locator('#result'), /-true-vtune-\w+\/rank-0\/result$/);
    await editor.command('Remote Profiler: Stop');
    await assertNothingLeft(hpc);
  });

  it('tells at the next connection of a collection that has ended meanwhile', async () => {
    on(hpc.login, 'scontrol update PartitionName=compute State=DOWN');
    await editor.command('Remote Profiler: Profile Again');
    await shows(editor.page.locator('.xterm-rows'), /Job\s\d+\sis\squeued/);
    await editor.untilSaved(/"liveAllocations\.v1:hpc":\{[^}]*:true/);
    await editor.page.goto('about:blank');
    on(hpc.login, 'scontrol update PartitionName=compute State=UP');
    await until(
      'the result',
      () => on(hpc.login, 'ls intel/vtune/projects/*/summary.tsv | wc -l', hpc.user).stdout > 1,
    );

    await editor.goTo(editor.server.url);
    await editor.notification('has left a complete result').getByRole('button', { name: 'Open Result' }).click();
    await shows(row('solve<int, "a">').first(), /1\.500 s/);
  });

  // VS Code takes its system, and so its keys, from the browser's name.
  for (const [system, keys] of [
    ['X11; Linux x86_64', ['Control+K', 'A']],
    ['Macintosh; Intel Mac OS X 10_15_7', ['Control+Meta+R']],
  ]) {
    it(`runs Profile Again from a shell that has the focus, with ${keys.join(' ')}`, async () => {
      const devTools = await editor.context.newCDPSession(editor.page);
      const userAgent = (await editor.page.evaluate('navigator.userAgent')).replace(/\(.*?\)/, `(${system})`);
      await devTools.send('Emulation.setUserAgentOverride', { userAgent });
      await editor.goTo(editor.server.url);
      // VS Code gives the focus to a restored panel when that has loaded, even if a shell has it by then.
      await editor.command('View: Close All Editors');
      await until('no editor', async () => (await editor.page.locator('.tabs-container .tab').count()) === 0);
      const summaries = () => Number(on(hpc.login, 'ls intel/vtune/projects/*/summary.tsv | wc -l', hpc.user).stdout);
      const before = summaries();

      await editor.command('Terminal: Create New Terminal');
      const shell = editor.page.locator('.xterm.focus .xterm-rows');
      await shows(shell, /[$#]$/);
      await editor.page.keyboard.type('echo $((6 * 7))\n');
      await shows(shell, /42/);
      for (const key of keys) await editor.page.keyboard.press(key);
      await until('another result', () => summaries() > before);
      await shows(editor.page.locator('.xterm-rows:visible'), /press\sany\skey\sto\sclose\sit\.$/);
    });
  }
});
