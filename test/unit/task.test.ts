import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { clusterOptions } from '../../src/app/clusters/options';
import { formFields, readTask, taskOptions } from '../../src/app/profiling/task';
import { reportedProblem } from '../../src/app/results/problems';
import { choicesOf, fieldFromText } from '../../src/base/option';
import { Problem } from '../../src/base/problem';
import { profilers } from '../../src/profilers';
import { BUILT_CLI } from '../support/cli';

describe("a task's options", () => {
  it("are the tool's own, and another tool's get a warning", () => {
    const task = readTask({ tool: 'perf', command: './app', stacks: 'fp', kernels: 'gemm', label: "VS Code's own" });
    assert.deepEqual(
      [task.options, task.ignored],
      [{ stacks: 'fp' }, [{ field: 'kernels', detail: 'it is an option of ncu, so perf ignores it' }]],
    );
  });

  it('get that warning on the command line too, under their flags, and only when they are typed', () => {
    const warningsFor = (...flags) => {
      // The walltime is refused after the task is read, so nothing connects.
      const args = [BUILT_CLI[1], 'collect', 'alpha', '--walltime', '1:30', '--tool', 'perf', ...flags, '--', './app'];
      return spawnSync(process.execPath, args, { encoding: 'utf8' }).stderr.match(/^warning: .*/gm);
    };
    assert.equal(warningsFor('--stacks', 'fp'), null);
    assert.deepEqual(warningsFor('--knob', 'a=b', '--no-import-source'), [
      'warning: --knob: it is an option of vtune, so perf ignores it',
      'warning: --no-import-source: it is an option of ncu, so perf ignores it',
    ]);
  });

  for (const [fields, field, detail] of [
    [{ tool: 'ncu', launchCount: -1 }, 'launchCount', /0 or more/],
    [{ tool: 'perf', cwd: 'relative' }, 'cwd', /starts with/],
    [{ tool: 'perf', attach: true }, 'attach', /only ncu/],
    [{ tool: 'gprof' }, 'tool', /perf/],
  ]) {
    it(`are refused with ${JSON.stringify(fields)}`, () => {
      const mistake = readTask({ command: './app', ...fields });
      assert.equal(mistake.field, field);
      assert.match(mistake.detail, detail);
    });
  }

  it('each have one name and one flag, over all profilers', () => {
    const own = profilers.flatMap(({ options }) => Object.entries(options));
    const common = formFields('none', false).map(({ name }) => name);
    const names = [...own.map(([name]) => name), ...common, 'cluster', 'tool', 'attach'];
    const flags = Object.values({ ...clusterOptions, ...taskOptions }).flatMap(({ flag }) => flag?.split(' ')[0] ?? []);
    for (const list of [names, flags]) assert.deepEqual(list, [...new Set(list)]);
  });

  it('are asked for in a form, without those that attaching has no use for', () => {
    const labels = (tool, isAttaching) =>
      formFields(tool, isAttaching)
        .map(({ label }) => label)
        .join(', ');
    assert.equal(
      labels('vtune', false),
      'Command, Directory, Sync, Build, Analysis, Knobs, Exclude, More arguments, Ranks, Before, After, Repeat, Vary, In a job of its own',
    );
    assert.equal(
      labels('ncu', true),
      'Command, Directory, Sync, Build, Exclude, More arguments, Ranks, Before, In a job of its own',
    );
  });

  it('are chosen from a list where there is one', () => {
    const choices = ['stacks', 'set', 'ownJob', 'kernels'].map((name) => choicesOf(taskOptions[name])?.join(' '));
    assert.deepEqual(choices, ['none fp dwarf', 'basic detailed full roofline', 'false true', undefined]);
  });

  for (const [name, typed, value] of [
    ['ranks', '0, 3 5', [0, 3, 5]],
    ['knobs', 'sampling-mode=hw events=A:sa=9', { 'sampling-mode': 'hw', events: 'A:sa=9' }],
    ['launchCount', ' 0 ', 0],
    ['importSource', 'false', false],
    ['build', '  ', undefined],
  ]) {
    it(`read "${typed}" from a form as ${name}`, () =>
      assert.deepEqual(fieldFromText(taskOptions[name], typed), value));
  }
});

describe("a problem's actions", () => {
  const reported = (line) => reportedProblem(line, { place: 'cn01', tool: 'VTune', output: '' });

  for (const [line, need, ...others] of [
    ['perf-forbidden 4', /perf_event_paranoid=2/],
    ['ptrace-forbidden 1', /ptrace_scope=0/, 'editTask'],
    ['counters-forbidden', /NVreg_/, 'editTask'],
  ]) {
    it(`hold the request to the administrator for ${line}`, () => {
      const { code, remedy, actions } = reported(line);
      assert.deepEqual([code, actions.map(({ kind }) => kind)], [line.split(' ')[0], [...others, 'copyRequest']]);
      assert.match(actions.at(-1).text, need);
      assert.ok(remedy.endsWith(`this to your administrator: "${actions.at(-1).text}"`), remedy);
    });
  }

  it("lead to the task's field that is at fault", () => {
    const invalid = (field) => new Problem('task-invalid', { place: 'Profile', field, detail: '' });
    for (const [problem, field] of [
      [reported('directory-missing /nowhere'), 'cwd'],
      [reported('program-not-found app'), 'command'],
      [reported('build-failed'), 'build'],
      [reported('profiler-failed'), 'toolArgs'],
      [invalid('ranks'), 'ranks'],
    ])
      assert.deepEqual(problem.actions, [{ kind: 'editTask', field }], problem.code);
  });

  it('do not lead to the task where the fix is elsewhere', () => {
    assert.deepEqual(reported('launcher-unmarked the launcher in run.sh').actions, []);
    const untrusted = new Problem('task-invalid', { place: 'Profile', field: 'type', detail: '' });
    assert.deepEqual(untrusted.actions, []);
    assert.match(untrusted.remedy, /^Trust the workspace/);
  });

  it('offer a diagnosis for a problem on the way to the node, after its own', () => {
    const { actions } = new Problem('route-not-allowed', { place: 'cn01', tried: [], route: 'job' });
    assert.deepEqual(actions, [{ kind: 'editClusters' }, { kind: 'diagnose' }]);
  });
});
