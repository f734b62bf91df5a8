import assert from 'node:assert/strict';
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { parse } from 'csv-parse/sync';
import { ROOT } from '../support/codeServer';
import { shows, useEditor } from '../support/editor';
import { homeOf, linesFrom, SITES, SSH_DIRECTORY } from '../support/lab';
import { resultPage, resultView } from '../support/resultView';
import { until } from '../support/until';

const { hpc } = SITES;
const PROGRAMS = join(ROOT, 'test/fixtures/programs');
const [MAIN, THREADS] = ['viewed/a/main.c', 'threads.c'].map((name) => readFileSync(join(PROGRAMS, name), 'utf8'));
const [MARKUP, FORMULA] = ['<img src=x onerror=document.title=1>', '=HYPERLINK(A1)'];
const lineOf = (text) => MAIN.split('\n').findIndex((line) => line.includes(text)) + 1;

const task = (label, fields) => ({
  type: 'remoteProfiler',
  label,
  cluster: 'hpc',
  tool: 'perf',
  cwd: '~/viewed',
  ...fields,
});
const TASKS = [
  task('Ranks', {
    build: 'mpicc -g -O1 -fno-inline -fno-builtin -o app a/main.c relax.c',
    command: 'mpiexec -n 2 {profiler} ./app',
    toolArgs: '-e cpu-clock -e page-faults/period=100/',
  }),
  task('Threads', {
    build: 'gcc -g -O2 -fopenmp -o threads threads.c',
    command: 'OMP_NUM_THREADS=2 OMP_SCHEDULE=static ./threads',
  }),
];

