import assert from 'node:assert/strict';
import { split } from 'shlex';
import { requestSchema, toRequest } from '../../src/clusters/config/request';
import { liveAllocations } from '../../src/clusters/jobs/snapshot';
import { pbs } from '../../src/schedulers/pbs';
import { slurm } from '../../src/schedulers/slurm';
import { replaceSubmitter } from '../../src/schedulers/submitLine';
import { torque } from '../../src/schedulers/torque';

const requestOf = (settings = {}) => toRequest(requestSchema.parse(settings));

function plan({ jobScripts }, line, script, defaults = {}, overrides = {}) {
  const known = { header: '#!/bin/sh\n', hasCarriageReturns: false, dryRun: '', ...script };
  return jobScripts.plan(jobScripts.readCall(split(line)), known, requestOf(defaults), requestOf(overrides));
}

describe('a line that submits a job script', () => {
  const LINES = {
    'sbatch job.sh': '@ job.sh',
    'cd x&&qsub job.pbs': 'cd x&&@ job.pbs',
    "A='b c' env B=1 /opt/slurm/bin/sbatch<job.sh": "A='b c' env B=1 @<job.sh",
    'id=$(sbatch --parsable job.sh)': 'id=$(@ --parsable job.sh)',
    "bash -lc 'sbatch job.sh'": "bash -lc '@ job.sh'",
    'sbatch sbatch': '@ sbatch',
  };
  for (const [line, replaced] of Object.entries(LINES))
    it(`is ${line}`, () => assert.equal(replaceSubmitter(line, '@'), replaced));

  for (const line of ['./app --mode sbatch', "echo 'sbatch job.sh'", './sbatch-helper x', 'cat sbatch.log'])
    it(`is not ${line}`, () => assert.equal(replaceSubmitter(line, '@'), line));
});

describe("sbatch's arguments", () => {
  const read = (line) => {
    const { file, scriptArguments } = slurm.jobScripts.readCall(split(line));
    return [file, ...scriptArguments];
  };

  it('have the script after the options, and its own arguments after that', () => {
    assert.deepEqual(read('-A p1 --exclusive -N2 --time 5 job.sh input.dat -n 3'), ['job.sh', 'input.dat', '-n', '3']);
    assert.deepEqual(read('-n 1 : -n 2 job.sh :'), ['job.sh', ':']);
  });

  const dryRun = (...options) =>
    ['sbatch: defined options', ...options.map((option) => `sbatch: ${option}`)].join('\n');

  it('get no shape or memory from the settings when the script has its own', () => {
    const defaults = { account: 'p1', tasks: 4, gpus: 1, schedulerArgs: '--mem 4G' };
    const { directives } = plan(slurm, 'job.sh', { dryRun: dryRun('nodes    : 2', 'mem-per-cpu : 1G') }, defaults);
    assert.deepEqual(directives, ['#SBATCH "--account" "p1"', '#SBATCH "--gres" "gpu:1"']);
  });

  it('are refused if it is unclear which one is the script', () => {
    const outcome = plan(slurm, '--site-flag job.sh input.dat', { header: '', dryRun: dryRun() });
    assert.match(outcome.obstacle, /unclear which/);
  });
});

describe("qsub's arguments", () => {
  const defaults = { account: 'p1', queue: 'debug', walltime: '1h', nodes: 2, schedulerArgs: '-l filesystems=home' };

  it('fill in only what the script leaves out', () => {
    const header = '#PBS -q prod@other # the big one\n#PBS -l nodes=1:ppn=4,\\\nwalltime=30:00\n';
    assert.deepEqual(plan(pbs, '-z job.sh', { header }, defaults), {
      directives: [],
      options: ['-A', 'p1', '-l', 'filesystems=home'],
      destination: 'other',
    });
  });

  it('let what was typed win over the script, and their own over that', () => {
    const { options } = plan(
      torque,
      '-A p3 job.sh',
      { header: '#PBS -l walltime=5:00\n' },
      {},
      { account: 'p2', walltime: '1h' },
    );
    assert.deepEqual(options, ['-l', 'walltime=01:00:00', '-A', 'p3']);
  });

  it('are refused for what could not be profiled', () => {
    assert.match(plan(pbs, '-I job.sh', {}).obstacle, /interactive/);
    assert.match(plan(pbs, 'job.sh', { hasCarriageReturns: true }).obstacle, /CRLF/);
    assert.deepEqual(plan(torque, 'job.sh', { hasCarriageReturns: true }).options, []);
  });
});

describe("a job script's job", () => {
  const record = { name: 'rp-1', scheduler: 'slurm', isJobScript: true, idleSeconds: 60 };
  function liveAmong(row) {
    const jobs = slurm.jobs.parse({ status: 0, stdout: row, stderr: '' });
    return liveAllocations({ entries: [{ record, job: '7', ageSeconds: 0 }], jobs, takenAt: 0 }).map(({ job }) => job);
  }

  it('is known by its id and its script, whatever it is called', () => {
    assert.deepEqual(liveAmong('7 7 1|PENDING|None||5:00|N/A|a|b\t/s/rp-1.1/script/job.sh'), ['7']);
    assert.deepEqual(liveAmong('7+0 7 1|PENDING|None||5:00|N/A|a\t/s/rp-1.1/script/job.sh'), ['7']);
  });

  it('is not a job with the same id on another cluster that shares the home', () => {
    assert.deepEqual(liveAmong('7 7 1|PENDING|None||5:00|N/A|job.sh\t/home/me/job.sh'), []);
  });
});
