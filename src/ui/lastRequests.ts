import type * as vscode from 'vscode';
import { digestOf } from '../base/digest';
import type { Cluster } from '../clusters/cluster';
import type { JobRequest } from '../clusters/inventory';
import { requestSchema, toRequest, toSettings, type RequestSettings } from '../clusters/request';

interface Remembered {
  readonly request: RequestSettings;
  /** Stands for the request in the settings at that time. Editing that is a newer wish. */
  readonly instead: string;
}

const keyOf = ({ name }: Cluster): string => `lastRequest.v1:${name}`;
const settingsDigest = ({ config }: Cluster): string => digestOf(toSettings(config.request));

/** What each cluster was last asked for in Reserve…, which one click repeats. */
export class LastRequests {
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

  remember(cluster: Cluster, request: JobRequest): Thenable<void> {
    return this.memento.update(keyOf(cluster), { request: toSettings(request), instead: settingsDigest(cluster) });
  }
}
