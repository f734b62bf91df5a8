// What the default recording costs a program, beside perf by hand. Runs in the lab.
import { statSync } from 'node:fs';
import { byHand } from '../support/attribution';
import { profile, project } from '../support/profiling';
import { newCluster } from '../support/sessions';
import { generatedProgram } from './generatedProgram';
import { interleave } from './measure';

// On one core, which perf has to share, as it does on a full node.
const PROGRAM = './app 2000';
const PIN = 'taskset -pc 0 $$ >/dev/null';
const ROUNDS = 25;

async function main() {
  const cwd = project({ 'app.c': generatedProgram() });
  byHand(cwd, 'gcc -O2 -g app.c -o app');
  const cluster = newCluster({ host: 'hpc', resultsDirectory: `${cwd}/results` });

  function figuresOf(output, data?) {
    const seconds = Number(/took ([\d.]+)/.exec(output)[1]);
    return { seconds, megabytes: data ? statSync(data).size / 1e6 / seconds : 0 };
  }
  const withPerf = (options) => async () =>
    figuresOf(byHand(cwd, `${PIN}; perf record -q -N -e cpu-clock:u ${options} ${PROGRAM}`), `${cwd}/perf.data`);
  const medians = await interleave(
    {
      alone: async () => figuresOf(byHand(cwd, `${PIN}; ${PROGRAM}`)),
      'perf record': withPerf(''),
      'perf record --call-graph dwarf': withPerf('--call-graph dwarf --user-callchains'),
      'Remote Profiler': async () => {
        const { output, result } = await profile(cluster, { cwd, command: `${PIN}; {profiler} ${PROGRAM}` });
        return figuresOf(output, `${result.path}/rank-0/perf.data`);
      },
    },
    ROUNDS,
  );
  for (const [name, { seconds, megabytes }] of Object.entries(medians)) {
    const slowdown = (100 * (seconds / medians.alone.seconds - 1)).toFixed(1);
    console.log(`${name}: ${seconds.toFixed(3)} s, ${slowdown}% slower, ${megabytes.toFixed(3)} MB for a CPU second`);
  }
  cluster.disconnect();
}

void main();
