// Follows docs/tutorial.md, from whose text it takes the commands, the settings, the answers, the edit and the keys.
// With RETAKE=1, it writes the pictures and the output of this run into the docs.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { readTask } from '../../src/app/profiling/task';
import { tasksIn } from '../../src/app/profiling/tasksFile';
import { isMistake } from '../../src/base/option';
import { ROOT } from '../support/codeServer';
import { shows, useEditor } from '../support/editor';
import { assertNothingLeft, HPC_NODES, linesFrom, on, queueOf, SITES } from '../support/lab';
import { resultView } from '../support/resultView';
import { until } from '../support/until';

const { hpc } = SITES;
const PAGE = join(ROOT, 'docs/tutorial.md');
const CHECKOUT = '/run/lab/laptop/remote-profiler';
const NPM_PREFIX = '/run/lab/laptop/npm';
const IS_RETAKING = process.env.RETAKE === '1';

const read = (path) => readFileSync(path, 'utf8');
const sectionOf = (title) =>
  read(PAGE)
    .split(/^## /m)
    .find((text) => text.split('\n')[0].endsWith(title));
const blocksOf = (title, language) =>
  Array.from(sectionOf(title).matchAll(new RegExp(`^\`\`\`${language}\n([^]*?)\n\`\`\`$`, 'gm')), ([, text]) => text);

/** A line without what differs between runs: its figures and dates, their padding, and a result's random suffix. */
const shapeOf = (line) =>
  line
    .replace(/(?<=-perf-)\w+/g, '#')
    .replace(/\([^)]*\d:\d\d[^)]*\)|\d+(\.\d+)?/g, '#')
    .replace(/\s+/g, ' ')
    .trim();

/** The lines that the page shows must follow one another in the real output, except where it has "…". */
function assertShown(shown, output) {
  const lines = stripVTControlCharacters(output)
    .split('\n')
    .map((line) => line.trimEnd());
  let next = 0;
  const retaken = shown.split(/(^…$)/m).map((part) => {
    const wanted = part.split('\n').filter(Boolean).map(shapeOf);
    if (part === '…' || wanted.length === 0) return part.trim();
    const start = lines.findIndex(
      (_, at) => at >= next && wanted.every((shape, offset) => shapeOf(lines[at + offset] ?? '') === shape),
    );
    assert.ok(start >= 0, `The tutorial shows:\n${part}\nThe real output is:\n${output}`);
    next = start + wanted.length;
    return lines.slice(start, next).join('\n');
  });
  if (IS_RETAKING)
    writeFileSync(
      PAGE,
      read(PAGE).replace(`text\n${shown}\n`, () => `text\n${retaken.filter(Boolean).join('\n')}\n`),
    );
}

/** The source after the page's edit. */
function fixed(source) {
  const lines = blocksOf('press the key', 'diff')[0].split('\n');
  const without = (sign) => lines.flatMap((line) => (line.startsWith(sign) ? [] : [line.slice(1)])).join('\n');
  assert.ok(source.includes(without('+')));
  return source.replace(without('+'), without('-'));
}

/** Runs shell lines as the reader does, and returns all that they print. */
const shell = (lines, cwd) =>
  execFileSync('sh', ['-ec', `exec 2>&1\n${lines}`], {
    cwd,
    encoding: 'utf8',
    env: {
      ...process.env,
      PATH: [join(NPM_PREFIX, 'bin'), process.env.PATH].join(delimiter),
      npm_config_prefix: NPM_PREFIX,
      npm_config_offline: 'true',
    },
  });

