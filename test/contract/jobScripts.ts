// The forms of job script that each scheduler's users write. Each is submitted by hand and through `collect`.
import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { commandLine, pathWord, quote } from '../../src/base/shell';
import { collect } from '../../src/app/profiling/collection';
import { readSummary } from '../../src/app/results/contents';
import { assertProblem, never } from '../support/environment';
import { until } from '../support/until';

const WORK = `awk 'BEGIN { for (i = 0; i < 1e6; i++) sum += i }'`;
const FACTS = 'echo "fact: $PBS_JOBNAME$SLURM_JOB_NAME in `pwd`, from $PBS_O_WORKDIR$SLURM_SUBMIT_DIR, with $* $CASE"';
const GRID_FACTS = 'echo "fact: $JOB_NAME $SGE_TASK_ID in `pwd`, from $SGE_O_WORKDIR, with $* $CASE, by $SHELL"';
/** The name that the shell was started under, which has a dash in front for a login shell. */
const SHELL_FACT = `ps -o args= -p $$ | awk '{ print "fact: " $1 }'`;
const BODY = [FACTS, `$REMOTE_PROFILER ${WORK}`];

/** For each: the schedulers that have it, the script's lines, and perhaps the words after the submitting command. */
const FORMS = {
  'minutes and seconds, and arguments': [['slurm'], ['#!/bin/bash', '#SBATCH --time=7:00', ...BODY], 'job.sh a b'],
  'minutes and seconds, and cd $PBS_O_WORKDIR': [
    ['pbs', 'torque'],
    ['#!/bin/bash -e', '#PBS -l walltime=07:00', 'cd $PBS_O_WORKDIR', ...BODY],
  ],
  'a name, an output file, -v and a continued line': [
    ['pbs', 'torque'],
    ['#!/bin/sh', '#PBS -N solver -j oe \\', ' -o all.txt', ...BODY, 'echo fact: error >&2'],
    '-v CASE=big job.sh',
  ],
  'tcsh by -S, on standard input': [
    ['pbs', 'torque'],
    [
      '#PBS -S /bin/tcsh',
      'setenv CASE csh',
      'if (! $?REMOTE_PROFILER) set REMOTE_PROFILER',
      'echo "fact: $PBS_JOBNAME $CASE $cwd"',
      BODY[1],
    ],
    '<job.sh',
  ],
  '-d, -F and Windows line ends': [
    ['torque'],
    ['#!/bin/bash\r', ...BODY.map((line) => `${line}\r`)],
    '-d . -F "a b" job.sh',
  ],
  "the queue's shell or the #! line, arguments, and a directive after a command": [
    ['gridengine'],
    ['#!/bin/bash', '#$ -cwd', GRID_FACTS, SHELL_FACT, '#$ -N solver -j y', BODY[1], 'echo fact: error >&2'],
    '-v CASE=big job.sh a "b c"',
  ],
  'tcsh by -S, -V and one task of an array, on standard input': [
    ['gridengine'],
    [
      '#$ -S /bin/tcsh -cwd -V -t 2',
      'if (! $?REMOTE_PROFILER) set REMOTE_PROFILER',
      'echo "fact: $JOB_NAME $SGE_TASK_ID $cwd $SHELL $?SSH_CONNECTION"',
      SHELL_FACT,
      BODY[1],
    ],
    '<job.sh',
  ],
  'a command by -b y, and -sync y': [['gridengine'], [GRID_FACTS, BODY[1]], `-cwd -sync y -b y sh job.sh '$JOB_NAME'`],
};

