import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { ROOT } from '../support/codeServer';
import { shows, useEditor } from '../support/editor';
import { resultView } from '../support/resultView';
import { until } from '../support/until';

/** Most of its time is a sleep, which a busy machine does not stretch, so its verdicts are certain. */
const program = ({ terms, milliseconds }) => `#include <unistd.h>
__attribute__((noinline)) double sum(long n) { double s = 0; for (long i = 1; i < n; i++) s += 1.0 / i; return s; }
__attribute__((noinline)) double rest(long n) { double s = 0; for (long i = 1; i < n; i++) s += 2.0 / i; return s; }
int main(void) {
  double s = sum(${terms});
  s += rest(2e7);
  usleep(${milliseconds} * 1000);
  return s < 0;
}
`;
const task = (label, fields) => ({
  type: 'remoteProfiler',
  label,
  cluster: 'hpc',
  tool: 'perf',
  sync: true,
  cwd: '~/compared',
  ...fields,
});
const APP = { build: 'gcc -O2 -g -o app app.c', command: './app' };
const TASKS = [
  task('Usual', APP),
  task('No stacks', { ...APP, stacks: 'none' }),
  task('Study', {
    build: 'mpicc -O2 -g -o amdahl amdahl.c',
    command: 'mpiexec -n $N {profiler} ./amdahl',
    vary: 'N=1,2',
  }),
];

describe('comparing, in VS Code', () => {
  const editor = useEditor(
    { 'remoteProfiler.clusters': [{ host: 'hpc', tasks: 2 }], 'editor.minimap.enabled': false },
    {
      files: {
        'app.c': program({ terms: '3e8', milliseconds: 3000 }),
        'amdahl.c': readFileSync(join(ROOT, 'test/fixtures/programs/amdahl.c'), 'utf8'),
        '.vscode/tasks.json': JSON.stringify({ version: '2.0.0', tasks: TASKS }),
      },
    },
  );
  const view = resultView(editor);
  const workspace = () => join(editor.server.directory, 'project');
  const button = (name) => editor.panel.getByRole('button', { name });
  const [headline, evidence] = ['h2', 'p'].map((part) => () => editor.panel.locator(`.verdict ${part}`));
  const dots = () => editor.panel.locator('.lead .dot');

  before(async () => {
    const git = (...args) =>
      execFileSync('git', ['-C', workspace(), '-c', 'user.name=test', '-c', 'user.email=test@localhost', ...args]);
    git('init', '-q');
    git('add', '.');
    git('commit', '-qm', 'first');
    await editor.page.setViewportSize({ width: 1600, height: 900 });
    await editor.page.getByRole('treeitem', { name: 'app.c' }).dblclick();
  });

  it('leads with the verdict on a fix, and shows it in the rows, the call tree and the flame graph', async () => {
    await editor.runTask('Usual');
    await button('Pin as Baseline').waitFor();
    writeFileSync(join(workspace(), 'app.c'), program({ terms: '1e3', milliseconds: 1500 }));
    await editor.command('Remote Profiler: Profile Again');
    await shows(headline(), /^\d\d% ± \d+% faster$/);
    await editor.command('View: Toggle Panel Visibility');
    await shows(view.names(), /^Sleep and I\/O\n(.*\n)*sum\n(.*\n)*\d+ rows? within the noise$/);
    await view.assertAccessible('the verdict');
    await editor.screenshot('verdict');

    await view.openTab('Call tree');
    assert.match((await view.cells('sum')).at(-1), /^-\d/);
    await editor.screenshot('verdict tree');
    await view.openTab('Flame graph');
    await editor.panel.locator('.frame.faster', { hasText: 'main' }).waitFor();
    await view.assertAccessible('the difference');
    await editor.screenshot('verdict flame graph');
  });

  it('shows what was changed', async () => {
    await button('What Did I Change?').click();
    await shows(
      editor.page.locator('.monaco-editor[data-uri*="changes.diff"] .view-lines'),
      /-\s+double\ss\s=\ssum\(3e8\);[^]*\+\s+double\ss\s=\ssum\(1e3\);/,
    );
    await editor.screenshot('what did I change');
    await editor.command('View: Close Editor');
  });

  it('is unsure of one run against one, says that the binary is the same, and repeats it against the same baseline', async () => {
    await editor.command('Remote Profiler: Profile Again');
    await shows(headline(), 'Unsure: run it 5 times');
    await shows(evidence(), /The binary app is the same as before/);
    const [baseline] = /in 1 run \(.*?\)/.exec(await evidence().textContent());
    await editor.screenshot('unsure');

    await button('Run It 5 Times').click();
    await shows(evidence(), /in 5 runs, and was/);
    assert.ok((await evidence().textContent()).includes(baseline));
    assert.doesNotMatch(await headline().textContent(), /faster|slower/);
    assert.equal(await dots().count(), 4);
    assert.doesNotMatch(readFileSync(join(workspace(), '.vscode/tasks.json'), 'utf8'), /repeat/);
  });

  it('opens a result from the chart, and compares with it once it is pinned, also after a reload', async () => {
    await dots().first().click();
    await editor.panel.locator('.lead .dot.shown:first-of-type').waitFor();
    await button('Pin as Baseline').click();
    await button('Unpin').waitFor();
    await editor.command('Remote Profiler: Profile Again');
    await shows(evidence(), /in 1 run, and was .*, pinned\)/);
    await editor.goTo(editor.server.url);
    await shows(headline(), /faster$/);
    assert.equal(await dots().count(), 5);
  });

  it('names how a run differs, and compares it only when asked', async () => {
    await editor.runTask('No stacks');
    await shows(headline(), 'Not compared');
    await shows(evidence(), /the default stacks before, and stacks "none" now/);
    await editor.screenshot('not compared');
    await button('Compare Anyway').click();
    await shows(evidence(), /The runs differ: the default stacks before/);
  });

  it("shows a study's points and what stops scaling, in its export too, and opens a point", async () => {
    await editor.runTask('Study');
    await shows(headline(), /^N=2 is \d\.\d\d× as fast as N=1, an efficiency of \d+%$/);
    await editor.command('View: Toggle Panel Visibility');
    await shows(view.names(), 'N=1\nN=2');
    await view.assertAccessible('the study');
    await editor.screenshot('study');
    await view.openTab('What stops scaling');
    await view.row('prepare').waitFor();
    await view.row('MPI_Bcast at amdahl.c:10').waitFor();
    await editor.screenshot('study bottlenecks');

    await button('Export').click();
    await editor.pick('HTML');
    await editor.page.locator('.quick-input-widget').getByRole('button', { name: 'OK' }).click();
    const file = await until('the export', () =>
      readdirSync(workspace())
        .map((name) => join(workspace(), name))
        .find((path) => path.endsWith('.html') && readFileSync(path, 'utf8').endsWith('</html>\n')),
    );
    const page = await editor.context.newPage();
    await page.goto(pathToFileURL(file).href);
    await shows(page.locator('.verdict h2'), await headline().textContent());
    await shows(page.locator('tbody .name'), /prepare/);
    await page.close();

    await view.openTab(/^Scaling/);
    await view.row('N=1').getByRole('button').click();
    await shows(editor.panel.locator('.facts'), /wall · N=1 · /);
  });
});
