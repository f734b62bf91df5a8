// Merges, moves and opens the tables of 1,024 ranks. They are copies of those that 16 real ranks made. Runs in the lab.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { summarise } from '../../src/app/results/summarise';
import { byHand } from '../support/attribution';
import { never } from '../support/environment';
import { profile, project } from '../support/profiling';
import { newCluster } from '../support/sessions';
import { generatedProgram } from './generatedProgram';
import { median, timed } from './measure';

const [RANKS, REAL_RANKS] = [1024, 16];

/** In a process of its own, so that the peak memory is only that of the opening. */
function open(file) {
  const script = `
    const { parseSummary } = require('./src/profile/read');
    const [before, startedAt] = [process.memoryUsage.rss(), performance.now()];
    const { ranks } = parseSummary(fs.readFileSync(process.argv[1], 'utf8'));
    const megabytes = (process.resourceUsage().maxRSS * 1024 - before) / 1e6;
    JSON.stringify({ ranks: ranks.length, ms: performance.now() - startedAt, megabytes })`;
  return JSON.parse(execFileSync(process.execPath, [...process.execArgv, '-p', script, file], { encoding: 'utf8' }));
}

async function main() {
  // The other ranks' directories are there from the start, since a rank's share of the rows goes by their number.
  const others = `mkdir -p "\${RP_OUTPUT%/*}"/rank-{${REAL_RANKS}..${RANKS - 1}}`;
  const cwd = project({ 'app.c': generatedProgram(), 'run.sh': `${others}; ./app 8000\n` });
  const cluster = newCluster({ host: 'hpc', resultsDirectory: `${cwd}/results`, nodes: 1, tasks: 2 });
  const command = `mpiexec -n ${REAL_RANKS} {profiler} bash run.sh`;
  const { result } = await profile(cluster, { cwd, build: 'gcc -O2 -g app.c -o app', command });

  for (let rank = REAL_RANKS; rank < RANKS; rank++) {
    const [original, copy] = [rank % REAL_RANKS, rank].map((each) => `${result.path}/rank-${each}`);
    const tables = readFileSync(`${original}/tables.tsv`, 'utf8').replace(/^run\t\d+/m, `run\t${rank}`);
    mkdirSync(copy, { recursive: true });
    for (const [name, text] of Object.entries({
      'tables.tsv': tables,
      'perf.data': 'x',
      rank: `${RANKS} perf\n`,
      exit: '0\n',
    }))
      writeFileSync(`${copy}/${name}`, text);
  }

  const progress = { onStep() {}, onOutput() {} };
  const options = {
    placement: { request: cluster.config.request },
    keepsJob: true,
    progress,
    stop: never,
    detach: never,
  };
  const [merges, openings] = [[], []];
  const file = `${result.path}/summary.tsv`;
  for (let turn = 0; turn < 3; turn++) {
    byHand(cwd, `rm ${file}`);
    merges.push(await timed(() => summarise(cluster.loginNode, result, options)));
    openings.push(open(file));
  }
  assert.equal(openings[0].ranks, RANKS);
  const text = readFileSync(file);
  // It travels as gzip in base64, within the base64 of a script's reply.
  const moved = gzipSync(text, { level: 4 }).length * (4 / 3) ** 2;
  const opening = (figure) => median(openings.map((each) => each[figure])).toFixed(0);
  console.log(`${text.toString().match(/^sample/gm).length} rows: merged in ${(median(merges) / 1000).toFixed(1)} s`);
  console.log(`${(text.length / 1e6).toFixed(1)} MB, of which ${(moved / 1e6).toFixed(1)} MB are moved`);
  console.log(`Opened in ${opening('ms')} ms and ${opening('megabytes')} MB`);
  cluster.disconnect();
}

void main();
