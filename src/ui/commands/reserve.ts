import { fullIdOf } from '../../clusters/adopt';
import type { Cluster } from '../../clusters/cluster';
import { describeJob } from '../../clusters/describe';
import type { JobRequest } from '../../clusters/inventory';
import { release } from '../../clusters/release';
import { reserve as reserveOn } from '../../clusters/reserve';
import { caveatOf, otherJobs } from '../../clusters/status';
import { listAllocations } from '../../workflows/allocations';
import { fetchOffer, followToStart } from '../../workflows/reserving';
import { vtuneOn, vtuneViewerOn } from '../../workflows/tools';
import { withProgress } from '../cancellation';
import type { OnAccepted } from '../guiList';
import { inform } from '../inform';
import { showProblem } from '../problems';
import { choose } from '../quickInput';
import { fillIn } from '../reserve/form';
import { pickStart } from '../reserve/start';
import { pickCluster, type Services, type Target } from './target';

export async function reserve(services: Services, target: Target): Promise<void> {
  const { requests, documents, guis } = services;
  const cluster = await pickCluster(services, target, 'Cluster to reserve on');
  if (!cluster) return;
  if (!cluster.isConnected) await withProgress(cluster.name, 'connecting', (signal) => cluster.connect(signal));
  if (cluster.scheduler.id === 'none') {
    inform(`${cluster.name} has no scheduler, so there is nothing to reserve.`);
    return;
  }

  const start =
    target.queue === undefined
      ? await pickStart(cluster, requests.lastFor(cluster))
      : { ...requests.usualFor(cluster), queue: target.queue };
  if (!start) return;
  const offer = await withProgress(cluster.name, 'asking what there is', (signal) =>
    fetchOffer(cluster, signal, start),
  );
  const order = await fillIn(cluster, start, offer, documents);
  if (!order) return;

  const { request, opensVtune } = order;
  const remember = (): (() => void) => requests.remember(cluster, request);
  if (opensVtune) await (await guis.open(cluster, vtuneOn(cluster), { request }, remember))?.show();
  else await reserveOnly(cluster, request, { onAccepted: remember });
}

export async function reserveOnly(
  cluster: Cluster,
  request: JobRequest,
  { besides, onAccepted }: { besides?: readonly string[]; onAccepted?: OnAccepted },
): Promise<void> {
  const reservation = await withProgress(cluster.name, 'reserving a node', async (signal) => {
    await cluster.connect(signal);
    const made = await reserveOn(cluster, signal, request, besides);
    // A submission cannot be cut short, so a Cancel that came during it is carried out now.
    if (signal.aborted && made.isNew) await release(made.allocation);
    signal.throwIfAborted();
    return made;
  });
  const { allocation, isNew } = reservation;
  const takeBack = onAccepted?.();
  if (!isNew) {
    inform(`You have job ${allocation.job} for that request already.`);
    return;
  }
  const caveat = caveatOf(allocation.record);
  if (caveat) inform(caveat);
  followToStart(allocation).then(
    ({ wasStopped }) => wasStopped && takeBack?.(),
    (error: unknown) => {
      takeBack?.();
      showProblem(error, cluster.environment.log, cluster);
    },
  );
}

export async function useJob(services: Services, target: Target): Promise<void> {
  const cluster = await pickCluster(services, target, 'Cluster on which you have a job');
  const job = cluster && (target.job ?? (await pickOtherJob(cluster)));
  if (cluster && job) await (await services.guis.open(cluster, vtuneOn(cluster), { job }))?.show();
}

async function pickOtherJob(cluster: Cluster): Promise<string | undefined> {
  await withProgress(cluster.name, 'listing jobs', (signal) => listAllocations(cluster, signal));
  const { latest } = cluster.poller;
  const choices = (latest ? otherJobs(latest) : []).map((job) => ({
    label: fullIdOf(job),
    description: job.name,
    detail: describeJob(job),
  }));
  if (choices.length > 0)
    return (await choose(choices, { placeHolder: 'Job to profile in. Leaving it never cancels it.' }))?.label;
  inform(`You have no other job on ${cluster.name}.`);
  return undefined;
}

export async function viewResults(services: Services, target: Target): Promise<void> {
  const cluster = await pickCluster(services, target, 'Cluster on whose login node to view results');
  if (cluster) await (await services.guis.open(cluster, vtuneViewerOn(cluster), { onLoginNode: true }))?.show();
}
