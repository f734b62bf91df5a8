import * as vscode from 'vscode';
import { Allocation } from '../../clusters/allocation';
import type { Cluster } from '../../clusters/cluster';
import { release } from '../../clusters/release';
import { liveAllocations, type LiveAllocation } from '../../clusters/status';
import { listAllocations, lossesOnStop, postponeStop } from '../../workflows/allocations';
import type { GuiSession } from '../../workflows/guiSession';
import { withProgress } from '../cancellation';
import { inform } from '../inform';
import { confirm } from '../prompter';
import { pickOne, type Services, type Target } from './target';

interface Stoppable extends vscode.QuickPickItem {
  stop(): unknown;
}

export async function stop(services: Services, target: Target): Promise<void> {
  // The button of a panel passes its URI, and means that panel's job.
  const gui = target.gui ?? (target instanceof vscode.Uri ? services.guis.active : undefined);
  const { cluster, allocation, session = gui?.session } = target;
  if (cluster && allocation) await stopJob(services, cluster, allocation.job, allocation.record.name);
  else if (session) await stopSession(services, session);
  else {
    const candidates = (cluster ? [cluster] : services.clusters.all).flatMap((each) => stoppablesOn(services, each));
    if (candidates.length === 0) inform('Nothing is running on the connected clusters.');
    await (await pickOne(candidates, 'Job to stop'))?.stop();
  }
}

/** Resolves with whether the user has agreed to each. */
export async function stopAll(services: Services, cluster: Cluster): Promise<boolean> {
  const allocations = await withProgress(cluster.name, 'listing jobs', (signal) => listAllocations(cluster, signal));
  for (const { job, record } of allocations) if (!(await stopJob(services, cluster, job, record.name))) return false;
  return true;
}

async function stopSession(services: Services, session: GuiSession): Promise<void> {
  const { job, allocationName } = session.state;
  if (job === undefined || allocationName === undefined) session.cancel();
  else await stopJob(services, session.cluster, job, allocationName);
}

function stoppablesOn(services: Services, cluster: Cluster): Stoppable[] {
  const { latest } = cluster.poller;
  const stoppable = (label: string, node: string | undefined, action: () => unknown): Stoppable => ({
    label,
    description: [cluster.name, node].filter(Boolean).join(' · '),
    stop: action,
  });
  const byAllocation = new Map<unknown, Stoppable>();
  for (const { job, node, record } of latest ? liveAllocations(latest) : [])
    byAllocation.set(
      record.name,
      stoppable(`Job ${job}`, node, () => stopJob(services, cluster, job, record.name)),
    );
  for (const session of services.guis.sessions.filter((each) => each.cluster === cluster)) {
    const { job, node, allocationName } = session.state;
    const label = job === undefined ? session.tool.title : `Job ${job}`;
    byAllocation.set(
      allocationName ?? session,
      stoppable(label, node, () => stopSession(services, session)),
    );
  }
  return [...byAllocation.values()];
}

/** `name` is the allocation's. Resolves with false if the user would rather keep it. */
function stopJob({ guis }: Services, cluster: Cluster, job: string, name: string): Promise<boolean> {
  const sessions = guis.sessions.filter(({ state }) => state.allocationName === name);
  const isTheJob = ({ record }: LiveAllocation): boolean => record.name === name;
  // What is known already is enough, so that Stop also works while the scheduler is down.
  const known = cluster.poller.latest && liveAllocations(cluster.poller.latest).find(isTheJob);
  const detachAll = (): void => sessions.forEach((session) => session.detach());

  return withProgress(cluster.name, `stopping job ${job}`, async (signal) => {
    try {
      await cluster.connect(signal);
      const live = known ?? (await listAllocations(cluster, signal)).find(isTheJob);
      const allocation = live && new Allocation(cluster, live);
      const tools = sessions.map(({ tool }) => tool);
      const losses = allocation ? await lossesOnStop(allocation, tools, signal) : [];
      if (losses.length > 0 && !(await confirm(`Stop job ${job}?`, losses.join('\n'), 'Stop'))) return false;

      signal.throwIfAborted();
      detachAll();
      if (allocation) await release(allocation);
      return true;
    } catch (error) {
      if (signal.aborted) throw error;
      detachAll();
      throw await postponeStop(cluster, job, name, error);
    }
  });
}
