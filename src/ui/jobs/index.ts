import * as vscode from 'vscode';
import type { Cluster } from '../../app/clusters/cluster';
import { keepAllocation, readJobLog } from '../../app/jobs/allocations';
import { allocationsOf, listAllocations, type ListedAllocation } from '../../app/jobs/listing';
import { joinFacts } from '../../base/words';
import { inform, withProgress } from '../kit/notifications';
import { pickOne } from '../kit/quickInput';
import { pickCluster, type Target } from '../kit/target';
import type { Uses } from '../services';
import { announce } from './news';
import { NodeTerminal } from './nodeTerminal';

type Deps = Uses<'clusters' | 'commands' | 'documents' | 'guis' | 'panels' | 'stopper' | 'watches'>;

export function register(deps: Deps): vscode.Disposable {
  const newsListener = deps.watches.onNews(({ cluster, allocation, news }) => {
    const isOpening = deps.guis.sessions.some(({ state }) => state.allocationName === allocation.name);
    announce(cluster, allocation, news, isOpening);
  });
  return vscode.Disposable.from(
    newsListener,
    deps.commands.register({
      stop: (target) => stop(deps, target),
      showJobLog: (target) => showJobLog(deps, target),
      openTerminal: (target) => openTerminal(deps, target),
      keep: (target) => setKept(target, true),
      releaseWhenIdle: (target) => setKept(target, false),
    }),
  );
}

async function stop({ clusters, stopper, panels }: Deps, target: Target): Promise<void> {
  const gui = target.gui ?? (target.isActivePanel ? panels.activeGui : undefined);
  const { cluster, allocation, session = gui?.session } = target;
  if (cluster && allocation) await stopper.stopJob(cluster, allocation);
  else if (session) await stopper.stopSession(session);
  else {
    const items = (cluster ? [cluster] : clusters.all)
      .flatMap((each) => stopper.stoppablesOn(each))
      .map((stoppable) => ({
        label: stoppable.title,
        description: joinFacts([stoppable.cluster.name, stoppable.node]),
        stoppable,
      }));
    if (items.length === 0) inform('Nothing is running on the connected clusters.');
    await (await pickOne(items, 'Job to stop'))?.stoppable.stop();
  }
}

async function setKept({ cluster, allocation }: Target, isKept: boolean): Promise<void> {
  if (!cluster || !allocation) return;
  await withProgress(cluster.name, `telling job ${allocation.job}`, async (signal) =>
    keepAllocation(await cluster.connect(signal), allocation, isKept, signal),
  );
}

async function showJobLog({ documents }: Deps, { cluster, allocation, ended, gui }: Target): Promise<void> {
  if (!cluster) return;
  const known =
    allocation ?? ended ?? allocationsOf(cluster).find(({ name }) => name === gui?.session.state.allocationName);
  if (!known) return;
  const log = await withProgress(cluster.name, `reading the log of job ${known.job}`, async (signal) =>
    readJobLog(await cluster.connect(signal), known, signal),
  );
  const heading = ended ? `Job ${ended.job} has ended${ended.reason ? `: ${ended.reason}` : ''}.\n\n` : '';
  await documents.show(`Job ${known.job}.log`, heading + log);
}

async function openTerminal({ clusters }: Deps, target: Target): Promise<void> {
  const cluster = await pickCluster(clusters, target, 'Cluster on which to open a terminal');
  const allocation = cluster && (target.allocation ?? (await pickAllocation(cluster)));
  if (!allocation) return;

  const name = `${allocation.node ?? `Job ${allocation.job}`} (${cluster.name})`;
  const pty = new NodeTerminal(cluster, allocation);
  vscode.window.createTerminal({ name, pty, iconPath: new vscode.ThemeIcon('server') }).show();
}

async function pickAllocation(cluster: Cluster): Promise<ListedAllocation | undefined> {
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
