// Times the summary of real perf recordings of a quarter of a million and a million samples. Runs in the lab.
import { findResult } from '../../src/workflows/results/store';
import { never } from '../support/environment';
import { on, SITES } from '../support/lab';
import { project, summaryOf } from '../support/profiling';
import { newCluster } from '../support/sessions';
import { median } from './measure';

const { user } = SITES.hpc;
const SAMPLES_PER_SECOND = 25_000;

async function main() {
  const cwd = project();
  const run = (script) => on('cn01', `cd ${cwd} && ${script}`, user).stdout;
  run('gcc -g -O1 -o app split.c library.c');
  const cluster = newCluster({ host: 'hpc', resultsDirectory: cwd });
  await cluster.connect(never);

  for (const wanted of [250_000, 1_000_000]) {
    const loop = `timeout ${wanted / SAMPLES_PER_SECOND / 2} sh -c 'while ./app; do :; done'`;
    const record = `perf record -q -N -m 128 -c ${1e9 / SAMPLES_PER_SECOND} -e cpu-clock:u --period -o ${wanted}/perf.data`;
    run(`mkdir ${wanted} && ${record} -- sh -c "${loop} & ${loop}; wait"`);
    const samples = Number(run(`perf script -i ${wanted}/perf.data -F ip | wc -l`));

    const result = await findResult(cluster, `${cwd}/${wanted}`, never);
    const seconds = [];
    for (let turn = 0; turn < 3; turn++) {
      const startedAt = performance.now();
      await summaryOf(cluster, result.path);
      seconds.push((performance.now() - startedAt) / 1000);
    }
    const bytes = run(`wc -c <${result.summaryDirectory}/summary.tsv`).trim();
    console.log(`${samples} samples: summarised in ${median(seconds).toFixed(1)} s, to ${bytes} bytes`);
  }
  cluster.disconnect();
}

void main();
