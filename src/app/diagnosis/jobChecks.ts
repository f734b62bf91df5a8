import { randomUUID } from 'node:crypto';
import type { JobRequest } from '../../base/batch';
import type { DirectoryFault } from '../../base/catalogue/job';
import { isProblem, Problem } from '../../base/problem';
import { assignments, pathWord } from '../../base/shell';
import { lastLines, linesOf } from '../../base/text';
import { counted } from '../../base/words';
import { Allocation } from '../../clusters/allocations/allocation';
import type { JobNode } from '../../clusters/allocations/jobNode';
import { Lease } from '../../clusters/allocations/lease';
import { reserveAlone } from '../../clusters/allocations/reserve';
import { Run } from '../../clusters/allocations/run';
import { listScratch, scratchCandidates, unusableDirectory } from '../../clusters/files/scratch';
import { liveAllocations, type LiveAllocation } from '../../clusters/jobs/snapshot';
import type { LoginNode } from '../../clusters/loginNode';
import { profilers } from '../../profilers';
import type { Profiler } from '../../profilers/profiler';
import { probeScratchPart, type ScratchDirectory } from '../../supervisor/scratchFiles';
import { awaitNode } from '../jobs/awaitStart';
import { describeJob } from '../jobs/describe';
import { collect } from '../profiling/collection';
import { NO_PROGRESS } from '../profiling/follow';
import { problemOf } from '../results/problems';
import { readSummary } from '../results/contents';
import { deleteResult } from '../results/store';
import { failed, ok, skipped, warning, type Checklist, type Outcome } from './checklist';
import directoriesSh from './directories.sh';
import { checkRoutesTo } from './routeChecks';
import { checkVtuneServer } from './serverChecks';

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
function idleAllocation({ poller: { latest }, scheduler }: LoginNode): LiveAllocation | undefined {
  return (latest ? liveAllocations(latest) : []).find(
    ({ state, isBusy, record }) => state === 'running' && !isBusy && record.scheduler === scheduler.id,
  );
}

/** Checks what only a compute node can tell. A job that is made for this is released afterwards, also on a cancel. */
export async function checkInJob(list: Checklist, loginNode: LoginNode, usual: JobRequest): Promise<void> {
  const { signal } = list;
  const subject = { id: 'job', title: 'A job' };
  let lease: Lease | undefined;
  let node: JobNode | undefined;
  try {
    await list.run(subject, async () => {
      lease = new Lease(await findOrReserve(loginNode, usual, signal), () => true);
      const { allocation } = lease;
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
    await lease?.leave();
  }
}

async function findOrReserve(loginNode: LoginNode, usual: JobRequest, signal: AbortSignal): Promise<Allocation> {
  const held = idleAllocation(loginNode);
  return held
    ? new Allocation(loginNode, held)
    : reserveAlone(loginNode, signal, shortRequest(usual), { isDiagnosis: true });
}

async function checkDirectories(list: Checklist, allocation: Allocation): Promise<void> {
  const { loginNode } = allocation;
  let trying: ReturnType<typeof tryDirectories> | undefined;
  for (const [index, { setting, ...subject }] of DIRECTORIES.entries()) {
    await list.run(subject, async () => {
      const { findings, scratch } = await (trying ??= tryDirectories(allocation, list.signal));
      const finding = findings[index] as DirectoryFault | 'works';
      if (finding === 'works' || (finding === 'noexec' && setting !== 'stateDirectory'))
        return ok(`${loginNode.config[setting]} is shared and writable`);
      // Only a launcher needs to run a program from the state directory.
      return (finding === 'noexec' ? warning : failed)(unusableDirectory(loginNode, setting, finding, scratch));
    });
  }
}

async function tryDirectories(
  allocation: Allocation,
  signal: AbortSignal,
): Promise<{ findings: string[]; scratch: ScratchDirectory[] }> {
  const { loginNode } = allocation;
  const token = `.rp-${randomUUID()}`;
  const start = `${assignments({ token })}set -- ${DIRECTORIES.map(({ setting }) => pathWord(loginNode.config[setting])).join(' ')}\n`;
  try {
    const { status, stdout, stderr } = await loginNode.run(
      `${start}for directory; do mkdir -p "$directory" && touch "$directory/$token" || exit; echo written; done`,
      signal,
    );
    if (status !== 0) {
      const { setting } = DIRECTORIES[linesOf(stdout).length] ?? {};
      throw new Problem('state-unwritable', { place: loginNode.name, detail: lastLines(stderr, 2), setting });
    }
    const script = start + probeScratchPart(scratchCandidates(loginNode)) + directoriesSh;
    const run = await Run.request(allocation, {
      key: `directories-${randomUUID()}`,
      setup: [],
      script,
      replace: false,
    });
    const findings = await run.read('findings', ANSWER_SECONDS, signal);
    if (findings === undefined) throw new Problem('job-silent', { place: loginNode.name, job: allocation.job });
    return { findings: linesOf(findings), scratch: await listScratch(loginNode, signal, run.name) };
  } finally {
    await loginNode.run(`${start}for directory; do rm -f "$directory/$token"; done`);
  }
}

/** Profiles one busy second, reads the result back, and deletes it. */
function checkProfiler(
  list: Checklist,
  allocation: Allocation,
  { id, title, isForGpus, inDiagnosis, testCommand = ONE_BUSY_SECOND }: Profiler,
): Promise<boolean> {
  const { loginNode, record } = allocation;
  const { signal } = list;
  async function collectAndRead(): Promise<Outcome> {
    const result = await collect(
      loginNode,
      { tool: id, command: testCommand, cwd: allocation.path },
      {
        placement: { resume: record.name },
        keepsJob: true,
        stop: signal,
        detach: loginNode.connection.closed,
        progress: NO_PROGRESS,
      },
    );
    try {
      const summary = await readSummary(loginNode, result, signal);
      const problem = problemOf(result, summary, loginNode.name);
      // The test program uses no GPU, so a GPU's profiler has done all that it can by saying so.
      if (
        problem &&
        (inDiagnosis?.[problem.code] === 'ok' ||
          (isProblem(problem, 'profile-empty') && isForGpus && summary.version !== undefined))
      )
        return ok('it ran, and its report was read. The test program has no GPU work to measure');
      if (problem) throw problem;
      return ok(
        `a one-second collection was read back, with ${counted(summary.functions.length, 'function') || 'its calls'}`,
      );
    } finally {
      await deleteResult(loginNode, result, loginNode.connection.closed);
    }
  }
  return list.run({ id: `collect:${id}`, title: `Collecting with ${title}` }, collectAndRead, (problem) => {
    if (isProblem(problem, 'tool-not-found')) return skipped('it is not on the node');
    if (isProblem(problem, 'program-not-found')) return skipped('its test program is not on the node');
    return inDiagnosis?.[problem.code] === 'warning' ? warning(problem) : failed(problem);
  });
}
