// Runs the jobs of `npm test` side by side, so that one's waiting is another's turn on the processors.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { availableParallelism, cpus, freemem } from 'node:os';
import { setTimeout as delay } from 'node:timers/promises';
import { root } from './system.mjs';

const EXCERPT_LINES = 20;
const LOOK_INTERVAL_MS = 3000;
/** The share of the processors' time that must have gone unused for an extra job to start. */
const IDLE_SHARE = 0.25;
const SPARE_BYTES = 2 * 1024 ** 3;
/** More than this would only fill the memory. */
const MOST_CORES = 4;

/** From Mocha's list of failures or, if there is none, from the end. */
function firstFailureIn(output) {
  const lines = output.trimEnd().split('\n');
  const start = lines.findIndex((line) => /^\s+\d+ failing/.test(line));
  return (start < 0 ? lines.slice(-EXCERPT_LINES) : lines.slice(start, start + EXCERPT_LINES)).join('\n');
}

/** Runs a command, and prints all of its output when it has ended, so that it does not mix with another's. */
export async function runQuietly(title, [program, ...args], options = {}) {
  const startedAt = Date.now();
  const child = spawn(program, args, { cwd: root, stdio: ['ignore', 'pipe', 'pipe'], ...options });
  let output = '';
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (data) => (output += data));
  const [status] = await once(child, 'close');
  console.log(`== ${title}, ${Math.round((Date.now() - startedAt) / 1000)} s\n${output}`);
  if (status !== 0) throw new Error(`Failed: ${title}\n${firstFailureIn(output)}`);
}

const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);

function processorTimes() {
  const times = cpus().map((cpu) => cpu.times);
  return { idle: sum(times.map(({ idle }) => idle)), all: sum(times.flatMap(Object.values)) };
}

/** Resolves after a while, with whether the machine had room to spare meanwhile. */
async function staysIdle() {
  const before = processorTimes();
  await delay(LOOK_INTERVAL_MS, undefined, { ref: false });
  const after = processorTimes();
  return after.idle - before.idle > IDLE_SHARE * (after.all - before.all) && freemem() > SPARE_BYTES;
}

/**
 * Starts the jobs in order. Each has a `run` that never rejects, and a `load`, which is how many cores it keeps busy on
 * average. A job starts as soon as its load fits. While the running jobs only wait, up to half as much again is let in.
 */
export async function runPool(jobs) {
  const cores = Math.min(Math.max(availableParallelism(), 2), MOST_CORES);
  const running = new Map();
  const fits = (job, limit) => running.size === 0 || sum([job, ...running.keys()].map(({ load }) => load)) <= limit;
  for (const job of jobs) {
    while (!fits(job, cores)) {
      const isIdle = await Promise.race([staysIdle(), ...running.values()]);
      if (isIdle && fits(job, 1.5 * cores)) break;
    }
    const end = () => void running.delete(job);
    running.set(job, job.run().then(end));
  }
  await Promise.all(running.values());
}
