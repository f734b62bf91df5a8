import { randomBytes } from 'node:crypto';
import { setTimeout as delay } from 'node:timers/promises';
import { digestOf } from '../base/digest';
import { Problem } from '../base/problem';
import { commandLine } from '../base/shell';
import { lastLines } from '../base/text';
import { confirmScript, removeScript, submitScript } from '../supervisor/allocationFiles';
import { allocationsRoot, FORMAT } from '../supervisor/layout';
import { Allocation } from './allocation';
import type { Cluster } from './cluster';
import { liveAllocations } from './status';

export interface Reservation {
  readonly allocation: Allocation;
  /** Whether this call submitted the job. */
  readonly isNew: boolean;
}

const RIVAL_POLL_MS = 2000;
const LOOKUP_PAUSES_MS = [1000, 4000, 10_000, 15_000];

/** Finds a live allocation for the cluster's request, or submits exactly one. */
export async function reserve(cluster: Cluster, signal: AbortSignal): Promise<Reservation> {
  const key = digestOf([cluster.scheduler.id, cluster.config.request]);
  const hasKey = ({ directory }: { directory: string }): boolean => directory.startsWith(`${key}.`);

  for (;;) {
    const snapshot = await cluster.poller.snapshot(signal);
    const live = liveAllocations(snapshot).find((candidate) => hasKey(candidate) && candidate.state !== 'ending');
    if (live) return { allocation: new Allocation(cluster, live), isNew: false };

    const earlier = snapshot.entries.filter(hasKey);
    if (earlier.some(({ isSubmitting }) => isSubmitting)) {
      await delay(RIVAL_POLL_MS, undefined, { signal });
      continue;
    }

    signal.throwIfAborted();
    const number = Math.max(0, ...earlier.map(({ directory }) => Number(directory.split('.')[1]) || 0)) + 1;
    const allocation = await submit(cluster, `${key}.${number}`);
    if (allocation) return { allocation, isNew: true };
  }
}

/**
 * Undefined when another client claimed the directory first. It takes no signal on purpose: only a
 * submission that is seen through to its job's id can be cancelled.
 */
async function submit(cluster: Cluster, directory: string): Promise<Allocation | undefined> {
  const { scheduler, config, name: place } = cluster;
  const { request, idleSeconds } = config;
  const name = `rp-${randomBytes(5).toString('hex')}`;
  const path = `${allocationsRoot(config.stateDirectory)}/${directory}`;
  const command = scheduler.submitCommand(name, request);

  cluster.environment.log.info(`Submitting on ${place}: ${commandLine(command)}`);
  const record = { format: FORMAT, name, idleSeconds, scheduler: scheduler.id, request } as const;
  const result = await cluster.run(submitScript(path, record, command));
  const [claim, ...reply] = result.stdout.split('\n');
  const words = lastLines(result.stderr.replace(/^usage: [^]*/im, ''));
  if (claim === 'taken') return undefined;
  if (claim !== 'submitted') throw new Problem('state-unwritable', { place, words });

  const submission = scheduler.parseSubmission({ ...result, stdout: reply.join('\n') });
  let job = submission.outcome === 'accepted' ? submission.id : undefined;
  if (submission.outcome === 'uncertain') job = await lookUp(cluster, name, path);
  if (job !== undefined) return new Allocation(cluster, { directory, name, job, idleSeconds });

  await cluster.run(removeScript(path));
  if (submission.outcome === 'refused') throw new Problem('submit-refused', { place, words });
  throw new Problem(submission.outcome === 'uncertain' ? 'submit-unconfirmed' : 'scheduler-unavailable', {
    place,
    words,
  });
}

/** A scheduler can time out and still make the job, so it is looked for and never submitted again. */
async function lookUp(cluster: Cluster, name: string, path: string): Promise<string | undefined> {
  for (const pause of LOOKUP_PAUSES_MS) {
    await delay(pause);
    const snapshot = await cluster.poller.snapshot(cluster.connection.closed).catch(() => undefined);
    const job = snapshot?.jobs.find((candidate) => candidate.name === name);
    if (!job) continue;
    await cluster.run(confirmScript(path, job.id));
    return job.id;
  }
  return undefined;
}
