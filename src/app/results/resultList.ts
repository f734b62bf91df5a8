import { onAbort } from '../../base/abort';
import { Emitter, type Disposable } from '../../base/emitter';
import { messageOf } from '../../base/problem';
import { liveAllocations } from '../../clusters/jobs/snapshot';
import { isUnderWay, type Result } from '../../profile/result';
import type { Cluster } from '../clusters/cluster';
import type { ClusterList } from '../clusters/clusterList';
import type { FrontEnd } from '../frontEnd';
import type { GuiList } from '../gui/guiList';
import { allocationsOf } from '../jobs/listing';
import { ListingCache, type Listing } from '../listingCache';
import { NO_PROGRESS, type Progress } from '../profiling/follow';
import type { SavedState } from '../state';
import { nameOf } from './describe';
import { deleteResult, listResults, nameResult, pinResult, RESULT_DIRECTORIES } from './store';
import { assertCollected, summarise } from './summarise';

/** Collections whose end the user has not seen: the name of each result, with its job. */
type Unseen = Readonly<Record<string, string>>;

/** Each cluster's results, and the news of collections that have ended while nobody was watching. */
export class ResultList implements Disposable {
  private readonly emitter = new Emitter();
  readonly onDidChange = this.emitter.on;
  private readonly unseenEnd = new Emitter<{ cluster: Cluster; job: string; result: Result | undefined }>();
  /** Fires once for a collection that has ended while nobody was watching. */
  readonly onUnseenEnd = this.unseenEnd.on;
  private readonly listed = new Emitter<{ cluster: Cluster; results: readonly Result[] }>();
  readonly onDidList = this.listed.on;
  private readonly altered = new Emitter<{ cluster: Cluster; path: string; result: Result | undefined }>();
  /** Fires for a result that the user has named or pinned, and with none for one that they have deleted. */
  readonly onDidAlter = this.altered.on;
  private readonly cache = new ListingCache(async (cluster) => {
    const results = await listResults(cluster.loginNode, cluster.loginNode.connection.closed);
    this.listed.fire({ cluster, results });
    return results;
  });
  private readonly watched = new Set<string>();
  private readonly checkedAt = new WeakMap<Cluster, number>();
  private readonly listener: Disposable;

  constructor(
    clusters: ClusterList,
    private readonly state: SavedState,
    private readonly guis: Pick<GuiList, 'usualPlacement'>,
    private readonly frontEnd: FrontEnd,
  ) {
    this.listener = clusters.onDidChange(() => {
      for (const cluster of clusters.all)
        this.tellOfUnseen(cluster).catch((error: unknown) => cluster.log.debug(messageOf(error)));
    });
  }

  listing(cluster: Cluster): Promise<Listing<Result>> {
    const busy = allocationsOf(cluster).map(({ job, state, isBusy }) => `${job} ${state} ${String(isBusy)}`);
    const directories = RESULT_DIRECTORIES.map((setting) => cluster.config[setting]);
    return this.cache.get(cluster, [cluster.isConnected, ...directories, ...busy].join());
  }

  changed(cluster: Cluster): void {
    this.cache.expire(cluster);
    this.emitter.fire();
  }

  /** An empty name takes the one that it has away. */
  async rename(cluster: Cluster, result: Result, typed: string, signal: AbortSignal): Promise<void> {
    const name = typed.replace(/[\s\p{Cc}]+/gu, ' ').trim();
    await nameResult(cluster.loginNode, result, name, signal);
    this.altered.fire({ cluster, path: result.path, result: { ...result, name: name === '' ? undefined : name } });
    this.changed(cluster);
  }

  async pin(cluster: Cluster, result: Result, isPinned: boolean, signal: AbortSignal): Promise<void> {
    await pinResult(cluster.loginNode, result, isPinned, signal);
    this.altered.fire({ cluster, path: result.path, result: { ...result, isPinned } });
    this.changed(cluster);
  }

  async delete(cluster: Cluster, result: Result, signal: AbortSignal): Promise<void> {
    await deleteResult(cluster.loginNode, result, signal);
    this.altered.fire({ cluster, path: result.path, result: undefined });
    this.changed(cluster);
  }

  /** Gives it a summary if it has none. Undefined if the user would rather not spend a node on that. */
  async withSummary(cluster: Cluster, result: Result): Promise<Result | undefined> {
    const { frontEnd } = this;
    if (result.hasSummary) return result;
    if (isUnderWay(result)) {
      frontEnd.inform('That result is still being collected.');
      return undefined;
    }
    const { loginNode } = cluster;
    const { closed } = loginNode.connection;
    // The last snapshot may still have an idle job as collecting. If the scheduler is silent, it has to do.
    const polling = loginNode.poller.snapshot(closed).catch(() => undefined);
    await assertCollected(loginNode, result, closed);
    await polling;
    const placement = this.guis.usualPlacement(cluster, true);
    const reason = 'It has no summary yet, and making one is too heavy for a login node.';
    if (!('allocation' in placement) && !(await frontEnd.confirm('Reserve a node to summarise it?', reason, 'Reserve')))
      return undefined;
    return frontEnd.withProgress(cluster.name, `summarising ${nameOf(result)}`, (signal) => {
      const options = { placement, keepsJob: false, progress: NO_PROGRESS, stop: signal, detach: signal };
      return summarise(loginNode, result, options).finally(() => this.changed(cluster));
    });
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
      void this.state.unseenCollections(cluster.name).set({ ...this.unseen(cluster), [name]: job });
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
    return this.state.unseenCollections(cluster.name).get() ?? {};
  }

  private forget(cluster: Cluster, name: string): Promise<void> {
    const { [name]: _job, ...others } = this.unseen(cluster);
    return this.state.unseenCollections(cluster.name).set(others);
  }

  private async tellOfUnseen(cluster: Cluster): Promise<void> {
    const { snapshot: latest } = cluster;
    const unseen = Object.entries(this.unseen(cluster)).filter(([name]) => !this.watched.has(name));
    if (!latest || !cluster.isConnected || unseen.length === 0 || this.checkedAt.get(cluster) === latest.askedAt)
      return;
    this.checkedAt.set(cluster, latest.askedAt);

    const results = await listResults(cluster.loginNode, cluster.loginNode.connection.closed);
    for (const [name, job] of unseen) {
      const result = results.find((candidate) => nameOf(candidate) === name);
      const goesOn = result ? isUnderWay(result) : liveAllocations(latest).some((live) => live.job === job);
      if (goesOn || !(name in this.unseen(cluster))) continue;
      await this.forget(cluster, name);
      this.changed(cluster);
      this.unseenEnd.fire({ cluster, job, result });
    }
  }
}
