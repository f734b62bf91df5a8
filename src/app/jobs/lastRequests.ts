import type { JobRequest } from '../../base/batch';
import { Emitter, type Disposable } from '../../base/emitter';
import { digestOf } from '../../base/text';
import { requestSchema, toRequest, toSettings } from '../../clusters/config/request';
import type { Cluster } from '../clusters/cluster';
import type { LastRequest, SavedState } from '../state';

export const settingsDigest = ({ config }: Cluster): string => digestOf(toSettings(config.request));

/** What each cluster was last asked for in Reserve…, which one click repeats. */
export class LastRequests implements Disposable {
  private readonly changed = new Emitter();
  readonly onDidChange = this.changed.on;
  /** For each cluster, what it held when the window opened, and then each request that has not been taken back. */
  private readonly histories = new Map<string, (LastRequest | undefined)[]>();
  private isDisposed = false;

  constructor(private readonly state: SavedState) {}

  lastFor(cluster: Cluster): JobRequest | undefined {
    const remembered = this.state.lastRequest(cluster.name).get();
    if (remembered?.instead !== settingsDigest(cluster)) return undefined;
    const { data } = requestSchema.safeParse(remembered.request);
    return data && toRequest(data);
  }

  usualFor(cluster: Cluster): JobRequest {
    return this.lastFor(cluster) ?? cluster.config.request;
  }

  /** For a request that the scheduler has accepted. Returns a way to take it back, should its job never serve. */
  remember(cluster: Cluster, request: JobRequest): () => void {
    const key = cluster.name;
    const saved = this.state.lastRequest(key);
    const history = this.histories.get(key) ?? [saved.get()];
    const remembered = { request: toSettings(request), instead: settingsDigest(cluster) };
    const save = (next: typeof history): void => {
      this.histories.set(key, next);
      void saved.set(next.at(-1));
      this.changed.fire();
    };
    save([...history, remembered]);
    return () => {
      // Closing the window ends a wait, but the job keeps its place, and the next click should find it.
      if (!this.isDisposed) save(this.histories.get(key)?.filter((each) => each !== remembered) ?? []);
    };
  }

  dispose(): void {
    this.isDisposed = true;
  }
}
