import { formatTimeLeft } from '../base/duration';
import { listAllocations, releaseAllocations } from '../workflows/allocations';
import type { Context } from './options';

export async function allocations({ cluster, output, signal }: Context): Promise<void> {
  const live = await listAllocations(cluster, signal);
  for (const { job, state, node, endsAt, reason } of live) {
    const columns = [job, state, node, endsAt === undefined ? reason : formatTimeLeft(endsAt)];
    output.line({ job, state, node: node ?? null }, columns.filter(Boolean).join('  '));
  }
  if (live.length === 0) output.hint(`No allocations on ${cluster.name}.`);
}

export async function release({ cluster, output, signal }: Context, named: string | undefined): Promise<void> {
  let hasReleased = false;
  for await (const { job, node } of releaseAllocations(cluster, named, signal)) {
    output.line({ job, state: 'released', node: node ?? null }, `Released job ${job}.`);
    hasReleased = true;
  }
  if (!hasReleased) output.hint(`No allocations on ${cluster.name}.`);
}
