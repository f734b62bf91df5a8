// Each script goes to real Slurm twice, by hand and through `collect`, and must not be able to tell the difference.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { quote } from '../../src/base/shell';
import { runCli } from '../support/cli';
import { assertProblem } from '../support/environment';
import { addToProfile, assertNothingLeft, homeOf, lastJobNumber, linesFrom, on, SITES, useLab } from '../support/lab';
import { profile, project, SPIN, startProfile } from '../support/profiling';
import { newCluster } from '../support/sessions';
import { until } from '../support/until';

const { hpc } = SITES;

/** What is profiled: it works a little, and reports what it was given. */
const SHOW = `#!/bin/bash
for ((i = 0; i < 8000; i++)); do :; done
{
  echo "directory $PWD, umask $(umask), stack $(ulimit -s)"
  printf 'argument <%s>\\n' "$@"
  env -0 | sort -z | tr '\\n\\0' ' \\n'
} >"\${0%/*}/shown.\${SLURM_PROCID:-0}"
echo output; echo error >&2
exit \${STATUS:-0}
`;
const RUN = '$REMOTE_PROFILER ./show "$@"';
const bash = (...lines) => ['#!/bin/bash', ...lines, ''].join('\n');

const CASES = {
  'no directives': { script: bash(RUN) },
  arguments: { script: bash(`srun ${RUN}`), line: `sbatch job.sh input.dat '' 'a b' -n 3 '$x' --wrap` },
  'a script without the mark': { script: bash('./show "$@"'), line: 'sbatch job.sh 100' },
  '--wrap': { line: `sbatch -t 3 --wrap 'srun $REMOTE_PROFILER ./show "a b"'` },
  'a script on standard input': { script: bash('#SBATCH -t 4', RUN), line: 'sed s/4/6/ job.sh | sbatch' },
  'cd first': {
    script: bash('cd "$SLURM_SUBMIT_DIR"', '$REMOTE_PROFILER ../show'),
    line: 'mkdir -p run && cd run && sbatch ../job.sh',
  },
  'a shell around sbatch': {
    script: bash(RUN),
    line: `bash --norc -c 'umask 027; ulimit -Ss 4000; sbatch job.sh "one two"'`,
  },
  'variables before sbatch': {
    script: bash(RUN),
    line: `dir=1 result='a b' name=x SBATCH_TIMELIMIT=9 /opt/lab/slurm/sbatch job.sh`,
  },
  '--chdir': { script: bash('#SBATCH --chdir=..', '#SBATCH -o project/out.txt', '$REMOTE_PROFILER project/show') },
  'a login shell': { script: `#!/bin/bash -l\nconda activate solver\n${RUN}\n` },
  'env -S': { script: `#!/usr/bin/env -S bash -l\nconda activate solver\n${RUN}\n` },
  '-e on the #! line': { script: `#!/bin/bash -e\n${RUN}\nfalse\necho went on\n` },
  'plain sh': { script: `#!/bin/sh\n${RUN}\n` },
  tcsh: {
    script: `#!/bin/tcsh\n#SBATCH -n 2\nsetenv A 1\nif (! $?REMOTE_PROFILER) set REMOTE_PROFILER\nsrun $REMOTE_PROFILER ./show $argv\n`,
    line: 'sbatch job.sh 7',
  },
  'output files': { script: bash('#SBATCH -J solver -o %x-%j.out', '#SBATCH --error=%x.err', `srun ${RUN}`) },
  'an input file': { script: bash('#SBATCH --input=input.dat', '$REMOTE_PROFILER cat', RUN) },
  'minutes and seconds': { script: bash('#SBATCH --time=10:00', RUN) },
  'days and hours, and quoted values': {
    script: bash('#SBATCH -t 0-2 --comment="a # b"  # why', '', '# c', `#SBATCH -J 'my solver'`, RUN),
  },
  'a directive after the first command': { script: bash('#SBATCH -t 5', 'true', '#SBATCH -t 7', RUN) },
  "PBS's directives": { script: bash('#PBS -N old', '#PBS -l walltime=00:08:00', RUN) },
  'options that override the script': {
    script: bash('#SBATCH -t 5 -A p1 -n 1', `srun ${RUN}`),
    line: 'sbatch -t 20 --account p2 --exclusive -n2 job.sh',
  },
  'two nodes': { script: bash('#SBATCH --nodes=2 --ntasks-per-node=1 -c 2', `srun -o rank%t.out ${RUN}`) },
  '--export=NONE': { script: bash('#SBATCH --export=NONE', `srun ${RUN}`), line: 'HIDDEN=1 sbatch job.sh' },
  '--export with values': { script: bash(RUN), line: 'sbatch --export=ALL,CASE=big,output=x job.sh' },
  modules: { script: bash('module purge', 'module load vtune/2020', RUN) },
  'strict options': {
    script: bash('set -Ceuo pipefail', 'export SHELLOPTS rank=r output=o', '${REMOTE_PROFILER-} ./show'),
  },
  'a failing program': { script: bash(`STATUS=3 srun ${RUN}`) },
  'a script that is killed': { script: bash(RUN, 'kill -s USR2 $$') },
  'a signal for the script': {
    script: bash(
      '#SBATCH --signal=B:USR1@60 --no-requeue',
      `trap 'echo caught; exit 7' USR1`,
      RUN,
      'scancel -b -s USR1 $SLURM_JOB_ID',
      'while :; do sleep 0.1; done',
    ),
  },
  'a signal for the ranks': {
    script: bash(
      `srun $REMOTE_PROFILER bash -c 'trap "echo caught >>signals" USR1; scancel -s USR1 $SLURM_JOB_ID.0; until [ -e signals ]; do sleep 0.1; done; sleep 1; ./show' 2>/dev/null`,
    ),
  },
  'one member of an array': { script: bash('#SBATCH --array=1-3', RUN), line: 'sbatch --array=2 job.sh' },
  'a heterogeneous job': {
    script: bash(
      '#SBATCH -t 5 -N 1 -n 1',
      '#SBATCH hetjob',
      '#SBATCH -N 1 -n 2',
      `srun --het-group=1 -o rank%t.out ${RUN}`,
    ),
  },
  '--wait': { script: bash('#SBATCH --wait', RUN) },
};

