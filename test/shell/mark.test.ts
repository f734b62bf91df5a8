import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { useLocalNodes } from '../support/localNode';

const rankDirectories = (node) =>
  readdirSync(node.result)
    .filter((name) => name.startsWith('rank-'))
    .sort();
const ranksOf = ({ ranks }) => ranks.map(({ rank }) => rank).sort();

describe('the mark', () => {
  const newNode = useLocalNodes('gawk');

  function nodeWithSamples(...ranks) {
    const node = newNode();
    for (const rank of ranks) node.replay('perf/rank1', `rank-${rank}/perf.data`);
    return node;
  }

  describe('numbers a rank', () => {
    // Like a launcher, the line's shell lacks the variables that it gives to its child.
    const nested = (outer, inner) => `${outer} bash -c '${inner} "$@"; :' -`;
    const CASES = {
      srun: ['SLURM_PROCID=1 SLURM_STEP_NUM_TASKS=2', 1, 2],
      'Open MPI': ['OMPI_COMM_WORLD_RANK=2 OMPI_COMM_WORLD_SIZE=3', 2, 3],
      'MPICH and Intel MPI': ['PMI_RANK=3 PMI_SIZE=4', 3, 4],
      MVAPICH: ['MV2_COMM_WORLD_RANK=4 MV2_COMM_WORLD_SIZE=5', 4, 5],
      torchrun: ['RANK=5 LOCAL_RANK=1 WORLD_SIZE=6', 5, 6],
      PALS: ['PALS_RANKID=6', 6, 0],
      jsrun: ['PMIX_RANK=7', 7, 0],
      'aprun, with a leading zero': ['ALPS_APP_PE=08', 8, 0],
      "Torque's pbsdsh": ['PBS_VNODENUM=9 PBS_NODENUM=1', 9, 0],
      "OpenPBS's pbsdsh": ['PBS_NODENUM=10', 10, 0],
      'mpirun inside srun': [nested('SLURM_PROCID=20', 'OMPI_COMM_WORLD_RANK=11'), 11, 0],
      'srun inside mpirun': [nested('OMPI_COMM_WORLD_RANK=20', 'SLURM_PROCID=12'), 12, 0],
      'a launcher above a wrapper script': [nested('PMI_RANK=13', ''), 13, 0],
      "no launcher, beside a RANK of the user's and a word": ['RANK=20 PMI_RANK=none', 0, 0],
    };
    let node;
    before(async () => {
      const cases = Object.values(CASES);
      node = nodeWithSamples(...cases.map(([, rank]) => rank));
      // The program notes which directory its samples go to.
      const lines = cases.map(([launch, rank]) => `${launch} {profiler} printenv RP_OUTPUT >${rank}.seen`);
      await node.collect({ command: `${lines.join('\n')}\n:` });
    });

    for (const [name, [, rank, size]] of Object.entries(CASES)) {
      it(`under ${name}`, () => {
        assert.equal(node.read(join(node.project, `${rank}.seen`)), `${node.path(`rank-${rank}`)}\n`);
        assert.equal(node.read(`rank-${rank}/rank`), `${size} ${node.root}/bin/perf\n`);
      });
    }
  });

  it('profiles the chosen ranks, just runs the others, and misses only a chosen one that never came', async () => {
    const node = nodeWithSamples(0, 2);
    const command = 'for n in 0 1 2 12; do PMI_RANK=$n PMI_SIZE=13 {profiler} echo "ran $n" & done; wait';
    const { summary, output } = await node.collect({ command, ranks: [0, 2, 11, 13] });
    assert.deepEqual(output.match(/^ran .*/gm).sort(), ['ran 0', 'ran 1', 'ran 12', 'ran 2']);
    assert.deepEqual(rankDirectories(node), ['rank-0', 'rank-2']);
    assert.deepEqual([ranksOf(summary), summary.missingRanks], [[0, 2], [11]]);
  });

  it('is found in a script that another runs, and has a directory for each use', async () => {
    const node = nodeWithSamples(0, 0.1);
    node.write(join(node.project, 'outer.sh'), 'false && srun ./app\n./inner\n');
    node.write(join(node.project, 'inner'), '#!/bin/sh\n$REMOTE_PROFILER true\n{profiler} false\n');
    const { status, summary } = await node.collect({ command: 'bash outer.sh' });
    assert.deepEqual(rankDirectories(node), ['rank-0', 'rank-0.1']);
    assert.deepEqual([node.read('rank-0/exit'), node.read('rank-0.1/exit'), status], ['0\n', '1\n', '1']);
    assert.deepEqual(ranksOf(summary), [0]);
  });

  it('hands the program its arguments, its input and the PATH as they were', async () => {
    const program = `sh -c 'printf "<%s>" "$@" "$(cat)" "\${PATH%%:*}"' - "a 'b'" '$c' '' 日本`;
    const { output } = await nodeWithSamples(0).collect({
      before: 'PATH=/mine:$PATH',
      command: `echo input | {profiler} ${program}`,
    });
    assert.match(output, /<a 'b'><\$c><><日本><input><\/mine>/);
  });

  it('passes on a signal that comes to it alone', async () => {
    const program = `bash -c 'trap "exit 7" USR1; while kill -s USR1 $PPID; do sleep 0.1; done'`;
    const node = nodeWithSamples(0);
    assert.equal((await node.collect({ command: `{profiler} ${program}` })).status, '7');
  });

  it("dies of its program's signal", async () => {
    // A shell gives 143 either way. xargs gives 125 for a signal, and 123 for an exit status.
    const { status } = await nodeWithSamples(0).collect({ command: `xargs {profiler} sh -c 'kill -s TERM $$'` });
    assert.equal(status, '125');
  });

  it('fails a rank on which the tool is not found', async () => {
    const { problem, output } = await newNode().collect({
      before: 'PATH=/no/tools',
      command: 'cd . && {profiler} /bin/echo program',
    });
    assert.equal(problem, 'tool-not-found');
    assert.match(output, /^perf was not found on /m);
    assert.doesNotMatch(output, /^program$/m);
  });
});
