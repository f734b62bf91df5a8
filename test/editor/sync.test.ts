import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { tasksIn } from '../../src/app/profiling/tasksFile';
import { shows, useEditor } from '../support/editor';
import { homeOf, on, SITES } from '../support/lab';
import { resultView } from '../support/resultView';
import { until } from '../support/until';

const { hpc } = SITES;
const THERE = `${homeOf(hpc)}/project`;

const SOLVE = `#include <stdio.h>

int main(void) {
  volatile double x = 1;
  for (int i = 0; i < 3000000; i++) {
    for (int k = 0; k < 40; k++) x = 1 / x; // needless
    for (int k = 0; k < 4; k++) x = x / 2 + 1;
  }
  printf("The answer is %g\\n", x);
}
`;

const TASKS = `{
    // The team's tasks.
    "version": "2.0.0",
    "tasks": [
        { "label": "lint", "type": "shell", "command": "true" } // Keep this first.
    ]
}
`;

describe('a checkout that only the laptop has, in VS Code', () => {
  const files = {
    Makefile: 'all:\n\t$(MAKE) -C src\n',
    'src/Makefile': 'solve: solve.c\n\tgcc -g -O1 -o $@ $<\n',
    'src/solve.c': SOLVE,
    // Its path is more like the cluster's than the built one's is, so only the sync's own mapping tells them apart.
    'u200/project/src/solve.c': SOLVE,
    '.gitignore': '*.log\n',
    'run.log': '',
    '.vscode/tasks.json': TASKS.replace('"2.0.0",', '"2.0.0"'),
  };
  const editor = useEditor(
    {
      'remoteProfiler.clusters': [{ host: 'hpc' }],
      'editor.minimap.enabled': false,
      'files.autoSave': 'off',
      // So that the whole of a run is on the screen.
      'terminal.integrated.fontSize': 6,
    },
    { files },
  );
  const view = resultView(editor);

  const here = (path) => join(editor.server.directory, 'project', path);
  const read = (path) => readFileSync(path, 'utf8');
  const line = (text) => editor.page.locator('.editor-instance .view-line', { hasText: text }).first();
  const terminal = () => editor.page.locator('.xterm-rows:visible');
  const problem = (text) => editor.page.locator('.markers-panel .monaco-list-row', { hasText: text });
  const title = (text) => editor.page.locator('.quick-input-title', { hasText: text });
  const pressTheKey = () => editor.page.keyboard.press('Control+Shift+F6');
  const resultCount = () => Number(on(hpc.login, 'ls remote-profiler-results/*/summary.tsv | wc -l', hpc.user).stdout);
  const untilDone = () => shows(terminal(), /press\sany\skey\sto\sclose\sit\.$/);

  /** Until the search has answered, the list still has a recent file of the same name. */
  const open = (path) =>
    until(`${path} to open`, async () => {
      await editor.page.locator('.command-center').click();
      await editor.quickInput.fill(here(path));
      await editor.page.locator('.quick-input-widget .monaco-progress-container.active').waitFor({ state: 'hidden' });
      await editor.pick(path.split('/').at(-1));
      const wanted = editor.page.locator(`.editor-group-container.active .monaco-editor[data-uri$="${here(path)}"]`);
      return wanted.waitFor({ timeout: 5000 }).then(
        () => true,
        () => false,
      );
    });

  /** It is pasted, since typing would close brackets, and is left unsaved. */
  async function replaceText(path, text) {
    await open(path);
    await editor.page.evaluate((pasted) => navigator.clipboard.writeText(pasted), text);
    await editor.page.keyboard.press('Control+A');
    await editor.page.keyboard.press('Control+V');
    await editor.page.locator('.tab.active.dirty').waitFor();
  }

  it('is offered a sync and its build line, and the answers outlast a broken tasks.json', async () => {
    assert.notEqual(on(hpc.login, `ls ${here('')}`).status, 0);
    await editor.page.setViewportSize({ width: 1600, height: 900 });
    await editor.command('Remote Profiler: Profile Program');
    await editor.pick('perf');
    await editor.answer('The command', 'src/solve');
    await editor.choice('Sync project').waitFor();
    await editor.screenshot('sync offer');
    await editor.pick('Sync project');
    for (const [prompt, suggestion] of [
      ['The directory', '~/project'],
      ['builds the program', 'make -j 8'],
    ]) {
      await editor.page.locator('.quick-input-message', { hasText: prompt }).waitFor();
      assert.equal(await editor.quickInput.inputValue(), suggestion);
      await editor.quickInput.press('Enter');
    }
    await editor.pick('and save it as a task');
    await editor.notification('tasks.json has a mistake in line 4: comma expected').waitFor();
    await view.showsLine('tasks.json', 4);
    await editor.screenshot('broken tasks');
    assert.equal(read(here('.vscode/tasks.json')), files['.vscode/tasks.json']);
    await editor.command('Notifications: Clear All Notifications');
  });

  it('gets its task after the comments and the other tasks, and is sent, built, profiled and marked', async () => {
    await line('2.0.0').click();
    await editor.page.keyboard.press('End');
    await editor.page.keyboard.type(',');
    await editor.command('Remote Profiler: Profile Program');
    await editor.pick('and save it as a task');
    await shows(terminal(), /6\sfiles\ssent\.[^]*The\sanswer\sis\s2/);

    const text = read(here('.vscode/tasks.json'));
    assert.ok(text.startsWith(TASKS.slice(0, TASKS.indexOf('\n    ]')).replace('} //', '}, //')), text);
    const { sync, cwd, build } = tasksIn(text, '')[1];
    assert.deepEqual([sync, cwd, build], [true, '~/project', 'make -j 8']);

    await untilDone();
    await view.openTab('Lines');
    await view.row('solve.c:6').press('Enter');
    await view.showsLine(here('src/solve.c'), 6);
    await view.showsHeat(/needless "\d/);
    await editor.screenshot('synced and marked');
    await open('u200/project/src/solve.c');
    await view.showsNoHeat();
  });

  it('has an unsaved syntax error listed in Problems, which opens the local file', async () => {
    await replaceText('src/solve.c', SOLVE.replace('x / 2 + 1', 'x / 2 +'));
    await pressTheKey();
    await problem('expected expression').waitFor();
    await open('Makefile');
    await problem('expected expression').dblclick();
    await view.showsLine(here('src/solve.c'), 7);
    await view.showsHeat(/needless "\d/);
    await editor.screenshot('compiler error');
  });

  it('runs again after the fix, with one key, and the problem goes', async () => {
    await replaceText('src/solve.c', SOLVE.replace(/.*needless\n/, ''));
    await pressTheKey();
    await shows(terminal(), /1\sfile\ssent\.[^]*The\sanswer\sis\s2/);
    await shows(editor.panel.locator('.verdict h2'), /^\d+% ± \d+% faster$/);
    await view.showsHeat(/x \/ 2 \+ 1; "\d/);
    await untilDone();
    await editor.screenshot('synced fix');
    await editor.command('View: Focus Problems');
    await editor.page.getByText('No problems have been detected').first().waitFor();
  });

  it('stops at an edit on the cluster, shows the difference, and keeps or overwrites it', async () => {
    on(hpc.login, 'sed -i s/answer/outcome/ project/src/solve.c', hpc.user);
    await pressTheKey();
    await title('src/solve.c has been edited on hpc').waitFor();
    await editor.pick('Show the Difference');
    await shows(editor.page.locator('.monaco-diff-editor .view-line'), /The\soutcome[^]*The\sanswer/);
    await editor.choice('Keep').waitFor();
    await editor.screenshot('sync conflict');
    await editor.pick('Keep');
    await shows(terminal(), /Kept\sas\son\sthe\scluster[^]*The\soutcome\sis\s2/);
    await untilDone();

    await replaceText('src/solve.c', SOLVE.replace(/.*needless\n/, '').replace('answer', 'solution'));
    await pressTheKey();
    await editor.pick('Overwrite');
    await shows(terminal(), /Overwritten[^]*The\ssolution\sis\s2/);
    await untilDone();
    assert.match(on(hpc.login, 'cat project/.*sync/replaced/*/src/solve.c', hpc.user).stdout, /outcome/);
  });

  it('runs the task as it is now, and asks once it has another name', async () => {
    const tasks = read(here('.vscode/tasks.json')).replace('"make -j 8"', '"echo newer line && make"');
    await replaceText('.vscode/tasks.json', tasks);
    await pressTheKey();
    await shows(terminal(), /newer\sline[^]*The\ssolution/);
    await untilDone();

    const before = resultCount();
    writeFileSync(here('run.log'), 'ignored');
    await replaceText('.vscode/tasks.json', tasks.replace('Profile solve with perf', 'Renamed'));
    await pressTheKey();
    await editor.page.getByPlaceholder('"Profile solve with perf" has been removed or renamed').waitFor();
    assert.equal(resultCount(), before);
    await editor.pick('Renamed');
    await until('its result', () => resultCount() === before + 1);
    assert.throws(() => read(`${THERE}/run.log`), /ENOENT/);
  });

  it('waits for VS Code where the task depends on another, or has a variable', async () => {
    await untilDone();
    const [, task] = tasksIn(read(here('.vscode/tasks.json')), '');
    const generate = { label: 'generate', type: 'shell', command: 'sleep 1; echo generated > made.txt' };
    for (const [fields, printed] of [
      [{ dependsOn: 'generate', build: 'cat made.txt' }, /generated[^]*The\ssolution/],
      [{ build: 'echo in-${workspaceFolderBasename}' }, /in-project[^]*The\ssolution/],
    ]) {
      const before = resultCount();
      await replaceText(
        '.vscode/tasks.json',
        JSON.stringify({ version: '2.0.0', tasks: [generate, { ...task, ...fields }] }),
      );
      await pressTheKey();
      await shows(terminal(), printed);
      await untilDone();
      assert.equal(resultCount(), before + 1);
    }
  });

  it('is not said to have "failed to launch" when its task fails at once', async () => {
    const task = { label: 'Renamed', type: 'remoteProfiler', cluster: 'nowhere', tool: 'perf', command: 'true' };
    await replaceText('.vscode/tasks.json', JSON.stringify({ version: '2.0.0', tasks: [task] }));
    await pressTheKey();
    await shows(terminal(), /nowhere[^]*The\sterminal\sprocess\sterminated\swith\sexit\scode:\s1/);
  });
});