describe('the tutorial', () => {
  // `npm test` has run the block's first line. The editor of the tests is code-server, which stands for `code`.
  const [, vsix, example] = /^npm ci && npm run package\ncode --install-extension (\S+)\ncode (\S+)$/.exec(
    blocksOf('Install the extension', 'sh')[0],
  );
  const folder = join(CHECKOUT, example);
  const source = join(folder, 'heat.c');

  // A copy, because the reader's steps edit the example and build the command line again.
  before(() => {
    for (const name of ['examples', 'scripts', 'src', 'package.json', 'tsconfig.json'])
      cpSync(join(ROOT, name), join(CHECKOUT, name), { recursive: true });
    shell('git init -q; git add .; git -c user.name=me -c user.email=me@localhost commit -qm first', CHECKOUT);
    symlinkSync(join(ROOT, 'node_modules'), join(CHECKOUT, 'node_modules'));
  });

  // A real node has its cores to itself. Where the system allows it, jobs here go before the machine's other work.
  before(() => {
    for (const node of HPC_NODES) on(node, 'chrt --all-tasks --rr --pid 1 "$(pgrep --ns $$ --nslist net -x slurmd)"');
  });

  const editor = useEditor(
    { 'editor.minimap.enabled': false, 'breadcrumbs.enabled': false },
    { vsix: join(ROOT, vsix), folder },
  );
  const view = resultView(editor);
  const terminal = () => editor.page.locator('.xterm-rows:visible > div');

  /** Waits for the task to end, and returns what its terminal has shown. */
  async function taskOutput() {
    await shows(terminal(), /press\sany\skey\sto\sclose\sit\.$/);
    await editor.command('Terminal: Select All');
    await editor.command('Terminal: Copy Selection');
    await editor.command('View: Toggle Panel Visibility');
    return editor.page.evaluate(() => navigator.clipboard.readText());
  }

  async function takePicture(name, part, height) {
    const path = `images/tutorial-${name}.png`;
    assert.ok(read(PAGE).includes(`](${path})`));
    const box = await editor.page.locator(part).boundingBox();
    if (IS_RETAKING) await editor.page.screenshot({ path: join(ROOT, 'docs', path), clip: { ...box, height } });
    else await editor.screenshot(`tutorial ${name}`);
    assert.ok(existsSync(join(ROOT, 'docs', path)));
  }

  it('adds the cluster, and makes and runs the task', async () => {
    await editor.page.setViewportSize({ width: 1300, height: 760 });
    await editor.page.getByRole('treeitem', { name: 'heat.c' }).dblclick();
    await editor.command('Remote Profiler: Add Cluster');
    await editor.pick('hpc');
    await editor.treeItem('Profile on hpc').waitFor();
    await editor.editSettings(JSON.parse(`{${blocksOf('Add your cluster', 'json')[0]}}`));

    const answers = sectionOf('run it')
      .match(/^\|.*/gm)
      .join()
      .match(/(?<=(Choose|[Tt]ype|Accept) `)[^`]+/g);
    const [tool, command, sync, directory, build, option, repeats, start] = answers;
    await editor.command('Remote Profiler: Profile Program');
    await editor.pick(tool);
    await editor.answer('The command', command);
    await editor.pick(sync);
    for (const [prompt, suggestion] of [
      ['The directory', directory],
      ['builds the program', build],
    ]) {
      await editor.page.locator('.quick-input-message', { hasText: prompt }).waitFor();
      assert.equal(await editor.quickInput.inputValue(), suggestion);
      await editor.quickInput.press('Enter');
    }
    await editor.pick(option);
    await editor.answer('How many times', repeats);
    await editor.pick(start);

    assertShown(blocksOf('run it', 'text')[0], await taskOutput());
    assert.deepEqual(tasksIn(read(join(folder, '.vscode/tasks.json')), ''), blocksOf('run it', 'json').map(JSON.parse));
    assert.deepEqual(linesFrom(hpc.login, 'squeue -h -o "%a %P %l"'), ['p123 compute 30:00']);
  });

  it('shows the hot line that the page explains', async () => {
    const [, line] = /^Line (\d+) takes most of the time/m.exec(sectionOf('Read the answer'));
    await editor.command('View: Toggle Primary Side Bar Visibility');
    await view.showsHeat(/0\.99f.* ".* · [5-9]\d\.\d%"/);
    await editor.command('Remote Profiler: Go to Next Hot Line');
    await view.showsLine('heat.c', line);
    await shows(view.names(), /^main\ncool\n/);
    await editor.page.mouse.move(0, 0);
    await takePicture('profile', '.part.editor', 580);
  });

  it('is faster after the edit and the key, with the same answer and in the same job', async () => {
    const jobs = queueOf(hpc);
    const [, first, second] = /Press \*\*Ctrl\+(\w) and then (\w)\*\*/.exec(sectionOf('press the key'));
    const edited = fixed(read(source));
    await editor.page.evaluate((text) => navigator.clipboard.writeText(text), edited);
    for (const key of ['Control+A', 'Control+V']) await editor.page.keyboard.press(key);
    await until('the edit', () => read(source) === edited);
    for (const key of [`Control+${first}`, second]) await editor.page.keyboard.press(key);

    await shows(editor.panel.locator('.verdict h2'), /faster$/);
    const output = await taskOutput();
    const answers = output.match(/^The centre.*/gm);
    assert.deepEqual(answers, Array(10).fill(answers[0]), output);
    const verdict = await editor.panel.locator('.verdict :is(h2, p)').allTextContents();
    assertShown(blocksOf('press the key', 'text')[0], verdict.join('\n'));
    await shows(view.names(), /^cool$/m);
    assert.deepEqual(queueOf(hpc), jobs);
    await editor.page.mouse.move(0, 0);
    await takePicture('faster', '.part.editor', 580);
  });

  it('releases the node', async () => {
    await editor.openSidebar();
    await editor.treeItem('Results').click();
    await shows(editor.treeItem(/^heat.*perf/), /^heat.*\nheat.*$/);
    await editor.treeItem(/^Job/).hover();
    await takePicture('stop', '.part.sidebar', 240);
    await editor.clickInRow(/^Job/, 'Stop');
    await assertNothingLeft(hpc);
    await editor.statusBar.waitFor({ state: 'hidden' });
  });

  it('opens a hot line beside the result when no source is open', async () => {
    await editor.page.getByRole('tab', { name: 'heat.c' }).click({ button: 'middle' });
    const groups = editor.page.locator('.part.editor .editor-group-container');
    await until('the result to be alone', async () => (await groups.count()) === 1);
    await editor.command('Remote Profiler: Go to Next Hot Line');
    await editor.page.getByRole('tab', { name: 'heat.c' }).waitFor();
    assert.equal(await groups.count(), 2);
  });

  it('does the same from a terminal', async () => {
    const [install, collect, again, release] = blocksOf('from a terminal', 'sh');
    const shown = blocksOf('from a terminal', 'text');
    shell(install, CHECKOUT);
    const slow = shell(collect, folder);
    writeFileSync(source, fixed(read(source)));
    const fast = shell(again, folder);
    for (const [index, output] of [slow, fast].entries()) assertShown(shown[index], output);
    await assertNothingLeft(hpc);
    assertShown(shown[2], shell(release, folder));
  });

  it('ends with a task that is valid', () => {
    const task = readTask(JSON.parse(blocksOf('Your own application', 'json').at(-1)));
    assert.ok(!isMistake(task), JSON.stringify(task));
    assert.deepEqual(task.ignored, []);
  });
});
