// `npm run bench` runs every benchmark, each in a lab of its own. `npm run bench -- opening` runs only that one.
import { node, run, statusOf } from './lib/system.mjs';

const BENCHMARKS = [
  'opening',
  'tunnel',
  'pageLoad',
  'editor',
  'transfer',
  'recording',
  'summary',
  'ranks',
  'view',
  'results',
  'nodes',
  'sync',
  'loop',
  'verdicts',
];
const chosen = process.argv.length > 2 ? process.argv.slice(2) : BENCHMARKS;
const unknown = chosen.find((name) => !BENCHMARKS.includes(name));
if (unknown) throw new Error(`There is no benchmark "${unknown}". Choose from: ${BENCHMARKS.join(', ')}.`);

run(node('scripts/lab.mjs', 'true'));
run(node('scripts/package.mjs'));

// A part that fails must not cost the figures of the others.
const failed = chosen.filter((name) => {
  console.log(`\n== ${name}`);
  const benchmark = node('--require', './test/support/register.cjs', `test/bench/${name}.ts`);
  return statusOf(node('scripts/lab.mjs', ...benchmark)) !== 0;
});
if (failed.length > 0) throw new Error(`These benchmarks failed: ${failed.join(', ')}.`);
