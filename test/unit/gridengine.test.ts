import assert from 'node:assert/strict';
import { SITE_DEFAULTS } from '../../src/base/batch';
import { splitPastedLine } from '../../src/base/commandLine';
import { refusalReason } from '../../src/schedulers';
import { gridengine } from '../../src/schedulers/gridengine';
import { recording, recordingsOf } from '../support/recordings';

const recorded = (name) => recording(name, 'gridengine');
const request = (fields = {}) => ({ ...SITE_DEFAULTS, ...fields });
const pasted = (line) => gridengine.readCommand(splitPastedLine(line));
const jobsIn = (name) => new Map(gridengine.jobs.parse(recorded(name)).map((job) => [job.id, job]));

describe('Grid Engine', () => {
  describe('lists jobs', () => {
    it('in every state, by their whole names', () => {
      assert.deepEqual(
        [...jobsIn('jobs-every-state').values()].map(({ id, name, state, node }) => [id, name, state, node]),
        [
          ['1', 'a-name-of-more-than-ten', 'running', 'ge01'],
          ['2', 'parallel', 'running', 'ge02'],
          ['6', 'suspended', 'running', 'ge01'],
          ['7', 'deleted', 'ended', undefined],
          ['8.1-1:1', 'array', 'running', 'ge01'],
          ['4', 'error', 'queued', undefined],
          ['5', 'greedy', 'queued', undefined],
          ['3', 'held', 'held', undefined],
          ['8.2-2:1', 'array', 'queued', undefined],
          ['8.3-3:1', 'array', 'queued', undefined],
          ['9.2-2:1', 'member', 'held', undefined],
        ],
      );
    });

    it("with the time that is left of their own limit, or else of their queue's", () => {
      const jobs = jobsIn('jobs-every-state');
      for (const [id, limit] of [
        ['1', 600],
        ['2', 4 * 3600],
        ['6', 12 * 3600],
      ]) {
        const used = limit - jobs.get(id).secondsLeft;
        assert.ok(used > 0 && used < 10, `job ${id} has used ${used} s`);
      }
      assert.equal(jobs.get('2').cpus, 2);
    });

    it('with why they wait, and gives up only on one in an error state', () => {
      const jobs = jobsIn('jobs-every-state');
      assert.equal(jobs.get('4').reason, `can't open output file "/absent/out": No such file or directory`);
      assert.match(jobs.get('5').reason, /^\(-l gpu=9\) cannot run at host "ge02" because it offers only/);
      assert.deepEqual(
        [...jobs.values()].filter((job) => job.isHopeless).map(({ id }) => id),
        ['4'],
      );
      assert.deepEqual([jobs.get('7').reason, jobs.get('7').isLeaving], ['it was cancelled', true]);
    });

    it('as the same ones whatever a sge_qstat file adds, and as none where there are none', () => {
      const [plain, added] = ['jobs-every-state', 'jobs-with-sge_qstat'].map((name) => [...jobsIn(name).keys()].sort());
      assert.deepEqual(added, plain);
      assert.equal(jobsIn('jobs-none').size, 0);

      const reply = recorded('jobs-every-state');
      const stdout = reply.stdout.replace('<JB_owner>u400', '<JB_owner>other');
      assert.equal(gridengine.jobs.parse({ ...reply, stdout }).length, plain.length - 1);
    });

    it("with an array's task under the id that qsub has printed for it", () => {
      const { id } = gridengine.parseSubmission(recorded('qsub-array-one'));
      assert.equal(jobsIn('jobs-every-state').get(id).number, '9');
      assert.equal(gridengine.jobIds.shorten(id), '9.2');
    });
  });

  it('takes a dead server, garbage and a reply that is cut short for unknown', () => {
    for (const [kind, whole] of [
      ['jobs', 'jobs-every-state'],
      ['nodes', 'nodes-idle'],
      ['queues', 'queues'],
    ]) {
      const query = gridengine[kind];
      const { stdout } = recorded(whole);
      const end = stdout.indexOf('--- part ---');
      assert.equal(query.parse(recorded(`server-down-${kind}`)), undefined, kind);
      const damaged = ['', 'Welcome\n', `garbage\n${stdout.slice(end)}`, stdout.slice(0, end)];
      for (const cut of [end >> 1, stdout.lastIndexOf('</', end)])
        damaged.push(stdout.slice(0, cut) + stdout.slice(end));
      for (const text of damaged) assert.equal(query.parse({ status: 0, stdout: text, stderr: '' }), undefined, text);
    }
    assert.equal(gridengine.accounts.parse(recorded('server-down-projects')), undefined);
    assert.equal(gridengine.ending({ id: '1' }).parse({ status: 1, stdout: '', stderr: '' }), undefined);
  });

  it('lists nodes, with all of their GPUs even while jobs have them', () => {
    const nodesIn = (name) => gridengine.nodes.parse(recorded(name));
    const [first, second] = nodesIn('nodes-idle');
    assert.deepEqual(
      { ...second, features: second.features.toSorted() },
      {
        name: 'ge02',
        state: 'free',
        cpus: 2,
        memoryMib: 23.5 * 1024,
        gpus: 2,
        features: ['avx512', 'cpu_model=spr'],
        queues: ['all.q', 'gpu.q', 'interactive.q', 'stopped.q'],
      },
    );
    assert.deepEqual([first.gpus, first.features], [0, ['cpu_model=skl']]);
    const summaryOf = (name) => nodesIn(name).map(({ state, gpus }) => `${state} ${gpus}`);
    assert.deepEqual(summaryOf('nodes-in-use'), ['busy 0', 'partial 2']);
    assert.deepEqual(summaryOf('nodes-out-of-service'), ['offline 0', 'down 2']);
  });

  it('lists queues with the longest time that any of their hosts allows, and projects', () => {
    assert.deepEqual(
      gridengine.queues
        .parse(recorded('queues'))
        .map((queue) => [queue.name, queue.maxWalltimeSeconds, queue.obstacle]),
      [
        ['all.q', 48 * 3600, undefined],
        ['gpu.q', 4 * 3600, undefined],
        ['interactive.q', 4 * 3600, undefined],
        ['stopped.q', undefined, 'it starts no jobs'],
      ],
    );
    assert.deepEqual(gridengine.accounts.parse(recorded('projects')), ['p1']);
  });

  it('says why a job has ended', () => {
    for (const [name, reason, exitStatus] of [
      ['finished', 'its script ended', undefined],
      ['exit3', 'it failed with status 3', 3],
      ['deleted', 'it was cancelled', 137],
      ['deleted-notified', 'it was cancelled', 143],
      ['walltime', 'it reached its walltime', 137],
      ['walltime-notified', 'it reached its walltime', 143],
      ['bad-output', 'Grid Engine failed it with code 26 (opening input/output file)', undefined],
    ])
      assert.deepEqual(gridengine.ending({ id: '1' }).parse(recorded(`ending-${name}`)), { reason, exitStatus }, name);

    const reply = recorded('ending-walltime');
    const early = { ...reply, stdout: reply.stdout.replace('h_rt=4', 'h_rt=3600,h_vmem=1G') };
    assert.equal(gridengine.ending({ id: '1' }).parse(early).reason, 'it reached its limit on memory or CPU time');
  });

  it("reads qsub's, qrsh's and qdel's replies", () => {
    const outcomeOf = (name) => gridengine.parseSubmission(recorded(name));
    assert.deepEqual(outcomeOf('qsub-terse'), { outcome: 'accepted', id: '1' });
    assert.deepEqual(outcomeOf('qsub-plain'), { outcome: 'accepted', id: '2' });
    assert.deepEqual(outcomeOf('qrsh-command'), { outcome: 'accepted', id: '17' });
    assert.deepEqual(outcomeOf('qsub-fails-and-submits'), { outcome: 'refused', strayJob: '28' });
    assert.deepEqual(outcomeOf('server-down-qsub'), { outcome: 'unreachable' });
    assert.deepEqual(gridengine.parseSubmission({ status: 0, stdout: '', stderr: '' }), { outcome: 'uncertain' });
    for (const name of recordingsOf('gridengine', /^reject-/)) {
      assert.deepEqual(outcomeOf(name), { outcome: 'refused' }, name);
      assert.equal(
        refusalReason(gridengine, recorded(name).stderr),
        name === 'reject-job-limit' ? 'job-limit' : undefined,
      );
    }

    for (const name of recordingsOf('gridengine', /^qdel-/)) assert.ok(gridengine.isCancelled(recorded(name)), name);
    assert.ok(!gridengine.isCancelled(recorded('server-down-qdel')));
  });

  it("turns a request into options, and leaves the site's own names to its arguments", () => {
    const optionsFor = (fields) =>
      gridengine
        .launch('n', request(fields))
        .command.join(' ')
        .replace(/ ?-N n .*/, '');
    assert.equal(
      optionsFor({ queue: 'q', account: 'p', walltimeSeconds: 90, gpus: 2, features: ['a', 'b=c'], node: 'h' }),
      'qsub -q q -P p -l h_rt=00:01:30 -l gpu=2 -l a,b=c -l hostname=h',
    );
    assert.deepEqual([{ nodes: 1 }, { tasks: 4 }, { nodes: 1, tasks: 4 }, { nodes: 2 }].map(optionsFor), [
      'qsub',
      'qsub -pe * 4',
      'qsub -pe *smp* 4',
      'qsub -pe *mpi* 2',
    ]);
    assert.equal(
      optionsFor({ tasks: 4, gpus: 1, extraArguments: ['-pe', 'omp', '8', '-l', 'ngpus=1'] }),
      'qsub -pe omp 8 -l ngpus=1',
    );
    assert.deepEqual(gridengine.ownArguments.withoutShape(['-V', '-pe', 'omp', '8', '-l', 'x']), ['-V', '-l', 'x']);
    assert.deepEqual(
      ['excl', 'h_vmem=1G,exclusive=true', 'exclusive=false'].map((word) =>
        gridengine.isExclusive(request({ extraArguments: ['-l', word] })),
      ),
      [true, true, false],
    );
  });

  it('reads a pasted line', () => {
    assert.deepEqual(
      pasted(
        '$ qsub -cwd -N x -j y -P p -q gpu.q -pe smp 4 -l h_rt=1::,gpu=2,h_vmem=4G -binding env linear:4 job.sh -q a',
      ),
      request({
        queue: 'gpu.q',
        account: 'p',
        walltimeSeconds: 3600,
        gpus: 2,
        isInteractive: undefined,
        extraArguments: ['-pe', 'smp', '4', '-l', 'h_vmem=4G', '-binding', 'env', 'linear:4'],
      }),
    );
    assert.deepEqual(
      pasted('qrsh -pty y -now no -l h_rt=600 -soft -q fast.q -l gpu=1 bash'),
      request({
        walltimeSeconds: 600,
        isInteractive: true,
        extraArguments: ['-now', 'no', '-soft', '-q', 'fast.q', '-l', 'gpu=1'],
      }),
    );
    assert.throws(() => pasted('qsub -l h_rt=1:30'), /could mean 1h30m or 1m30s/);
    assert.throws(() => pasted('qsub -pe smp'), /-pe has no value/);
    assert.throws(() => pasted('sbatch -n 4'), /starts with qsub, qrsh or qlogin/);
  });

  describe('plans a job script', () => {
    function plan(
      name,
      { defaults = {}, overrides = {}, hasCarriageReturns = false, before = [], change = String } = {},
    ) {
      const { command, stdout, stderr } = recorded(name);
      const call = gridengine.jobScripts.readCall([...before, ...command.split(' ').slice(2)]);
      const script = { header: '', hasCarriageReturns, dryRun: change(stdout + stderr) };
      return gridengine.jobScripts.plan(call, script, request(defaults), request(overrides));
    }

    it('with the settings before its own directives, but no second queue', () => {
      const defaults = { queue: 'gpu.q', walltimeSeconds: 60 };
      assert.deepEqual(plan('verify-script', { defaults }).directives, ['#$ -l h_rt=00:01:00 -hard']);
      assert.deepEqual(plan('verify-member', { defaults }).directives, ['#$ -q gpu.q -l h_rt=00:01:00 -hard']);
      assert.match(plan('verify-script').header, /^rp_choose_shell NONE:\/bin\/bash plain$/m);
    });

    it('with -notify, unless it has asked for that itself', () => {
      const [plain, own] = ['verify-script', 'verify-member'].map((name) => plan(name));
      assert.deepEqual([plain.options.includes('-notify'), plain.header.includes('rp_on_notice')], [true, true]);
      assert.ok(!own.header.includes('rp_on_notice'));
      const trapping = plan('verify-script', { change: (text) => text.replace('echo start', 'trap save USR1') });
      assert.deepEqual(
        [trapping.options.includes('-notify'), trapping.header.includes('rp_on_notice')],
        [false, false],
      );
    });

    it('from a command under -b y', () => {
      const { readCall } = gridengine.jobScripts;
      const { text, name } = readCall(['-b', 'y', '{profiler}', './app', '>out']);
      assert.deepEqual([text, name], ['{profiler} ./app >out\n', './app']);
      assert.equal(readCall(['-b', 'y', '-shell', 'n', './app', '>out']).text, "./app '>out'\n");
    });

    it('or says why not', () => {
      assert.equal(plan('verify-array').obstacle, 'it is an array of jobs (1-3:1)');
      assert.match(plan('verify-bad-option').refusal, /invalid option argument "-zz"/);
      assert.match(plan('verify-script', { hasCarriageReturns: true }).obstacle, /Windows line ends/);
      assert.equal(plan('verify-script', { before: ['-w', 'v'] }).obstacle, '-w v submits no job');
    });
  });
});