/** These differ between any two jobs, or logins, or shells. */
const VOLATILE_VARIABLE =
  /^(SSH_\w+|SHLVL|_|SLURM_(TASK_PID|STEP_LAUNCHER_PORT|SRUN_COMM_PORT|STEP_RESV_PORTS)|SLURM_\w*JOB_?ID\w*|RP_\w+|REMOTE_PROFILER)=.*\n/gm;
/** For a script that does not name $REMOTE_PROFILER, in case something that it runs has {profiler}. */
const MARK_ON_PATH = /(?<=^PATH=.*):[^:]*\/runs\/collect-[^:]*\/bin$/m;
/** The scheduler is given another file in the script's place, so Command is one of these. */
const VOLATILE_FIELD = /^(\w*JobId\w*|\w*Time(?<!Limit)|LastSchedEval|Scheduler|Priority|AllocNode:Sid|Command)=/;

/** Once job number `job` has ended: what Slurm knows of it, and the files that it has made, which are then removed. */
async function outcomeOf(job, cwd, filesBefore) {
  await assertNothingLeft(hpc);
  const anonymous = (text) =>
    text.replace(new RegExp(`(?<=[-/])(${job}|${Number(job) + 1})(?=(_\\d)?\\.(out|err))`, 'g'), 'JOB');
  const made = readdirSync(cwd, { recursive: true }).filter(
    (name) => !filesBefore.includes(name) && statSync(`${cwd}/${name}`).isFile(),
  );
  const files = made.map((name) => {
    const lines = readFileSync(`${cwd}/${name}`, 'utf8')
      .replace(VOLATILE_VARIABLE, '')
      .replace(MARK_ON_PATH, '')
      .split('\n');
    // srun mixes its tasks' two streams and its own words in any order.
    return [anonymous(name), name.startsWith('shown') ? lines : lines.sort()];
  });
  for (const name of made) rmSync(`${cwd}/${name}`);
  const fields = linesFrom(hpc.login, `scontrol show job ${job}`).flatMap((line) =>
    anonymous(line)
      .trim()
      .split(/ (?=[A-Z][\w:/]*=)/),
  );
  return { fields: fields.filter((field) => !VOLATILE_FIELD.test(field)), files: Object.fromEntries(files) };
}

