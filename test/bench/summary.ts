// Times the summary of real perf recordings, at two sizes of each kind, beside `perf report`. Runs in the lab.
import { findResult } from '../../src/app/results/store';
import { byHand } from '../support/attribution';
import { never } from '../support/environment';
import { project, summaryOf } from '../support/profiling';
import { newCluster } from '../support/sessions';
import { generatedProgram } from './generatedProgram';
import { interleave, timed } from './measure';

const STACKS = '-z --call-graph dwarf --user-callchains --buildid-mmap --switch-events';

/** For a size, the rest of perf's command line. */
const RECORDINGS = {
  'without stacks': (size) => `-c 40000 --period ./app ${5000 * size}`,
  'with stacks': (size) => `-F 4000 ${STACKS} ./app ${2500 * size}`,
  'with child processes': (size) =>
    `-F 499 ${STACKS} bash -c 'for n in {1..${2000 * size}}; do ./app 1; done >/dev/null'`,
};

async function main() {
  const cwd = project({ 'app.c': generatedProgram() });
  byHand(cwd, 'gcc -O2 -g app.c -o app');
  const cluster = newCluster({ host: 'hpc', resultsDirectory: cwd });
  await cluster.connect(never);

  for (const [index, [kind, wordsFor]] of Object.entries(RECORDINGS).entries()) {
    for (const size of [1, 4]) {
      const name = `${index}-${size}`;
      byHand(cwd, `mkdir ${name}; perf record -q -N -m 512 -e cpu-clock:u -o ${name}/perf.data ${wordsFor(size)}`);
      const { path } = await findResult(cluster.loginNode, `${cwd}/${name}`, never);
      const report = `perf report -i ${name}/perf.data --stdio --no-inline >/dev/null`;
      let summary;
      const { ours, theirs } = await interleave(
        {
          ours: async () => ({ ms: await timed(async () => (summary = await summaryOf(cluster, path))) }),
          theirs: async () => ({ ms: await timed(() => byHand(cwd, report)) }),
        },
        3,
      );
      const [{ ticks, sampledThreads }] = summary.tables.profile.runs;
      const times = `${(ours.ms / 1000).toFixed(1)} s, perf report ${(theirs.ms / 1000).toFixed(1)} s`;
      console.log(`${ticks} samples of ${sampledThreads} threads, ${kind}: ${times}`);
    }
  }
  cluster.disconnect();
}

void main();
