#!/opt/lab/node
// A stand-in for VTune's command line. It runs the program but measures nothing: its reports are made up, in the
// shapes that real ones have been seen in. STANDIN_VTUNE=comma makes it ignore the delimiter that it is asked for.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { basename } from 'node:path';

const args = process.argv.slice(2);
const valueOf = (flag) => args[args.indexOf(flag) + 1];

async function collect() {
  const rank = process.env.PMI_RANK;
  const directory = valueOf('-r') + (rank === undefined ? '' : `.${hostname()}`);
  const [program, ...rest] = args.slice(args.indexOf('--') + 1);
  mkdirSync(directory, { recursive: true });
  console.error('vtune: Collection started.');
  const child = spawn(program, rest, { stdio: 'inherit' });
  process.on('SIGINT', () => child.kill());
  const [status] = await once(child, 'exit');
  writeFileSync(`${directory}/${basename(directory)}.vtune`, JSON.stringify({ args, rank: Number(rank ?? 0) }));
  console.error(`vtune: Using result path \`${directory}'\nvtune: Executing actions 100 % done    \r`);
  process.exitCode = status ?? 1;
}

function report() {
  const marker = `${valueOf('-r')}/${basename(valueOf('-r'))}.vtune`;
  if (!existsSync(marker)) throw new Error(`Cannot open the result directory "${valueOf('-r')}".`);
  const { rank = 0 } = JSON.parse(readFileSync(marker, 'utf8') || '{}');
  const rows =
    valueOf('-group-by') === 'source-line'
      ? [
          ['Source File', 'Source Line', 'CPU Time'],
          ['stencil.c', 12, 1.5 + rank],
          ['[Unknown]', '[Unknown]', 0.25],
        ]
      : [
          ['Function', 'CPU Time', 'CPU Time:Effective Time', 'Module', 'Function (Full)'],
          ['solve<int, "a">', 1.5 + rank, 1.5, 'app', 'solve<int, "a">(int, int)'],
          ['PMPI_Barrier', 0.25, 0, 'libmpi.so.12', 'PMPI_Barrier'],
        ];
  const quoted = (value) => (/[,"]/.test(value) ? `"${value.replaceAll('"', '""')}"` : value);
  const toLine = (row) =>
    process.env.STANDIN_VTUNE === 'comma' ? row.map(String).map(quoted).join(',') : row.join('\t');
  console.log(['war:Column filter is ON.', ...rows.map(toLine)].join('\n'));
}

if (args[0] === '-collect') await collect();
else if (args[0] === '-report') report();
else console.log('Intel(R) VTune(TM) Profiler 2025.1.0 (build 0) Command Line Tool (stand-in)');
