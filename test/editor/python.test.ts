import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { shows, useEditor } from '../support/editor';
import { FIXTURES } from '../support/recordings';
import { resultView } from '../support/resultView';

const SETUP = ['module load python/3.12', 'export OMP_NUM_THREADS=1'];

describe('a two-rank NumPy program, in VS Code', () => {
  const editor = useEditor(
    { 'remoteProfiler.clusters': [{ host: 'hpc', tasks: 2, setup: SETUP }], 'editor.minimap.enabled': false },
    { files: { 'ranks.py': readFileSync(join(FIXTURES, 'programs/python/ranks.py'), 'utf8') } },
  );
  const view = resultView(editor);

  it('gets py-spy suggested, and has its own lines marked', async () => {
    await editor.page.setViewportSize({ width: 1600, height: 1000 });
    await editor.command('Remote Profiler: Profile Program');
    await editor.pick('perf');
    await editor.answer('The command', 'mpiexec -n 2 {profiler} python ranks.py');
    await editor.choice('Keep perf').waitFor();
    await editor.screenshot('python suggested');
    await editor.pick('Use py-spy');
    await editor.pick('Sync project');
    await editor.answer('The directory', '~/ranks');
    await editor.answer('A shell line that builds', '');
    await editor.pick('and save it as a task');

    // The line's editor must be the active one, however late VS Code hears that the view was clicked.
    await view.clickWithLateFocus(
      editor.panel.locator('.findings li', { hasText: 'The hottest line is' }).getByRole('button'),
    );
    await view.showsLine('project/ranks.py', 10);
    await view.showsHeat(/sum\(value \* value/);
    await view.showsHeat(/np\.linalg\.solve.* in solve/);
    const { tasks } = JSON.parse(readFileSync(join(editor.server.directory, 'project/.vscode/tasks.json'), 'utf8'));
    assert.deepEqual(
      tasks.map(({ tool }) => tool),
      ['py-spy'],
    );
    await editor.command('View: Toggle Panel Visibility');
    await editor.screenshot('python');
  });

  it("shows one rank's call tree and lines", async () => {
    await view.openTab('Call tree');
    await shows(editor.panel.locator('.hot .name'), /^<module>\nmain\nadd_up/);
    await view.openTab('Lines');
    const [both] = await view.figures('ranks.py:10');
    assert.equal(await editor.panel.locator('.plot').count(), 0);
    await editor.panel.getByRole('textbox', { name: 'Ranks' }).fill('0');
    await editor.page.keyboard.press('Enter');
    await shows(editor.panel.locator('.breakdown h2'), /rank 0$/);
    const [one] = await view.figures('ranks.py:10');
    assert.ok(one < both / 2, `${one} of ${both}`);
    await view.assertAccessible('with no timeline');
    await editor.screenshot('python rank');
  });

  it("opens tasks.json at the task's directory when that is missing on the cluster", async () => {
    await editor.command('Remote Profiler: Profile Program');
    await editor.pick('py-spy');
    await editor.answer('The command', 'python ranks.py');
    await editor.pick('Do not sync');
    await editor.answer('The directory', '~/nowhere');
    await editor.pick('and save it as a task');
    const editTask = editor.notification('nowhere cannot be entered').getByRole('button', { name: 'Edit Task' });
    await editTask.waitFor();
    await editor.screenshot('task mistake');
    await editTask.click();
    const text = readFileSync(join(editor.server.directory, 'project/.vscode/tasks.json'), 'utf8');
    await view.showsLine('tasks.json', text.split('\n').findIndex((line) => line.includes('~/nowhere')) + 1);
    await editor.screenshot('task mistake opened');
  });

  it('opens the form again for a task that a window with no folder could not save', async () => {
    await editor.goTo(editor.server.url.replace(/\?.*/, '?ew=true'));
    await editor.command('Remote Profiler: Profile Program');
    await editor.pick('perf');
    await editor.answer('The command', './absent');
    await editor.answer('The directory', '~');
    await editor.pick('and save it as a task');
    await editor.notification('There is no program ./absent').getByRole('button', { name: 'Edit Task' }).click();
    await editor.choice('./absent').waitFor();
    await editor.screenshot('unsaved task mistake');
  });
});
