import assert from 'node:assert/strict';
import { parse } from 'jsonc-parser';
import { suggestBuild, suggestDirectory } from '../../src/app/profiling/suggestions';
import { readTask } from '../../src/app/profiling/task';
import { findInTask, insertionsToAppend, tasksIn } from '../../src/app/profiling/tasksFile';
import { assertProblem } from '../support/environment';
import { useLocalSyncs } from '../support/localSync';

const TASK = { label: 'new', command: 'echo "$&"\nls' };

const appended = (text) =>
  insertionsToAppend(text, 'tasks.json', TASK).reduceRight(
    (all, { offset, text }) => all.slice(0, offset) + text + all.slice(offset),
    text,
  );

describe('a task that is added to tasks.json', () => {
  it("goes after the last task's comment, in the file's own layout", () => {
    const lines = (...task) => ['\uFEFF{', '\t// mine', '\t"tasks": [', ...task, '\t] /* end */', '}', ''].join('\r\n');
    assert.equal(
      appended(lines('\t\t{"label":"old"} // a, b')),
      lines(
        '\t\t{"label":"old"}, // a, b',
        ...['\t\t{', '\t\t\t"label": "new",', '\t\t\t"command": "echo \\"$&\\"\\nls"', '\t\t}'],
      ),
    );
  });

  for (const text of [
    '',
    '\uFEFF',
    '// only a comment',
    '{}',
    '{"version": "2.0.0", "inputs": [], }',
    '{"version": "2.0.0", "tasks": []}',
    '{"version": "2.0.0", "tasks": [ // none yet\n]}',
    '{"version": "2.0.0", "tasks": [{"label": "a"}, /* ] */]}',
    '{"version": "2.0.0", "tasks": [{"label": "a"}\n// , {"label": "b"}\n]}',
  ]) {
    it(`is the last in ${JSON.stringify(text)}, whose comments stay`, () => {
      const after = appended(text);
      assert.deepEqual(tasksIn(after, ''), [...tasksIn(text, ''), TASK]);
      assert.equal(parse(after.replace('\uFEFF', '')).version, '2.0.0');
      const comments = (json) => json.match(/\/\/.*|\/\*.*?\*\//g);
      assert.deepEqual(comments(after), comments(text));
    });
  }

  for (const [text, message] of [
    ['{\n"tasks": [\n{} {}]}', /line 3: comma expected/],
    ['{"tasks": [', /line 1: close bracket expected/],
    ['[]', /an object expected/],
    ['{\n"tasks": {}}', /line 2: a list of tasks expected/],
  ]) {
    it(`is refused by ${JSON.stringify(text)}`, () =>
      assertProblem(async () => appended(text), 'tasks-file-broken', message));
  }
});

describe('a task that syncs', () => {
  it('needs a directory other than the home', () => {
    const read = (fields) => readTask({ tool: 'perf', command: './app', ...fields });
    assert.deepEqual([read({ sync: true }).field, read({ sync: '.', cwd: '~/' }).field], ['cwd', 'cwd']);
    assert.deepEqual([read({ sync: false }).cwd, read({ sync: 'sub', cwd: '~/a' }).sync], ['~', 'sub']);
    assert.deepEqual(read({ sync: 1, cwd: '~/a' }), { field: 'sync', detail: 'expected true, or a folder' });
  });

  it('is the only one that heeds "exclude", and another gets a warning', () => {
    const ignoredWith = (sync) => readTask({ tool: 'perf', command: 'a', cwd: '/a', exclude: ['b'], sync }).ignored;
    assert.deepEqual([ignoredWith(true), ignoredWith(false).map(({ field }) => field)], [[], ['exclude']]);
  });

  describe('is offered', () => {
    const pairWith = useLocalSyncs();

    it('the line that builds its folder, and a directory of that name', () => {
      const lineFor = (...names) => suggestBuild(pairWith(Object.fromEntries(names.map((name) => [name, '']))).here);
      assert.deepEqual([lineFor('a.c'), lineFor('Makefile')], [undefined, 'make -j 8']);
      assert.match(lineFor('Makefile', 'CMakeLists.txt'), /^cmake .*RelWithDebInfo && cmake --build build/);
      assert.deepEqual(['/me/solver', '/me/.ssh', '/'].map(suggestDirectory), ['~/solver', '~/ssh', '~/project']);
    });
  });
});

describe('the place of a mistake in tasks.json', () => {
  const tasks = `{ "tasks": [
    { "label": "a", "cwd": "~/overridden" }, 7,
    { "label": "a", /* "cwd": "~/old", */ "cwd": "~/a", "ranks": [0, -1] },
    { "label": "b", "cwd": "~/b" }
  ] }`;
  function selected(text, label, field) {
    const found = findInTask(text, label, field);
    return found && text.slice(found.offset, found.offset + found.length);
  }

  it('is the value of the field, in the last task of that label', () => {
    assert.equal(selected(tasks, 'a', 'cwd'), '"~/a"');
    assert.equal(selected(tasks, 'a', 'ranks.1'), '[0, -1]');
  });

  it('is the label where the task lacks the field, or no field is named', () => {
    assert.equal(selected(tasks, 'b', 'exclude'), '"b"');
    assert.equal(selected(tasks, 'b', undefined), '"b"');
  });

  it("is found in a workspace's file, and in a file that is being edited", () => {
    assert.equal(selected(`{ "folders": [], "tasks": ${tasks} }`, 'b', 'cwd'), '"~/b"');
    assert.equal(selected(tasks.replace('7,', '7'), 'b', 'cwd'), '"~/b"');
  });

  it('is nowhere for a task that has gone', () => {
    assert.equal(selected(tasks, 'c', 'cwd'), undefined);
    assert.equal(selected('', 'a', 'cwd'), undefined);
  });
});
