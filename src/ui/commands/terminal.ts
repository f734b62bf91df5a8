import * as vscode from 'vscode';
import type { Cluster } from '../../clusters/cluster';
import type { LiveAllocation } from '../../clusters/status';
import { listAllocations } from '../../workflows/allocations';
import { withProgress } from '../cancellation';
import { inform } from '../inform';
import { NodeTerminal } from '../nodeTerminal';
import { pickCluster, pickOne, type Services, type Target } from './target';

export async function openTerminal(services: Services, target: Target): Promise<void> {
  const cluster = await pickCluster(services, target, 'Cluster on which to open a terminal');
  const allocation = cluster && (target.allocation ?? (await pickAllocation(cluster)));
  if (!allocation) return;

  const name = `${allocation.node ?? `Job ${allocation.job}`} (${cluster.name})`;
  const pty = new NodeTerminal(cluster, allocation);
  vscode.window.createTerminal({ name, pty, iconPath: new vscode.ThemeIcon('server') }).show();
}

async function pickAllocation(cluster: Cluster): Promise<LiveAllocation | undefined> {
  const allocations = await withProgress(cluster.name, 'listing jobs', (signal) => listAllocations(cluster, signal));
  const items = allocations
    .filter(({ state }) => state !== 'ending')
    .map((allocation) => ({
      label: `Job ${allocation.job}`,
      description: allocation.node ?? allocation.state,
      allocation,
    }));
  if (items.length === 0) {
    inform(`You hold no node on ${cluster.name}. Profile on it first.`);
  }
  return (await pickOne(items, 'Job in which to open a terminal'))?.allocation;
}
