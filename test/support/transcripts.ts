import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { FIXTURES } from './recordings';

export const PROFILER_FIXTURES = join(FIXTURES, 'profilers');

const ENTRY = /^\$ (.*)\n--- stdout\n([^]*?)^--- stderr\n([^]*?)^--- exit (\d+)$/gm;

/** The commands in a file of test/fixtures/profilers, such as `perf/threads`, and what the real tool answered. */
export function transcript(name) {
  const entries = readFileSync(join(PROFILER_FIXTURES, `${name}.txt`), 'utf8').matchAll(ENTRY);
  return [...entries].map(([, command, stdout, stderr, status]) => ({
    command,
    stdout,
    stderr,
    status: Number(status),
  }));
}

export function outputOf(name, command: RegExp) {
  const found = transcript(name).filter((entry) => command.test(entry.command));
  assert.equal(found.length, 1, `${name} should have one ${command}`);
  return found[0].stdout;
}

/** The rows of one of perf's own reports in a transcript, as seconds and the other columns. */
export function perfReport(name, columns) {
  const rows = outputOf(name, new RegExp(`^perf report .*-g none .*-F period,${columns}( |$)`)).matchAll(
    /^ *(\d+) *\|(.*)/gm,
  );
  return [...rows].map(([, period, rest]) => [
    period / 1e9,
    ...rest.split('|').map((text) => text.trim().replace('[.] ', '')),
  ]);
}

export const sum = (numbers) => numbers.reduce((a, b) => a + b, 0);

/** Adds up [key, seconds] pairs, to whole microseconds. A sample is a thousand of those. */
export function microsecondsBy(pairs) {
  const totals = {};
  for (const [key, seconds] of pairs) totals[key] = (totals[key] ?? 0) + seconds;
  return Object.fromEntries(Object.entries(totals).map(([key, seconds]) => [key, Math.round(seconds * 1e6)]));
}
