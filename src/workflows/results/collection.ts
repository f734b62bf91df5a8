import { isConnectionProblem, isProblem, Problem } from '../../base/problem';
import type { Allocation } from '../../clusters/allocation';
import type { Cluster } from '../../clusters/cluster';
import { isUnderWay, predecessorOf, type Result } from '../../results/result';
import { saveReasonScript } from '../../supervisor/resultFiles';
import { profilers } from '../../tools/collect';
import { shapeOf, submitterIn } from '../../tools/collect/command';
import type { Profiler, ProfileSpec } from '../../tools/collect/profiler';
import { collectPrograms, summarisePrograms } from '../../tools/collect/scripts';
import { requestFor, whyUnfit } from './fit';
import { runJobScript } from './jobScript';
import { NewResult } from './newResult';
import { flawOf } from './problems';
import { findMark } from './spec';
import { directoryFor, findResult, lastLinesOfLog, listReports, listResults } from './store';
import { runToEnd, siteOf, type Work, type WorkOptions } from './work';

/** Builds, profiles and summarises in a job. Rejects with a problem unless there is a result. */
export async function collect(cluster: Cluster, spec: ProfileSpec, options: WorkOptions): Promise<Result> {
  const profiler = profilerFor(cluster, spec.tool, '');
  const { stop, detach, progress } = options;
  await cluster.connect(stop);
  const made = new NewResult(cluster, spec);
  const { path } = made;
  const common = {
    title: profiler.title,
    directory: directoryFor(profiler.id),
    prepare: (allocation: Allocation) => made.assignTo(allocation),
    onScheduled(job: string): void {
      made.isScheduled = true;
      progress.onScheduled?.(path, job);
    },
  };

  try {
    if (submitterIn(spec.command) === undefined) {
      const programs = collectPrograms(siteOf(cluster), profiler, spec, path, await findMark(cluster, spec, stop));
      await runToEnd(cluster, { ...common, ...needsOf(cluster, profiler, spec, stop), programs }, options);
    } else {
      await runJobScript(cluster, profiler, spec, path, common, options);
    }
  } catch (error) {
    if (made.isScheduled && error !== stop.reason && (detach.aborted || mayGoOnAfter(error))) throw error;
    await made.discard().catch(() => undefined);
    if (!isProblem(error, 'job-ended')) throw error;
    // A job that has ended under it may have left a partial result, which is worth more than the news.
    return await findResult(cluster, path, detach).catch(async () => {
      throw await made.explain(error, detach);
    });
  }

  const result = await findResult(cluster, path, detach);
  if (!isUnderWay(result)) return result;
  await cluster.run(saveReasonScript(path, result.reason ?? 'its processes were killed, or its disk is full'), detach);
  return findResult(cluster, path, detach);
}

/** Whether the error only means that the client has lost sight of the run. */
const mayGoOnAfter = (error: unknown): boolean =>
  !isProblem(error) || isConnectionProblem(error) || ['scheduler-unavailable', 'job-silent'].includes(error.code);

function needsOf(
  cluster: Cluster,
  profiler: Profiler,
  spec: ProfileSpec,
  signal: AbortSignal,
): Pick<Work, 'enlarge' | 'whyUnfit'> {
  const shape = shapeOf(spec.command);
  return {
    enlarge: (request) => requestFor(request, shape),
    async whyUnfit(held, request) {
      const last = predecessorOf({ path: '', madeAt: Infinity, record: spec }, await listResults(cluster, signal));
      return whyUnfit(held, { request, shape, usesGpu: profiler.isForGpus === true, lastSeconds: last?.wallSeconds });
    },
  };
}

/** Rejects, with the reason, if a result has nothing that a summary could be made of. */
export async function assertCollected(cluster: Cluster, result: Result, signal: AbortSignal): Promise<void> {
  if (!result.record || result.hasSummary) return;
  if (result.state !== 'failed' && (await listReports(cluster, result, signal)).length > 0) return;
  const found = await findResult(cluster, result.path, signal);
  const flaw = flawOf(
    { ...found, state: 'failed' },
    undefined,
    cluster.name,
    await lastLinesOfLog(cluster, found, signal),
  );
  if (flaw) throw flaw;
}

/** Gives a summary to a result that has none. That reads all of its samples, so it is done in a job. */
export async function summarise(cluster: Cluster, result: Result, options: WorkOptions): Promise<Result> {
  const profiler = profilerFor(cluster, result.tool, result.path);
  const programs = summarisePrograms(siteOf(cluster), profiler, result.path, result.summaryDirectory);
  await runToEnd(cluster, { title: profiler.title, programs }, options);
  return findResult(cluster, result.path, options.detach);
}

function profilerFor({ name }: Cluster, tool: string, path: string): Profiler {
  const profiler = profilers.find(({ id }) => id === tool);
  if (!profiler)
    throw new Problem('result-unreadable', { place: name, path, words: 'it is from a newer Remote Profiler' });
  return profiler;
}