describe('the result view, in VS Code', () => {
  // The workspace is a checkout that the cluster cannot see. It lacks relax.c, and has a twin of a/main.c.
  const editor = useEditor(
    { 'remoteProfiler.clusters': [{ host: 'hpc', tasks: 2 }], 'editor.minimap.enabled': false },
    {
      files: {
        'a/main.c': MAIN,
        'b/main.c': MAIN,
        'threads.c': THREADS,
        '.vscode/tasks.json': JSON.stringify({ version: '2.0.0', tasks: TASKS }),
      },
    },
  );
  const view = resultView(editor);
  const button = (name) => editor.panel.getByRole('button', { name });
  const frame = (name) => editor.panel.getByRole('treeitem', { name });
  const tab = () => editor.page.getByRole('tab', { name: /^Profile, / });
  const workspace = () => join(editor.server.directory, 'project');

  async function openFile(path) {
    await editor.command('View: Focus First Editor Group');
    await editor.command('Go to File');
    await editor.quickInput.fill(path);
    await editor.choice(new RegExp(path.split('/').reverse().join('\\s*'))).click();
    await editor.page.locator(`.monaco-editor[data-uri$="${path}"] .view-line`).first().waitFor();
  }

  async function exportAs(format, ending) {
    await button('Export').click();
    await editor.pick(format);
    await editor.page.locator('.quick-input-widget').getByRole('button', { name: 'OK' }).click();
    const isWhole = (path) => path.endsWith(ending) && /(\r\n|<\/html>\n|\]\})$/.test(readFileSync(path, 'utf8'));
    return until(`the ${format} file`, () =>
      readdirSync(workspace())
        .map((name) => join(workspace(), name))
        .find(isWhole),
    );
  }

  async function hoverOver(text) {
    await editor.page
      .locator('.view-line', { hasText: text })
      .first()
      .hover({ position: { x: 40, y: 8 } });
    return editor.page.locator('.monaco-editor .monaco-hover:visible');
  }

  async function dragOverTheEnd() {
    const { x, y, width } = await editor.panel.locator('.plot').boundingBox();
    await editor.page.mouse.move(x + 0.8 * width, y + 5);
    await editor.page.mouse.down();
    await editor.page.mouse.move(x + width + 4, y + 5, { steps: 3 });
    await editor.page.mouse.up();
    await button('Clear Filter').waitFor();
  }

  before(async () => {
    const directory = `${homeOf(hpc)}/viewed`;
    linesFrom(
      hpc.login,
      `cp -r ${PROGRAMS}/viewed ~${hpc.user}/ && cp ${PROGRAMS}/threads.c ~${hpc.user}/viewed && chown -R ${hpc.user} ~${hpc.user}/viewed`,
    );
    assert.ok(existsSync(`${directory}/relax.c`));
    await editor.page.setViewportSize({ width: 1600, height: 1000 });
    await openFile('b/main.c');
    await editor.runTask('Ranks');
    await editor.panel.locator('.findings').waitFor();
    await editor.command('View: Toggle Panel Visibility');
  });

  it('answers first, with a link to the line', async () => {
    const parts = (await editor.panel.locator('.legend b').allTextContents()).map(parseFloat);
    assert.ok(Math.abs(parts.reduce((a, b) => a + b) - 100) < 4, String(parts));
    await shows(editor.panel.locator('.legend'), /Your code [^]*MPI /);
    assert.ok((await editor.panel.locator('.findings li').count()) <= 3);
    await editor.panel.locator('.findings li', { hasText: 'Rank 1 is the slowest' }).getByRole('button').click();
    await view.showsLine('a/main.c', lineOf('5 / x'));
  });

  it('has the share in the gutter, and never marks the twin of a file', async () => {
    await view.showsHeat(/5 \/ x/);
    await view.openTab('Lines');
    const [, share] = await view.figures(`main.c:${lineOf('5 / x')}`);
    assert.ok(
      (await view.badges()).some((badge) => Math.abs(badge - share) <= 0.55),
      String(await view.badges()),
    );

    await openFile('b/main.c');
    // Both are drawn at once, so once one has its marks the other would have too.
    await editor.command('View: Split Editor Down');
    await view
      .row(`main.c:${lineOf('5 / x')}`)
      .getByRole('button')
      .click();
    await view.showsHeat(/5 \/ x/);
    const twin = editor.page.locator('.editor-group-container', { has: editor.page.locator('[data-uri$="b/main.c"]') });
    await twin.locator('.view-line', { hasText: /5\s\/\sx/ }).waitFor();
    assert.equal(await twin.locator('.cgmr').count(), 0);
    await twin.getByRole('tab').click({ button: 'middle' });
  });

  it('says more in a hover, and goes from one hot line to the next', async () => {
    await shows(await hoverOver(/solve\(rank/), /Self:[^]*Total:[^]*Calls:\ssolve\s\d/);
    await shows(await hoverOver(/5\s\/\sx/), /Ranks:\smin[^]*on\srank\s1/);
    await editor.screenshot('view hover');

    const [first, second] = await view.names().allTextContents();
    const place = (name) => [name.split(':')[0], name.split(':')[1]] as const;
    await editor.page
      .locator('.view-line')
      .first()
      .click({ position: { x: 10, y: 8 } });
    for (const [command, name] of [
      ['Next', first],
      ['Next', second],
      ['Previous', first],
    ]) {
      await editor.command(`Remote Profiler: Go to ${command} Hot Line`);
      await view.showsLine(...place(name));
    }
  });

  it('filters the tables and the marks by a dragged range, and by rank', async () => {
    await view.openTab('Functions');
    await shows(view.names(), /set_up/);
    await view.showsHeat(/4 \/ x/);
    await dragOverTheEnd();
    await view.row('set_up').waitFor({ state: 'detached' });
    await view.showsNoHeat(/4 \/ x/);
    await view.showsHeat(/5 \/ x/);
    await editor.screenshot('view filtered');
    await button('Clear Filter').click();

    await view.row('set_up').waitFor();
    const [both] = await view.figures('solve');
    await button('Rank 0').click();
    await shows(editor.panel.locator('.breakdown h2'), /rank 0$/);
    const [one] = await view.figures('solve');
    assert.ok(one > 0.15 * both && one < 0.35 * both, `${one} of ${both}`);
    await editor.panel.getByRole('textbox', { name: 'Ranks' }).fill('7');
    await editor.page.keyboard.press('Enter');
    await shows(editor.panel.getByRole('alert'), 'This result has ranks 0-1.');
    await button('Clear Filter').click();
  });

  it('sorts a table, folds its noise, and switches its metric', async () => {
    await view.row(/^\d+ more functions$/).waitFor();
    await button(/^Total$/).click();
    await editor.panel.locator('[aria-sort=descending]', { hasText: 'Total' }).waitFor();
    assert.ok((await view.names().allTextContents()).slice(0, 5).includes('main'));
    const before = await view.rows().count();
    await button(/more functions$/).click();
    await until('more rows', async () => (await view.rows().count()) > before);

    await view.openTab('Lines');
    await editor.panel.getByRole('combobox', { name: 'Metric' }).selectOption('page-faults');
    await shows(view.rows().first(), /memset\(malloc[^]*page faults/);
    await view.showsHeat(/^memset.*page faults/);
    await editor.panel.getByRole('combobox', { name: 'Metric' }).selectOption('time');

    await view.openTab('MPI calls');
    await view.row('MPI_Barrier').getByRole('button').click();
    await view.showsLine('a/main.c', lineOf('MPI_Barrier'));
    await view.openTab('Ranks');
    await view.rows().first().press('Enter');
    await shows(editor.panel.locator('.breakdown h2'), /rank 1$/);
  });

  it('opens the call tree along the hot path, and by keyboard a file that only the cluster has', async () => {
    await view.openTab('Call tree');
    await shows(editor.panel.locator('.hot .name'), /^main\nsolve/);
    await view.rows().first().focus();
    for (const key of ['ArrowRight', 'ArrowLeft']) await editor.page.keyboard.press(key);
    await view.row('relax').waitFor({ state: 'detached' });
    await editor.page.keyboard.press('ArrowRight');
    await view.row('relax').waitFor();
    for (const key of ['ArrowDown', 'Enter']) await editor.page.keyboard.press(key);
    await view.showsLine('viewed/relax.c', 3);
    await view.showsHeat(/6 \/ x/);
    await editor.page.keyboard.type('x');
    await editor.page.getByText('Cannot edit in read-only editor').first().waitFor();

    await view.openTab('Bottom-up');
    await shows(editor.panel.locator('.hot .name'), 'solve\nmain');
  });

  it('zooms and searches the flame graph, which leads to the source', async () => {
    await view.openTab('Flame graph');
    const widthOf = async (name) => (await frame(name).first().boundingBox()).width;
    assert.ok((await widthOf(/^solve/)) < 0.95 * (await widthOf(/^All/)));
    await frame(/^solve/).click();
    await until('the zoom', async () => (await widthOf(/^solve/)) === (await widthOf(/^All/)));
    await editor.page.keyboard.press('Escape');
    await frame(/^set_up/).waitFor();

    await editor.panel.getByRole('searchbox').fill('relax');
    await frame(/^relax.*matches$/).waitFor();
    await editor.panel.getByRole('searchbox').fill('');
    await frame(/^set_up/).dblclick();
    await view.showsLine('a/main.c', lineOf('4 / x'));
    await frame(/^All/).click();
    await frame(/^solve/).press('Enter');
    await view.showsLine('a/main.c', lineOf('5 / x'));
    await button('Clear Filter').click();
  });

  it('keeps names as text in the view, and exports what is on screen', async () => {
    await view.openTab('Functions');
    const [seconds] = await view.figures(MARKUP);
    assert.equal(await editor.panel.locator('img').count(), 0);

    const rows = parse(readFileSync(await exportAs('CSV', '.csv')), { columns: true, bom: true });
    assert.equal(Number(rows.find(({ name }) => name === MARKUP).seconds).toFixed(3), seconds.toFixed(3));
    assert.ok(rows.some(({ name }) => name === `'${FORMULA}`));
    assert.ok(rows.find(({ kind }) => kind === 'rank').workingSeconds > 0);
  });

  it('exports one HTML file that works by itself', async () => {
    const expected = await view.cells(MARKUP);
    const url = pathToFileURL(await exportAs('HTML', '.html')).href;
    const page = await editor.context.newPage();
    const [requests, errors] = [[], []];
    page.on('request', (request) => requests.push(request.url()));
    page.on('console', (message) => message.type() === 'error' && errors.push(message.text()));
    await page.goto(url);
    const exported = resultPage(() => page);
    assert.deepEqual(await exported.cells(MARKUP), expected);
    await exported.openTab('Lines');
    await shows(exported.row(`main.c:${lineOf('2 / x')}`), /<\/script><b>bold<\/b>/);
    await page.getByRole('button', { name: 'Rank 0' }).click();
    await shows(page.locator('.breakdown h2'), /rank 0$/);
    for (const colorScheme of ['dark', 'light'] as const) {
      await page.emulateMedia({ colorScheme });
      await exported.assertAccessible(`exported, ${colorScheme}`);
    }
    await editor.screenshot('view exported', page);
    assert.deepEqual([requests, errors, await page.title()], [[url], [], TASKS[0].command]);
    await page.close();
  });

  it('exports a profile that the real speedscope opens', async () => {
    const [, share] = await view.figures('solve');
    const file = await exportAs('speedscope', '.speedscope.json');
    const page = await editor.context.newPage();
    await page.goto(pathToFileURL(join(ROOT, 'node_modules/speedscope/dist/release/index.html')).href);
    await page.locator('input[type=file]').setInputFiles(file);
    // Its table is the one view that is not a canvas.
    await page.getByText('Sandwich').click();
    await page.getByText(MARKUP, { exact: true }).waitFor();
    const self = await page
      .locator('tr', { has: page.getByText('solve', { exact: true }) })
      .locator('td')
      .nth(1)
      .textContent();
    assert.ok(Math.abs(/\((\d+)/.exec(self)[1] - share) <= 0.6, `${self} against ${share}`);
    await page.close();
  });

  it('is accessible in each theme, at half and at full width', async () => {
    for (const theme of ['Light Modern', 'Dark High Contrast', 'Light High Contrast', 'Dark Modern']) {
      await editor.command('Preferences: Color Theme');
      await editor.quickInput.fill(theme);
      await editor.pick(theme);
      const kind = { 'Light Modern': 'light', 'Dark Modern': 'dark', 'Dark High Contrast': 'high-contrast' }[theme];
      await editor.panel.locator(`body[data-vscode-theme-kind="vscode-${kind ?? 'high-contrast-light'}"]`).waitFor();
      for (const tab of ['Lines', 'Flame graph', 'Call tree']) {
        await view.openTab(tab);
        await view.assertAccessible(`${theme}, ${tab}`);
      }
      await editor.screenshot(`view ${theme} half`);
      await editor.command('View: Toggle Maximize Editor Group');
      await view.openTab(kind?.includes('high') ? 'Lines' : 'Flame graph');
      await editor.screenshot(`view ${theme} full`);
      await editor.command('View: Toggle Maximize Editor Group');
    }
    const patterns = await editor.panel
      .locator('.legend .activity')
      .evaluateAll((swatches) => swatches.map((swatch) => globalThis.getComputedStyle(swatch).backgroundImage));
    assert.equal(new Set(patterns).size, patterns.length);
  });

  it("opens the program's output", async () => {
    await button('Output').click();
    await shows(editor.page.locator('.monaco-editor[data-uri*=".log"] .view-lines'), /Rank\s1\sis\sdone/);
    await editor.command('View: Close Editor');
  });

  it('names a result, and shows the change since it in the view and in a hover', async () => {
    await button('Name').click();
    await editor.answer('A name for this result', 'before <b>');
    await shows(editor.panel.locator('h1'), 'before <b>');

    await editor.command('Remote Profiler: Profile Again');
    await shows(editor.panel.locator('.verdict p'), /\(before <b>\)/);
    await editor.command('View: Toggle Panel Visibility');
    await view.openTab('Change');
    await shows(editor.panel.locator('.caption'), /^Since before <b>\./);
    // Its row is most often folded away as noise.
    await editor.panel.getByRole('searchbox').fill('solve');
    await view
      .row(/^solve$/)
      .getByRole('button')
      .click();
    await view.showsHeat(/5 \/ x/);
    await shows(await hoverOver(/5\s\/\sx/), /Change:\s[-+]?\d[^]*in\sbefore\s<b>/);

    await editor.openSidebar();
    await editor.unfold('Results', /^before <b>/);
    const isInView = ([label, ending]) => {
      const description = [...globalThis.document.querySelectorAll('.sidebar .label-description')].find((each) =>
        each.closest('.monaco-list-row').textContent.startsWith(label),
      );
      const range = globalThis.document.createRange();
      range.setEnd(description.firstChild, description.textContent.indexOf(ending));
      range.setStart(description.firstChild, 0);
      return range.getBoundingClientRect().right < description.closest('.sidebar').getBoundingClientRect().right;
    };
    await shows(editor.treeItem(/^app/), /^app\d\d:\d\d:\d\d · \d+\.\d+ s · perf/);
    assert.ok(await editor.page.evaluate(isInView, ['app', ' · perf']));
    await editor.screenshot('view compared');
  });

  it('comes back after a reload with its filter and its marks, though the cluster cannot be reached', async () => {
    await dragOverTheEnd();
    const caption = await editor.panel.locator('.breakdown h2').textContent();
    await editor.command('Remote Profiler: Stop');
    await editor.statusBar.waitFor({ state: 'hidden' });
    const config = `${SSH_DIRECTORY}/config`;
    const text = readFileSync(config, 'utf8');
    writeFileSync(config, `Host hpc\n  ProxyCommand false\n${text}`);
    await editor.command('Developer: Reload Window');
    await editor.page.waitForEvent('load');
    try {
      await shows(editor.panel.locator('.breakdown h2'), caption);
      await view.showsHeat(/5 \/ x/);
      await view.showsNoHeat(/4 \/ x/);
    } finally {
      writeFileSync(config, text);
    }
  });

  it('closes, with its marks, when its result is deleted', async () => {
    await editor.command('Remote Profiler: Delete Result');
    await editor.pick(/-app-perf-/);
    await editor.dialog('Delete this result').getByRole('button', { name: 'Delete' }).click();
    await tab().waitFor({ state: 'detached' });
    await view.showsNoHeat();
  });

  it("shows one rank's threads, and filters by one", async () => {
    await editor.runTask('Threads');
    await view.openTab('Threads');
    const [busiest] = await view.names().allTextContents();
    const [working] = await view.figures(busiest);
    await editor.panel.locator('.labels').getByRole('button', { name: busiest }).click();
    await shows(view.names(), busiest);
    await view.openTab('Functions');
    const [self] = await view.figures('OpenMP region');
    assert.ok(self > 0.8 * working && self < 1.05 * working, `${self} against ${working}`);
    await view.openTab('OpenMP regions');
    await view.rows().first().press('Enter');
    await view.showsLine('threads.c', 5);
    await editor.screenshot('view threads');
  });

  it('closes too when its result has been removed by hand', async () => {
    await editor.unfold('Results', /^threads/);
    await tab().waitFor();
    linesFrom(hpc.login, `rm -r ~${hpc.user}/remote-profiler-results/*-threads-perf-*`);
    await editor.command('Remote Profiler: Refresh');
    await tab().waitFor({ state: 'detached' });
  });
});
