import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { findProgram } from '../../scripts/lib/system.mjs';
import {
  ATTACHING_TOOLS,
  programForJobScript,
  programsToAttach,
  programsToCollect,
  programsToSummarise,
  TOOLS,
} from '../support/programs';

/** The `shellcheck` level still looks for these in each part. */
const MEANINGLESS_WHEN_JOINED = [
  // "Expressions don't expand in single quotes": awk programs and the user's lines are sent as quoted text.
  'SC2016',
  // "Modified in a subshell": one part's local variable is taken for another part's global of the same name.
  'SC2030',
  'SC2031',
  // "Unreachable": a program gets all of a part's functions, and calls some only through `eval`.
  'SC2317',
];

/** Every tool's summary is given these, and Nsight's do not read them. */
const UNUSED_BY_SOME_TOOLS = / (launchers|directory) appears unused/;

const TASK = { cwd: '~/my project', command: 'srun {profiler} ./app', ranks: [0, 2] };
const LINES = {
  setup: ['module load "$A"'],
  build: 'make all',
  before: "export B='1'",
  after: 'ls -l',
  toolArgs: '-x "a b"',
};

describe('shellcheck, on each whole program as it is sent,', () => {
  before(function () {
    if (!findProgram('shellcheck')) this.skip();
  });

  const checked = new Set();
  function check(text) {
    if (checked.has(text)) return;
    const args = ['--norc', '--shell=bash', '--format=gcc', `--exclude=${MEANINGLESS_WHEN_JOINED}`, '-'];
    const { status, stdout, stderr } = spawnSync('shellcheck', args, { input: text, encoding: 'utf8' });
    assert.ok(status === 0 || stdout !== '', stderr);
    const lines = text.split('\n');
    const findings = stdout.split('\n').filter((finding) => finding !== '' && !UNUSED_BY_SOME_TOOLS.test(finding));
    assert.deepEqual(
      findings.map((finding) => `${finding} ${lines[finding.split(':')[1] - 1]}`),
      [],
    );
    checked.add(text);
  }

  const runs = {
    ...Object.fromEntries(
      TOOLS.flatMap((tool) => [
        [`a collection with ${tool}`, programsToCollect({ tool, ...TASK, ...LINES }, '~/results/one')],
        [`a summary with ${tool}`, programsToSummarise(tool, '~/results/one', '~/summaries/one')],
      ]),
    ),
    ...Object.fromEntries(
      ATTACHING_TOOLS.map((tool) => [`an attach with ${tool}`, programsToAttach({ tool, ...TASK })]),
    ),
    'a series': programsToCollect({ tool: 'perf', ...TASK, vary: 'N=1,a b', repeat: 2 }, '~/results/one'),
    'a job script': { files: { 'job.sh': programForJobScript() } },
  };
  for (const [run, { files }] of Object.entries(runs)) {
    // `command` is the user's own line, and the mark is sent under two names.
    for (const name of Object.keys(files).filter((each) => !['command', 'bin/{profiler}'].includes(each))) {
      it(`passes ${name} of ${run}`, () => check(files[name]));
    }
  }
});
