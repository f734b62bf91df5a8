import { cpSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { collect } from '../../src/app/profiling/collection';
import { readTask } from '../../src/app/profiling/task';
import { readSummary } from '../../src/app/results/contents';
import { findResult } from '../../src/app/results/store';
import { summarise } from '../../src/app/results/summarise';
import { never } from './environment';
import { afterTest, linesFrom, scratch, SITES } from './lab';

/** Keeps a processor busy until it is stopped. */
export const SPIN = `bash -c 'echo spinning; while :; do :; done'`;

/** A directory of the user's that every host sees, with the sample programs' sources and these scripts. */
export function project(scripts = {}, { name = 'project', site = SITES.hpc } = {}) {
  const parent = scratch();
  const directory = join(parent, name);
  cpSync(join(__dirname, '../fixtures/programs'), directory, { recursive: true });
  for (const [file, text] of Object.entries(scripts)) writeFileSync(join(directory, file), text, { mode: 0o755 });
  linesFrom(site.login, `chown -R ${site.user} ${parent}`);
  return directory;
}

/** Work that outlived a failed test would log in again, and keep the process alive. */
function detachingAfterTest() {
  const detaching = new AbortController();
  afterTest(() => detaching.abort());
  return detaching;
}

/** Starts a collection as a task would, with perf unless the task names another tool. */
export function startProfile(cluster, task, options = {}) {
  const [stopping, detaching] = [new AbortController(), detachingAfterTest()];
  const run = { output: '', steps: [], path: '', stop: () => stopping.abort(), detach: () => detaching.abort() };
  const workOptions = {
    placement: { request: cluster.config.request },
    keepsJob: true,
    stop: stopping.signal,
    detach: detaching.signal,
    progress: {
      onStep: (step) => run.steps.push(step),
      onOutput: (text) => (run.output += text),
      onScheduled: (path) => (run.path = path),
    },
    ...options,
  };
  const done = cluster
    .connect(stopping.signal)
    .then((loginNode) => collect(loginNode, readTask({ tool: 'perf', ...task }), workOptions))
    .then(async (result) => ({
      result,
      summary: await readSummary(cluster.loginNode, result, never),
      output: run.output,
    }));
  return Object.assign(run, { done });
}

export const profile = (cluster, task, options = {}) => startProfile(cluster, task, options).done;

/** Summarises what was collected by hand, in a job that stays. */
export async function summaryOf(cluster, path) {
  await cluster.connect(never);
  const progress = { onStep() {}, onOutput() {} };
  const options = { placement: { request: cluster.config.request }, keepsJob: true, progress, stop: never };
  const detach = detachingAfterTest().signal;
  const result = await summarise(cluster.loginNode, await findResult(cluster.loginNode, path, never), {
    ...options,
    detach,
  });
  return readSummary(cluster.loginNode, result, never);
}

/** A project in which `app` has been built from app.c. */
export function projectWithApp(scripts = {}, site = SITES.hpc) {
  const directory = project(scripts, { site });
  linesFrom(site.login, `cd ${directory} && gcc -O0 -g -o app app.c`);
  return directory;
}

export const ranksOf = ({ ranks }) => ranks.map(({ rank }) => rank).sort((a, b) => a - b);
