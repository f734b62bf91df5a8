import { randomUUID } from 'node:crypto';
import type { DirectoryFault } from '../../base/catalogue/job';
import { isProblem, Problem } from '../../base/problem';
import { assignments, pathWord } from '../../base/shell';
import { lastLines, linesOf } from '../../base/text';
import { Allocation } from '../../clusters/allocation';
import type { Cluster } from '../../clusters/cluster';
import { counted, describeJob } from '../../clusters/describe';
import type { JobNode } from '../../clusters/jobNode';
import { reserveAlone, type Reservation } from '../../clusters/reserve';
import { Run } from '../../clusters/run';
import { listScratch, scratchCandidates, unusableDirectory } from '../../clusters/scratch';
import { liveAllocations, type LiveAllocation } from '../../clusters/status';
import type { JobRequest } from '../../schedulers/scheduler';
import { probeScratchPart, type ScratchDirectory } from '../../supervisor/scratchFiles';
import { profilers } from '../../tools/collect';
import type { Profiler } from '../../tools/collect/profiler';
import { awaitNode } from '../awaitStart';
import { collect } from '../results/collection';
import { flawOf } from '../results/problems';
import { deleteResult, readSummary } from '../results/store';
import { Tenancy } from '../tenancy';
import { failed, ok, skipped, warning, type Checklist, type Outcome } from './checklist';
import directoriesSh from './directories.sh';
import { checkRoutesTo } from './routeChecks';
import { checkVtuneServer } from './vtuneChecks';

const WALLTIME_SECONDS = 10 * 60;
const ANSWER_SECONDS = 60;
const ONE_BUSY_SECOND = `timeout 1 sh -c 'while :; do :; done' || [ $? = 124 ]`;

const DIRECTORIES = [
  { setting: 'stateDirectory', id: 'node:state', title: 'State directory, on the node' },
  { setting: 'resultsDirectory', id: 'node:results', title: 'Results directory, on the node' },
  { setting: 'vtuneDataDirectory', id: 'node:vtune-data', title: "VTune's directory, on the node" },
] as const;

/** `usual`, for no longer than the checks need. */
export const shortRequest = (usual: JobRequest): JobRequest => ({
  ...usual,
  walltimeSeconds: Math.min(usual.walltimeSeconds ?? Infinity, WALLTIME_SECONDS),
});

/** A job that the checks can use at no further cost. A collection that runs in it would be disturbed. */
export function idleAllocation({ poller: { latest }, scheduler }: Cluster): LiveAllocation | undefined {
  return (latest ? liveAllocations(latest) : []).find(
    ({ state, isBusy, record }) => state === 'running' && !isBusy && record.scheduler === scheduler.id,
  );
}

/** Checks what only a compute node can tell. A job that is made for this is released afterwards, also on a cancel. */
export async function checkInJob(list: Checklist, cluster: Cluster, usual: JobRequest): Promise<void> {
  const { signal } = list;
  const subject = { id: 'job', title: 'A job' };
  let tenancy: Tenancy | undefined;
  let node: JobNode | undefined;
  try {
    await list.run(subject, async () => {
      tenancy = new Tenancy(await findOrReserve(cluster, usual, signal), () => true);
      const { allocation } = tenancy;
      node = await awaitNode(
        allocation,
        (live) => list.set(subject, { state: 'running', message: `job ${live.job}: ${describeJob(live)}` }),
        signal,
      );
      return ok(`job ${allocation.job} runs on ${node.name}`);
    });
    if (!node) return;

    await checkDirectories(list, node.allocation);
    await checkRoutesTo(list, node);
    for (const profiler of profilers) await checkProfiler(list, node.allocation, profiler);
    await checkVtuneServer(list, node);
  } finally {
    await tenancy?.leave();
  }
}

