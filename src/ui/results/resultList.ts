import * as vscode from 'vscode';
import { onAbort } from '../../base/abort';
import { Emitter, type Disposable } from '../../base/emitter';
import { messageOf } from '../../base/problem';
import type { Cluster } from '../../clusters/cluster';
import { InventoryCache, type Listing } from '../../clusters/inventoryCache';
import { liveAllocations } from '../../clusters/status';
import { isUnderWay, nameOf, type Result } from '../../results/result';
import { listResults } from '../../workflows/results/store';
import type { Progress } from '../../workflows/results/work';
import type { ClusterList } from '../clusterList';
import { plain } from '../plainText';

/** Collections whose end the user has not seen: the name of each result, with its job. */
type Unseen = Readonly<Record<string, string>>;

const keyOf = ({ name }: Cluster): string => `unseenCollections.v1:${name}`;

/** Each cluster's results, and the news of collections that have ended while nobody was watching. */
export class ResultList implements vscode.Disposable {
  private readonly emitter = new Emitter();
  readonly onDidChange = this.emitter.on;
  private readonly cache = new InventoryCache((cluster) => listResults(cluster, cluster.connection.closed));
  private readonly watched = new Set<string>();
  private readonly checkedAt = new WeakMap<Cluster, number>();
  private readonly listener: Disposable;

  constructor(
    clusters: ClusterList,
    private readonly memento: vscode.Memento,
  ) {
    this.listener = clusters.onDidChange(() => {
      for (const cluster of clusters.all)
        this.tellOfUnseen(cluster).catch((error: unknown) => cluster.environment.log.debug(messageOf(error)));
    });
  }

  listing(cluster: Cluster): Promise<Listing<Result>> {
    const { isConnected, poller, config } = cluster;
    const busy = poller.latest
      ? liveAllocations(poller.latest).map(({ job, state, isBusy }) => `${job} ${state} ${String(isBusy)}`)
      : [];
    return this.cache.get(cluster, [isConnected, config.resultsDirectory, config.vtuneDataDirectory, ...busy].join());
  }

  changed(cluster: Cluster): void {
    this.cache.expire(cluster);
    this.emitter.fire();
  }

  /** Notes a collection once it is scheduled. Unless `forget` is called, the user is told of its end after `detach`. */
  watchCollection(
    cluster: Cluster,
    progress: Progress,
    detach: AbortSignal,
  ): { progress: Progress; forget: () => Promise<void> } {
    let name = '';
    const onScheduled = (path: string, job: string): void => {
      name = nameOf({ path });
      this.watched.add(name);
      onAbort(detach, () => this.watched.delete(name));
      void this.memento.update(keyOf(cluster), { ...this.unseen(cluster), [name]: job });
      this.changed(cluster);
    };
    const forget = async (): Promise<void> => {
      await this.forget(cluster, name);
      this.changed(cluster);
    };
    return { progress: { ...progress, onScheduled }, forget };
  }

  dispose(): void {
    this.listener.dispose();
  }

  private unseen(cluster: Cluster): Unseen {
    return this.memento.get<Unseen>(keyOf(cluster), {});
  }

  private forget(cluster: Cluster, name: string): Thenable<void> {
    const { [name]: _job, ...others } = this.unseen(cluster);
    return this.memento.update(keyOf(cluster), others);
  }

  private async tellOfUnseen(cluster: Cluster): Promise<void> {
    const { latest } = cluster.poller;
    const unseen = Object.entries(this.unseen(cluster)).filter(([name]) => !this.watched.has(name));
    if (!latest || !cluster.isConnected || unseen.length === 0 || this.checkedAt.get(cluster) === latest.askedAt)
      return;
    this.checkedAt.set(cluster, latest.askedAt);

    const results = await listResults(cluster, cluster.connection.closed);
    for (const [name, job] of unseen) {
      const result = results.find((candidate) => nameOf(candidate) === name);
      const goesOn = result ? isUnderWay(result) : liveAllocations(latest).some((live) => live.job === job);
      if (goesOn || !(name in this.unseen(cluster))) continue;
      await this.forget(cluster, name);
      this.changed(cluster);
      const outcome =
        result && result.state !== 'failed' ? `has left a ${result.state} result` : 'has ended with no result';
      void vscode.window
        .showInformationMessage(
          plain(`The collection in job ${job} on ${cluster.name} ${outcome}.`),
          ...(result ? ['Open Result'] : []),
        )
        .then((choice) => choice && vscode.commands.executeCommand('remoteProfiler.openResult', { cluster, result }));
    }
  }
}
