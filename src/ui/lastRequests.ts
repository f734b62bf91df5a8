import type * as vscode from 'vscode';
import { digestOf } from '../base/digest';
import { Emitter } from '../base/emitter';
import type { Cluster } from '../clusters/cluster';
import type { JobRequest } from '../clusters/inventory';
import { requestSchema, toRequest, toSettings, type RequestSettings } from '../clusters/request';

interface Remembered {
  readonly request: RequestSettings;
  /** Stands for the request in the settings at that time. Editing that is a newer wish. */
  readonly instead: string;
}

const keyOf = ({ name }: Cluster): string => `lastRequest.v1:${name}`;
export const settingsDigest = ({ config }: Cluster): string => digestOf(toSettings(config.request));

/** What each cluster was last asked for in Reserve…, which one click repeats. */
export class LastRequests implements vscode.Disposable {
  private readonly changed = new Emitter();
  readonly onDidChange = this.changed.on;
  /** For each key, what it held when the window opened, and then each request that has not been taken back. */
  private readonly histories = new Map<string, (Remembered | undefined)[]>();
  private isDisposed = false;

  constructor(private readonly memento: vscode.Memento) {}

  lastFor(cluster: Cluster): JobRequest | undefined {
    const remembered = this.memento.get<Remembered>(keyOf(cluster));
    if (remembered?.instead !== settingsDigest(cluster)) return undefined;
    const { data } = requestSchema.safeParse(remembered.request);
    return data && toRequest(data);
  }

  usualFor(cluster: Cluster): JobRequest {
    return this.lastFor(cluster) ?? cluster.config.request;
  }

  /** For a request that the scheduler has accepted. Returns a way to take it back, should its job never serve. */
  remember(cluster: Cluster, request: JobRequest): () => void {
    const key = keyOf(cluster);
    const history = this.histories.get(key) ?? [this.memento.get<Remembered>(key)];
    const remembered = { request: toSettings(request), instead: settingsDigest(cluster) };
    const save = (next: typeof history): void => {
      this.histories.set(key, next);
      void this.memento.update(key, next.at(-1));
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
