import { fullIdOf } from '../clusters/adopt';
import { describeJob } from '../clusters/describe';
import { listAllocations, releaseAllocations } from '../workflows/allocations';
import type { Context } from './options';

export async function allocations({ cluster, output, signal }: Context): Promise<void> {
  const live = await listAllocations(cluster, signal);
  for (const allocation of live) {
    const { job, state, node, reason, destination } = allocation;
    const fields = { job, state, node: node ?? null, reason, destination };
    output.line(fields, `${fullIdOf({ id: job, destination })}  ${describeJob(allocation)}`);
  }
  if (live.length === 0) output.hint(`No allocations on ${cluster.name}.`);
}

export async function release({ cluster, output, signal }: Context, named: string | undefined): Promise<void> {
  let hasReleased = false;
  for await (const { job, node, isStillRunning } of releaseAllocations(cluster, named, signal)) {
    const text = isStillRunning ? `Left job ${job} running.` : `Released job ${job}.`;
    output.line({ job, state: isStillRunning ? 'detached' : 'released', node: node ?? null }, text);
    hasReleased = true;
  }
  if (!hasReleased) output.hint(`No allocations on ${cluster.name}.`);
}