describe('a job script', () => {
  useLab();

  for (const [name, { script = '', line = 'sbatch job.sh' }] of Object.entries(CASES)) {
    it(`runs as by hand with ${name}`, async () => {
      addToProfile(hpc, 'conda() { export CONDA_ENV=$2; }');
      const cwd = project({ 'job.sh': script, show: SHOW, 'input.dat': 'touch executed\n' });
      const filesBefore = readdirSync(cwd, { recursive: true });

      const first = lastJobNumber(hpc) + 1;
      spawnSync('ssh', ['hpc', `bash -l -c ${quote(`cd ${cwd}; ${line}`)}`], { stdio: 'ignore' });
      const byHand = await outcomeOf(first, cwd, filesBefore);
      assert.ok('shown.0' in byHand.files, JSON.stringify(byHand));

      const { result, summary } = await profile(newCluster({ host: 'hpc' }), { cwd, command: line });
      assert.deepEqual(await outcomeOf(result.record.job, cwd, filesBefore), byHand);
      assert.ok(summary.seconds > 0);
      assert.equal(result.state, byHand.fields.includes('ExitCode=0:0') ? 'complete' : 'partial');
    });
  }

  const REFUSALS = {
    'a stray word': [bash('#SBATCH --job-name=my solver', RUN), 'submit-refused', /Invalid directive.*solver/],
    'Windows line ends': [bash(RUN).replaceAll('\n', '\r\n'), 'submit-refused', /DOS line breaks/],
    'a byte-order mark': [`\ufeff${bash(RUN)}`, 'job-script-unfit', /byte-order mark/],
    'no #! line': [RUN, 'submit-refused', /first\s.*line must start with #!/s],
    'an unknown partition': [bash('#SBATCH -p nosuch', RUN), 'submit-refused', /invalid partition/i],
    'an array': [bash('#SBATCH --array=1-3', RUN), 'job-script-unfit', /array of jobs \(1-3\)/],
    'a launcher and no mark': [bash('srun ./show'), 'launcher-unmarked', /srun/],
    'two submissions': [bash(RUN), 'job-script-unfit', /submits 2 jobs/, 'for i in 1 2; do sbatch job.sh; done'],
    'a failure before sbatch': [bash(RUN), 'job-script-unfit', /nowhere: No such file/, 'cd nowhere && sbatch job.sh'],
    'a missing script': [bash(RUN), 'program-not-found', /other\.sh/, 'sbatch other.sh job.sh'],
    'another scheduler': [bash(RUN), 'submit-refused', /uses Slurm, and not qsub/, 'qsub job.sh'],
  };
  for (const [name, [script, code, message, command = 'sbatch job.sh']] of Object.entries(REFUSALS)) {
    it(`with ${name} is refused, and leaves nothing`, async () => {
      const last = lastJobNumber(hpc);
      await assertProblem(
        profile(newCluster({ host: 'hpc' }), { cwd: project({ 'job.sh': script, show: SHOW }), command }),
        code,
        message,
      );
      assert.equal(lastJobNumber(hpc), last);
      assert.equal(on(hpc.login, 'ls .remote-profiler/allocations', hpc.user).stdout, '');
      assert.throws(() => readdirSync(`${homeOf(hpc)}/remote-profiler-results`), /ENOENT/);
    });
  }

  const REPORT = [`squeue -h -j $SLURM_JOB_ID -o 'job %a %l %C %k'`, RUN];

  it("gets from the cluster's settings what it leaves out, and its output reaches the terminal", async () => {
    const cwd = project({ 'job.sh': bash('#SBATCH -t 5 -N 1', ...REPORT), show: SHOW });
    const settings = { account: 'p1', walltime: '20m', tasks: 3, schedulerArgs: `--comment 'a "b" #c'` };
    const { output } = await profile(newCluster({ host: 'hpc', ...settings }), { cwd, command: 'sbatch job.sh' });
    assert.match(output, /^job p1 5:00 1 a "b" #c$/m);
  });

  it("gives way to the command line's options, and those to sbatch's own", async () => {
    const cwd = project({ 'job.sh': bash('#SBATCH -t 5 -A p0', ...REPORT), show: SHOW });
    const options = ['--tool', 'perf', '--account', 'p1', '--walltime', '20m', '--tasks', '2'];
    const { status, stderr } = await runCli('collect', 'hpc', ...options, '--', `cd ${cwd} && sbatch -A p2 job.sh`);
    assert.equal(status, 0);
    assert.match(stderr, /^job p2 20:00 2 /m);
  });

  it('has the set-up lines, build, before and after around it, and nothing else of the profile files', async () => {
    addToProfile(hpc, 'conda() { export CONDA_ENV=$2; }', 'export THREADS=1');
    const cwd = project({ 'job.sh': bash('echo "+$CONDA_ENV $THREADS $N $1"', RUN), show: SHOW });
    const task = {
      cwd,
      build: 'echo +build',
      before: 'export N=3',
      after: 'echo +after',
      command: 'THREADS=8 sbatch job.sh x',
    };
    const { result, output } = await profile(newCluster({ host: 'hpc', setup: ['conda activate solver'] }), task);
    assert.deepEqual(output.match(/^\+.*/gm).sort(), ['+after', '+build', '+solver 8 3 x']);
    assert.equal(readFileSync(`${cwd}/slurm-${result.record.job}.out`, 'utf8'), '+solver 8 3 x\noutput\nerror\n');
  });

  it('is taken out of the queue at Ctrl+C', async () => {
    const cwd = project({ 'job.sh': bash('#SBATCH --hold', RUN), show: SHOW });
    const run = startProfile(newCluster({ host: 'hpc' }), { cwd, command: 'sbatch job.sh' });
    await until('the job to wait', () => run.steps.includes('queued'));
    run.stop();
    await assert.rejects(run.done);
    await assertNothingLeft(hpc);
  });

  it('is stopped at Ctrl+C, and keeps its samples', async () => {
    const cwd = project({ 'job.sh': bash(RUN, `srun $REMOTE_PROFILER ${SPIN}`, 'sleep 600'), show: SHOW });
    const run = startProfile(newCluster({ host: 'hpc' }), { cwd, command: 'sbatch job.sh' });
    await until('the program to run', () => run.output.includes('spinning'));
    run.stop();
    const { result, summary } = await run.done;
    assert.deepEqual([result.reason, summary.seconds > 0], ['it was stopped', true]);
    await assertNothingLeft(hpc);
  });

  it('runs without the tool when it is started again', async () => {
    const again = '[ -n "$SLURM_RESTART_COUNT" ] || { scontrol requeue $SLURM_JOB_ID; sleep 60; }';
    const cwd = project({
      'job.sh': bash('#SBATCH -o out --open-mode=append', RUN, again, 'echo "finished $1"'),
      show: SHOW,
    });
    const run = startProfile(newCluster({ host: 'hpc' }), { cwd, command: 'sbatch job.sh x' });
    const { result, summary } = await run.done;
    assert.deepEqual([result.state, summary.ranks.length], ['partial', 1]);
    assert.match(result.reason, /put back in the queue/);
    await until('the second start', () => {
      on(hpc.login, `scontrol update job=${result.record.job} starttime=now`);
      return readFileSync(`${cwd}/out`, 'utf8').includes('finished x');
    });
  });
});
