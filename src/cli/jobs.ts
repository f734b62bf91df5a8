import { describeNode } from '../app/inventory/describe';
import { fetchNodes } from '../app/inventory/inventory';
import { releaseAllocations } from '../app/jobs/allocations';
import { describeJob } from '../app/jobs/describe';
import { listAllocations } from '../app/jobs/listing';
import type { Context } from './context';

export async function allocations({ cluster, output, signal }: Context): Promise<void> {
  const live = await listAllocations(cluster, signal);
  for (const allocation of live) {
    const { job, state, node, reason, destination, fullId } = allocation;
    const fields = { job, state, node: node ?? null, reason, destination };
    output.line(fields, `${fullId}  ${describeJob(allocation)}`);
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

export async function nodes({ cluster, output, signal }: Context): Promise<void> {
  for (const node of await fetchNodes(await cluster.connect(signal), signal)) {
    output.line({ ...node }, [node.name, describeNode(node), node.note].filter(Boolean).join('  '));
  }
}
