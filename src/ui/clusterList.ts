import * as vscode from 'vscode';
import { Emitter } from '../base/emitter';
import type { Environment } from '../base/environment';
import { Cluster } from '../clusters/cluster';
import { toConfig } from '../clusters/config';
import type { LastKnown } from '../clusters/watch';
import { showProblem } from './problems';
import { CLUSTERS_SETTING, readClusters, removeClusterSetting, type ClusterMistake } from './settings';
import { reach } from './walkthrough';

/** The aliases of the presets that the user has used, which are listed with no setting written. */
const USED_PRESETS = 'usedPresets.v1';

const lastKnownKey = ({ name }: Cluster): string => `liveAllocations.v1:${name}`;

/** This window's clusters, kept in step with the settings. */
export class ClusterList implements vscode.Disposable {
  private readonly changed = new Emitter();
  /** Fires when the list, or anything about a cluster in it, changes. */
  readonly onDidChange = this.changed.on;
  all: readonly Cluster[] = [];
  mistakes: readonly ClusterMistake[] = [];
  private presets: readonly string[] = [];

  private readonly settingsListener = vscode.workspace.onDidChangeConfiguration((event) => {
    if (event.affectsConfiguration(CLUSTERS_SETTING)) this.reload();
  });

  constructor(
    private readonly environment: Environment,
    private readonly memento: vscode.Memento,
  ) {
    this.reload();
  }

  /** The user's own entry for `alias` if they have one, and otherwise the preset. */
  async usePreset(alias: string): Promise<Cluster | undefined> {
    const find = (): Cluster | undefined => this.all.find(({ config }) => config.host === alias);
    const mistake = find() ? undefined : this.mistakes.find(({ host }) => host === alias);
    if (mistake) throw mistake.problem;
    if (!find()) {
      await this.memento.update(USED_PRESETS, [...this.usedPresets, alias]);
      this.reload();
    }
    return find();
  }

  /** Whether `host` is listed as a preset, with no entry in the settings. */
  isPreset(host: string): boolean {
    return this.presets.includes(host);
  }

  /** The allocations that were live when any window last knew. */
  lastKnown(cluster: Cluster): LastKnown {
    return this.memento.get(lastKnownKey(cluster), {});
  }

  saveLastKnown(cluster: Cluster, lastKnown: LastKnown): void {
    void this.memento.update(lastKnownKey(cluster), lastKnown);
  }

  async remove({ name, config }: Cluster): Promise<void> {
    const others = this.usedPresets.filter((alias) => alias !== config.host);
    await this.memento.update(USED_PRESETS, others);
    await removeClusterSetting(name);
    this.reload();
  }

  dispose(): void {
    this.settingsListener.dispose();
    for (const cluster of this.all) cluster.disconnect();
  }

  private get usedPresets(): string[] {
    return this.memento.get(USED_PRESETS, []);
  }

  private reload(): void {
    const { configs, mistakes } = readClusters();
    this.mistakes = mistakes;
    for (const { problem } of mistakes) showProblem(problem, this.environment.log);
    this.presets = this.usedPresets.filter((alias) => ![...configs, ...mistakes].some(({ host }) => host === alias));

    const unclaimed = new Set(this.all);
    const listed = [...this.presets.map((host) => toConfig({ host })), ...configs].map((config) => {
      // An edit keeps the login, which may have cost a one-time code.
      const sameHost = [...unclaimed].filter((cluster) => cluster.config.host === config.host);
      const cluster = sameHost.find(({ name }) => name === config.name) ?? sameHost[0] ?? this.create(config);
      unclaimed.delete(cluster);
      cluster.config = config;
      return cluster;
    });

    // A typing mistake in the settings must not cut a tunnel that is in use.
    const kept = mistakes.length > 0 ? [...unclaimed].filter(({ isConnected }) => isConnected) : [];
    this.all = [...listed, ...kept];
    for (const cluster of unclaimed) if (!kept.includes(cluster)) cluster.disconnect();
    if (this.all.length > 0) reach('cluster');
    this.changed.fire();
  }

  private create(config: Cluster['config']): Cluster {
    const cluster = new Cluster(config, this.environment);
    cluster.onDidChange(() => this.changed.fire());
    return cluster;
  }
}