export function describeJobScripts(cluster, stateDirectory) {
  const { request } = cluster.config;
  const isSlurm = () => cluster.loginNode.scheduler.id === 'slurm';
  const submitter = () => (isSlurm() ? 'sbatch' : 'qsub');
  const profile = (cwd, command) =>
    collect(
      cluster.loginNode,
      { tool: 'perf', cwd, command },
      { placement: { request }, keepsJob: false, progress: { onStep() {}, onOutput() {} }, stop: never, detach: never },
    );
  const runIn = async (cwd, script) => (await cluster.loginNode.run(`cd ${pathWord(cwd)} && ${script}`)).stdout;

  async function directoryWith(lines) {
    const cwd = `${stateDirectory}/${randomUUID()}`;
    await cluster.loginNode.run(`mkdir -p ${pathWord(cwd)}`);
    await runIn(cwd, `printf '%s\\n' ${lines.map(quote).join(' ')} >job.sh`);
    return cwd;
  }

  /** Once it has ended: the job's files and the facts in them, without its number. They are then removed. */
  async function takeOutput(cwd, job) {
    await cluster.loginNode.poller.snapshot(never);
    const isOver = ({ id, state, isLeaving }) => parseInt(id) !== parseInt(job) || (state === 'ended' && !isLeaving);
    await until(
      'the job to end',
      async () => (await cluster.loginNode.poller.snapshot(never, 2000)).jobs.every(isOver),
      3600,
    );
    const text = await runIn(
      cwd,
      'for file in *; do [ $file = job.sh ] || { echo $file; grep -o "fact: .*" $file; rm $file; }; done',
    );
    return text.replace(/(\.[oe]|slurm-)\d+/g, '$1N');
  }

  describe('a job script', () => {
    before(async function () {
      if ((await cluster.loginNode.run('command -v perf')).status !== 0) this.skip();
    });

    it('runs as it does by hand, in each of its forms', async () => {
      const [, ...args] = cluster.loginNode.scheduler.launch('unused', {
        ...request,
        walltimeSeconds: undefined,
      }).command;
      const site = commandLine(args.slice(0, args.indexOf(isSlurm() ? '--job-name' : '-N')));
      for (const [form, [schedulers, lines, words = 'job.sh']] of Object.entries(FORMS)) {
        if (!schedulers.includes(cluster.loginNode.scheduler.id)) continue;
        const cwd = await directoryWith(lines);
        const [job] = /\d+/.exec(await runIn(cwd, `${submitter()} ${site} ${words}`));
        const byHand = await takeOutput(cwd, job);
        assert.match(byHand, /fact: /, form);

        const result = await profile(cwd, `${submitter()} ${words}`);
        assert.deepEqual([await takeOutput(cwd, result.record.job), result.state], [byHand, 'complete'], form);
        assert.ok((await readSummary(cluster.loginNode, result, never)).seconds > 0, form);
      }
    });

    it("keeps its own walltime, and gets the settings' if it has none", async () => {
      const directive =
        { slurm: '#SBATCH --time=00:07:00', gridengine: '#$ -l h_rt=00:07:00' }[cluster.loginNode.scheduler.id] ??
        '#PBS -l walltime=00:07:00';
      const query = `{ ${cluster.loginNode.scheduler.inJob.timeQuery(cluster.loginNode.destinationsOf() !== undefined)}\n} >${pathWord(stateDirectory)}/left`;
      for (const [line, minutes] of [
        [directive, 7],
        ['', request.walltimeSeconds / 60],
      ]) {
        const cwd = await directoryWith(['#!/bin/bash', line, query, BODY[1]]);
        await profile(cwd, `${submitter()} job.sh`);
        const clock = /^left (\S+)/m.exec(await runIn(stateDirectory, 'cat left'))[1];
        assert.equal(Math.ceil(clock.split(':').reduce((sum, part) => sum * 60 + Number(part), 0) / 60), minutes);
      }
    });

    it('is refused if it is an array', async () => {
      const directive = { slurm: '#SBATCH -a 1-3', pbs: '#PBS -J 1-3', torque: '#PBS -t 1-3', gridengine: '#$ -t 1-3' }[
        cluster.loginNode.scheduler.id
      ];
      const cwd = await directoryWith(['#!/bin/bash', directive, ...BODY]);
      await assertProblem(profile(cwd, `${submitter()} job.sh`), 'job-script-unfit', /array of jobs/);
    });
  });
}
