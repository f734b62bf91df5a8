// `npm test` sets up and runs every level. `npm test -- unit lint` runs only those.
import { mkdtempSync, readdirSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import {
  codeServer,
  condaSteps,
  gawk,
  nsight,
  oldNsight,
  openSsh10,
  python,
  toolchain,
  webTools,
  windowsNode,
} from './lib/conda.mjs';
import { debianSteps, isDebian } from './lib/debian.mjs';
import { installClis, packCli } from './lib/installClis.mjs';
import { inLab, labObstacle } from './lib/lab.mjs';
import { runPool, runQuietly } from './lib/pool.mjs';
import { npmStep, setUp } from './lib/setup.mjs';
import { capture, findProgram, isCi, node, root, run } from './lib/system.mjs';
import { wineStep } from './lib/wine.mjs';

// In CI, a test that skips itself fails too, except where the cluster's shell cannot run.
const forbidsSkips = isCi && process.platform === 'linux';
const mocha = (...args) =>
  node('node_modules/mocha/bin/mocha.js', ...(forbidsSkips ? ['--forbid-pending'] : []), ...args);

/** How many cores a job of each kind keeps busy, on average. The pool fills the machine by these. */
const LOAD = { waiting: 0, lab: 0.5, check: 0.5, editor: 0.83, workers: 1 };

const job = (title, load, command, options) => ({ load, run: () => runQuietly(title, command, options) });

/** These tools are large and run briefly, so V8's inlining and its parallel collector cost more than they save. */
const BRIEF_RUN = ['--max-semi-space-size=64', '--single-threaded-gc', '--no-turbo-inlining'];

const lintJob = (title, path, ...args) => job(title, LOAD.check, node(...BRIEF_RUN, path, ...args));

const eslintJob = (title, ...args) =>
  lintJob(title, 'node_modules/eslint/bin/eslint.js', '--max-warnings', '0', ...args);

const lint = () => [
  // The rules for src look at other files, so a file that has passed may fail unchanged. It must not be cached.
  eslintJob('eslint on src', 'src'),
  eslintJob(
    'eslint on the rest',
    '--cache',
    '--cache-location=node_modules/.cache/eslint/',
    '--ignore-pattern=src/',
    '.',
  ),
  lintJob('prettier', 'node_modules/prettier/bin/prettier.cjs', '--check', '--cache', '.'),
  ...['.', 'src/ui/browser'].map((project) =>
    lintJob(`tsc --project ${project}`, 'node_modules/typescript/bin/tsc', '--project', project),
  ),
  lintJob('generated files', 'scripts/generate.mjs', '--check'),
];

function shellcheck() {
  const patterns = ['*.sh', '.ci/run', '*/amplxe-runss'];
  const scripts = capture(['git', 'ls-files', '--cached', '--others', '--exclude-standard', ...patterns]);
  return [job('shellcheck', LOAD.check, ['shellcheck', ...scripts.trim().split('\n')])];
}

/** A few processes share the files, so that the source is loaded only a few times. */
const inWorkers = (folder) => [job(folder, LOAD.workers, mocha('--parallel', '--jobs', '3', folder))];

function host() {
  const env = { ...process.env, ...(isDebian && { CODE_SERVER_PREFIX: codeServer.prefix }) };
  const launch = node('--require', './test/support/register.cjs', 'test/host/launch.ts');
  return [job('test/host', LOAD.editor, launch, { env })];
}

/**
 * Mocha waits for whatever a test leaves open. A file that never exits must fail, and show its output. Each test has
 * its own limit, so this one is far above the longest file, which can take over eight minutes on two slow cores.
 */
const withinTime = (command) => ['timeout', '--verbose', '--foreground', '--kill-after=5', '20m', ...command];

const labJob = (path, load, env) => job(path, load, inLab(withinTime(mocha(path)), { env }));

/** The largest come first, so that no long file is left to run alone at the end. */
function filesIn(folder) {
  const sizeOf = (file) => statSync(join(root, file)).size;
  return readdirSync(join(root, folder))
    .map((name) => `${folder}/${name}`)
    .sort((a, b) => sizeOf(b) - sizeOf(a));
}

const INSTALLED_CLI_TESTS = 'test/cluster/cli.test.ts';

function installedCliJob() {
  const directory = mkdtempSync(join(tmpdir(), 'rp-installed-'));
  process.on('exit', () => rmSync(directory, { recursive: true, force: true }));
  const tarball = packCli(directory);
  const tests = labJob(INSTALLED_CLI_TESTS, LOAD.lab, { INSTALLED_CLIS: directory });
  return { ...tests, run: () => installClis(directory, tarball).then(tests.run) };
}

const cluster = () =>
  filesIn('test/cluster').map((file) => (file === INSTALLED_CLI_TESTS ? installedCliJob() : labJob(file, LOAD.lab)));

/** In the order in which they start. */
const LEVELS = ['slow', 'unit', 'lint', 'shellcheck', 'shell', 'host', 'cluster', 'windows', 'editor'];
const chosen = process.argv.length > 2 ? process.argv.slice(2) : LEVELS;
const unknown = chosen.find((name) => !LEVELS.includes(name));
if (unknown) throw new Error(`There is no level "${unknown}". Choose from: ${LEVELS.join(', ')}.`);
const wants = (...names) => names.some((name) => chosen.includes(name));

const noLab = wants('cluster', 'windows', 'editor') ? labObstacle() : undefined;
const noWine = noLab ?? (process.arch === 'x64' ? undefined : 'node.exe under Wine needs an x86-64 processor');
const needsWine = wants('windows') && !noWine;
const environments = [
  ...(wants('unit', 'shell') && !findProgram('gawk') ? [gawk] : []),
  ...(wants('shell', 'cluster', 'editor') ? [python] : []),
  ...(wants('host', 'editor') ? [codeServer] : []),
  ...(wants('cluster') && !noLab ? [openSsh10, toolchain] : []),
  ...(wants('cluster', 'editor') && !noLab ? [nsight, oldNsight] : []),
  ...(wants('editor') && !noLab ? [webTools] : []),
  ...(needsWine ? [windowsNode] : []),
];
await setUp([
  npmStep(),
  ...(isDebian ? [...debianSteps(), ...condaSteps(environments)] : []),
  ...(needsWine ? [wineStep()] : []),
]);
// Packaging builds too, and takes longer.
run(node(wants('host', 'editor') ? 'scripts/package.mjs' : 'scripts/build.mjs'));

const levels = {
  slow: { jobs: () => [job('test/slow', LOAD.waiting, mocha('test/slow'))] },
  unit: { jobs: () => inWorkers('test/unit') },
  lint: { jobs: lint },
  shellcheck: { jobs: shellcheck, obstacle: findProgram('shellcheck') ? undefined : 'shellcheck is not installed' },
  shell: { jobs: () => inWorkers('test/shell') },
  host: { jobs: host },
  cluster: { jobs: cluster, obstacle: noLab },
  // One lab for all the files, since Wine takes a while to make its C: drive.
  windows: { jobs: () => [labJob('test/windows', LOAD.editor)], obstacle: noWine },
  editor: { jobs: () => filesIn('test/editor').map((file) => labJob(file, LOAD.editor)), obstacle: noLab },
};

const startedAt = Date.now();
const outcomes = new Map();
const failures = [];

function fail(level, error) {
  failures.push(error.message);
  outcomes.set(level, 'FAILED');
  process.exitCode = 1;
}

/** The level's jobs, each of which records how it has ended. */
function jobsOf(level) {
  const { jobs, obstacle } = levels[level];
  outcomes.set(level, obstacle ? `SKIPPED, because ${obstacle}` : 'ok');
  if (obstacle && isCi) fail(level, new Error(`CI may skip nothing, but ${obstacle}.`));
  if (obstacle) return [];
  return jobs().map(({ load, run: runJob }) => ({ load, run: () => runJob().catch((error) => fail(level, error)) }));
}

await runPool(LEVELS.filter((level) => wants(level)).flatMap(jobsOf));

// Failures come last, since the end of a long log is often all that is kept.
const summary = Array.from(outcomes, ([level, outcome]) => `${level}: ${outcome}`);
console.log(
  [...failures, summary.join('\n'), `It took ${Math.round((Date.now() - startedAt) / 1000)} s.`].join('\n\n'),
);