async function findOrReserve(cluster: Cluster, usual: JobRequest, signal: AbortSignal): Promise<Reservation> {
  const held = idleAllocation(cluster);
  return held
    ? { allocation: new Allocation(cluster, held), isNew: false }
    : reserveAlone(cluster, signal, shortRequest(usual), { isDiagnosis: true });
}

async function checkDirectories(list: Checklist, allocation: Allocation): Promise<void> {
  const { cluster } = allocation;
  let trying: ReturnType<typeof tryDirectories> | undefined;
  for (const [index, { setting, ...subject }] of DIRECTORIES.entries()) {
    await list.run(subject, async () => {
      const { findings, scratch } = await (trying ??= tryDirectories(allocation, list.signal));
      const finding = findings[index] as DirectoryFault | 'works';
      if (finding === 'works' || (finding === 'noexec' && setting !== 'stateDirectory'))
        return ok(`${cluster.config[setting]} is shared and writable`);
      // Only a launcher needs to run a program from the state directory.
      return (finding === 'noexec' ? warning : failed)(unusableDirectory(cluster, setting, finding, scratch));
    });
  }
}

async function tryDirectories(
  allocation: Allocation,
  signal: AbortSignal,
): Promise<{ findings: string[]; scratch: ScratchDirectory[] }> {
  const { cluster } = allocation;
  const token = `.rp-${randomUUID()}`;
  const start = `${assignments({ token })}set -- ${DIRECTORIES.map(({ setting }) => pathWord(cluster.config[setting])).join(' ')}\n`;
  try {
    const { status, stderr } = await cluster.run(
      `${start}for directory; do mkdir -p "$directory" && touch "$directory/$token" || exit; done`,
      signal,
    );
    if (status !== 0) throw new Problem('state-unwritable', { place: cluster.name, words: lastLines(stderr, 2) });
    const script = start + probeScratchPart(scratchCandidates(cluster)) + directoriesSh;
    const run = await Run.request(allocation, {
      key: `directories-${randomUUID()}`,
      setup: [],
      script,
      replace: false,
    });
    const findings = await run.read('findings', ANSWER_SECONDS, signal);
    if (findings === undefined) throw new Problem('job-silent', { place: cluster.name, job: allocation.job });
    return { findings: linesOf(findings), scratch: await listScratch(cluster, signal, run.name) };
  } finally {
    await cluster.run(`${start}for directory; do rm -f "$directory/$token"; done`);
  }
}

/** Profiles one busy second, reads the result back, and deletes it. */
function checkProfiler(list: Checklist, allocation: Allocation, { id, title }: Profiler): Promise<boolean> {
  const { cluster, record } = allocation;
  const { signal } = list;
  async function collectAndRead(): Promise<Outcome> {
    const result = await collect(
      cluster,
      { tool: id, command: ONE_BUSY_SECOND, cwd: allocation.path },
      {
        placement: { resume: record.name },
        keepsJob: true,
        stop: signal,
        detach: cluster.connection.closed,
        progress: { onStep: () => undefined, onOutput: () => undefined },
      },
    );
    try {
      const summary = await readSummary(cluster, result, signal);
      const flaw = flawOf(result, summary, cluster.name);
      // The test program uses no GPU, so a GPU's profiler has done all that it can by saying so.
      if (isProblem(flaw, 'cuda-unused') || (isProblem(flaw, 'profile-empty') && summary.version !== undefined))
        return ok('it ran, and its report was read. The test program has no GPU work to measure');
      if (flaw) throw flaw;
      return ok(
        `a one-second collection was read back, with ${counted(summary.functions.length, 'function') || 'its calls'}`,
      );
    } finally {
      await deleteResult(cluster, result, cluster.connection.closed);
    }
  }
  return list.run({ id: `collect:${id}`, title: `Collecting with ${title}` }, collectAndRead, (problem) => {
    if (problem.code === 'tool-not-found') return skipped('it is not on the node');
    return problem.code === 'driver-missing' ? warning(problem) : failed(problem);
  });
}
