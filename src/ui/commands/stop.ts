import * as vscode from 'vscode';
import { Allocation } from '../../clusters/allocation';
import type { Cluster } from '../../clusters/cluster';
import { otherUseOf } from '../../clusters/lease';
import { release } from '../../clusters/release';
import { liveAllocations, type LiveAllocation } from '../../clusters/status';
import { listAllocations, postponeStop } from '../../workflows/allocations';
import { withProgress } from '../cancellation';
import { inform } from '../inform';
import { confirm } from '../prompter';
import { pickOne, type Services, type Target } from './target';

interface Stoppable extends vscode.QuickPickItem {
  stop(): Promise<void> | void;
}

export async function stop(services: Services, target: Target): Promise<void> {
  // The button of a panel passes its URI, and means that panel's job.
  const gui = target.gui ?? (target instanceof vscode.Uri ? services.guis.active : undefined);
  const job = target.allocation?.job ?? gui?.session.state.job;
  const cluster = target.cluster ?? gui?.cluster;
  if (cluster && job !== undefined) return stopJob(services, cluster, job);
  if (gui) {
    gui.session.cancel();
    return;
  }

  const candidates = (cluster ? [cluster] : services.clusters.all).flatMap((each) => stoppablesOn(services, each));
  if (candidates.length === 0) inform('Nothing is running on the connected clusters.');
  await (await pickOne(candidates, 'Job to stop'))?.stop();
}

function stoppablesOn(services: Services, cluster: Cluster): Stoppable[] {
  const { latest } = cluster.poller;
  const sessions = services.guis.live.filter((gui) => gui.cluster === cluster).map(({ session }) => session);
  const known = [...(latest ? liveAllocations(latest) : []), ...sessions.map(({ state }) => state)];
  const jobs = new Map(known.flatMap(({ job, node }) => (job === undefined ? [] : [[job, node] as const])));
  return [
    ...[...jobs].map(([job, node]) => ({
      label: `Job ${job}`,
      description: [cluster.name, node].filter(Boolean).join(' · '),
      stop: () => stopJob(services, cluster, job),
    })),
    ...sessions
      .filter(({ state }) => state.job === undefined)
      .map((session) => ({ label: session.tool.title, description: cluster.name, stop: () => session.cancel() })),
  ];
}

async function stopJob({ guis }: Services, cluster: Cluster, job: string): Promise<void> {
  const sessions = guis.live
    .filter((gui) => gui.cluster === cluster && gui.session.state.job === job)
    .map(({ session }) => session);

  const isTheJob = (live: LiveAllocation): boolean => live.job === job;
  // What is known already is enough, so that Stop also works while the scheduler is down.
  const known = cluster.poller.latest && liveAllocations(cluster.poller.latest).find(isTheJob);
  const name = known?.record.name ?? sessions[0]?.state.allocationName;
  const detachAll = (): void => sessions.forEach((session) => session.detach());

  await withProgress(cluster.name, `stopping job ${job}`, async (signal) => {
    try {
      await cluster.connect(signal);
      const live = known ?? (await listAllocations(cluster, signal)).find(isTheJob);
      const allocation = live && new Allocation(cluster, live);
      const tools = sessions.map(({ tool }) => tool.title);
      if (allocation && !(await isAgreed(allocation, tools))) return;

      signal.throwIfAborted();
      detachAll();
      if (allocation) await release(allocation);
    } catch (error) {
      if (signal.aborted || name === undefined) throw error;
      detachAll();
      throw await postponeStop(cluster, job, name, error);
    }
  });
}

/** Asks only when more would end than the one GUI that the user has in mind. */
async function isAgreed(allocation: Allocation, openTools: readonly string[]): Promise<boolean> {
  const { isBusy, isShared } = await otherUseOf(allocation);
  const losses = [
    isBusy && 'A collection is running in it, and would be cut short.',
    isShared && 'Another window or terminal is using it.',
    openTools.length > 1 && `${openTools.join(' and ')} run in it.`,
  ].filter(Boolean);
  return losses.length === 0 || confirm(`Stop job ${allocation.job}?`, losses.join('\n'), 'Stop');
}
