import { randomBytes } from 'node:crypto';
import { isProblem, Problem } from '../../base/problem';
import type { Allocation } from '../../clusters/allocation';
import type { Cluster } from '../../clusters/cluster';
import { RESULT_FORMAT, type Result, type ResultRecord } from '../../results/result';
import { profilers } from '../../tools/collect';
import { shapeOf } from '../../tools/collect/command';
import type { Profiler, ProfileSpec } from '../../tools/collect/profiler';
import { collectScript, summariseScript } from '../../tools/collect/scripts';
import { refuseBareLauncher, unwrapSubmission } from './spec';
import { directoryFor, findResult, rootFor } from './store';
import { runToEnd, type WorkOptions } from './work';

/** Builds, profiles and summarises in a job. Rejects with a problem unless there is a result. */
export async function collect(cluster: Cluster, typed: ProfileSpec, options: WorkOptions): Promise<Result> {
  const profiler = profilerFor(cluster, typed.tool, '');
  refuseBareLauncher(cluster, typed);

  await cluster.connect(options.stop);
  const submission = await unwrapSubmission(cluster, typed, options.stop);
  const spec = { ...typed, command: submission?.command ?? typed.command };
  const path = `${rootFor(cluster, profiler.id)}/${newResultName(spec)}`;
  const scriptIn = ({ job, record: { name } }: Allocation): string => {
    const record: ResultRecord = {
      format: RESULT_FORMAT,
      tool: profiler.id,
      command: typed.command,
      cwd: spec.cwd,
      job,
      allocation: name,
    };
    return collectScript(profiler, spec, path, record);
  };

  const how = submission ? { ...options, placement: { request: submission.request }, ownJob: true } : options;
  const onScheduled = (job: string): void => options.progress.onScheduled?.(path, job);
  const work = { title: profiler.title, directory: directoryFor(profiler.id), scriptIn, onScheduled };
  const ending = await runToEnd(cluster, work, how).then(
    () => undefined,
    (error: unknown) => error,
  );
  if (ending !== undefined && !isProblem(ending, 'job-ended')) throw ending as Error;
  // A job that has ended under it may have left a partial result, which is worth more than the news.
  return findResult(cluster, path, options.detach).catch((error: unknown) => {
    throw ending ?? error;
  });
}

/** Gives a summary to a result that has none. That reads all of its samples, so it is done in a job. */
export async function summarise(cluster: Cluster, result: Result, options: WorkOptions): Promise<Result> {
  const profiler = profilerFor(cluster, result.tool, result.path);
  const scriptIn = (): string => summariseScript(profiler, result.path, result.summaryDirectory);
  await runToEnd(cluster, { title: profiler.title, scriptIn }, options);
  return findResult(cluster, result.path, options.detach);
}

function profilerFor({ name }: Cluster, tool: string, path: string): Profiler {
  const profiler = profilers.find(({ id }) => id === tool);
  if (!profiler)
    throw new Problem('result-unreadable', { place: name, path, words: 'it is from a newer Remote Profiler' });
  return profiler;
}

function newResultName({ tool, command }: ProfileSpec): string {
  const { program, script = program } = shapeOf(command);
  const subject = /[\w.+-]+$/.exec(script ?? '')?.[0] ?? 'run';
  const time = new Date()
    .toISOString()
    .replace(/[-:]|\..*/g, '')
    .replace('T', '-');
  return [time, subject, tool, randomBytes(2).toString('hex')].join('-');
}
