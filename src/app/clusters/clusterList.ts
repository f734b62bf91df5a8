import type { JobRequest } from '../../base/batch';
import { Emitter, type Disposable } from '../../base/emitter';
import type { Environment } from '../../base/environment';
import type { ClusterConfig } from '../../clusters/config/config';
import { toSettings } from '../../clusters/config/request';
import type { FrontEnd } from '../frontEnd';
import { RESULT_DIRECTORIES } from '../results/store';
import type { SettingsSource } from '../settings';
import type { SavedState } from '../state';
import { Cluster } from './cluster';
import { clusterEntries, namesOf, readClusters, type ClusterMistake } from './entries';
import { parseClusterConfig, type ClusterFields } from './options';

/** The user's clusters, kept in step with the settings. */
export class ClusterList implements Disposable {
  private readonly changed = new Emitter();
  /** Fires when the list, or anything about a cluster in it, changes. */
  readonly onDidChange = this.changed.on;
  all: readonly Cluster[] = [];
  mistakes: readonly ClusterMistake[] = [];
  private presets: readonly string[] = [];
  private readonly settingsListener: Disposable;

  constructor(
    private readonly environment: Environment,
    private readonly settings: SettingsSource,
    private readonly state: SavedState,
    private readonly frontEnd: Pick<FrontEnd, 'showProblem'>,
  ) {
    this.settingsListener = settings.onDidChange('clusters', () => this.reload());
    this.reload();
  }

  /** What the settings would hold if each known site that is in use had an entry. */
  get entries(): unknown[] {
    return [...this.presets.map((host) => ({ host })), ...clusterEntries(this.settings)];
  }

  withHost(host: string): Cluster | undefined {
    return this.all.find(({ config }) => config.host === host);
  }

  named(name: string): Cluster | undefined {
    return this.all.find((cluster) => cluster.name === name);
  }

  /** The user's own entry for a known site if they have one, and otherwise its preset. */
  async usePreset(alias: string): Promise<Cluster | undefined> {
    if (!this.hasEntry(alias)) {
      await this.state.usedPresets.set([...this.usedPresets, alias]);
      this.reload();
    }
    return this.withHost(alias);
  }

  async add(host: string): Promise<Cluster | undefined> {
    if (!this.hasEntry(host)) await this.append(host);
    return this.withHost(host);
  }

  /** A preset that is in use has no entry yet, and so nothing to edit. */
  async makeEditable({ config: { host } }: Cluster): Promise<void> {
    if (this.presets.includes(host)) await this.append(host);
  }

  /** Changes some fields of a cluster's entry. One that is listed with no entry of its own gets one. */
  async change({ name, config }: Cluster, fieldsFor: (entry: ClusterFields) => ClusterFields): Promise<void> {
    const entries = clusterEntries(this.settings);
    const index = this.indexOf(name);
    const entry = (entries[index] ?? { host: config.host }) as ClusterFields;
    const changed = { ...entry, ...fieldsFor(entry) };
    await this.settings.set('clusters', index < 0 ? [...entries, changed] : entries.with(index, changed));
  }

  savePreset(cluster: Cluster, name: string, request: JobRequest): Promise<void> {
    return this.change(cluster, ({ presets }) => ({ presets: { ...presets, [name]: toSettings(request) } }));
  }

  /** New results of every tool go there. */
  keepResultsIn(cluster: Cluster, directory: string): Promise<void> {
    return this.change(cluster, () => Object.fromEntries(RESULT_DIRECTORIES.map((setting) => [setting, directory])));
  }

  async remove({ name, config }: Cluster): Promise<void> {
    await this.state.usedPresets.set(this.usedPresets.filter((alias) => alias !== config.host));
    const index = this.indexOf(name);
    if (index >= 0) await this.settings.set('clusters', clusterEntries(this.settings).toSpliced(index, 1));
    this.reload();
  }

  dispose(): void {
    this.settingsListener.dispose();
    for (const cluster of this.all) cluster.disconnect();
  }

  private get usedPresets(): string[] {
    return this.state.usedPresets.get() ?? [];
  }

  /** Throws if the host's entry has a mistake, so that the user corrects it and does not get a second entry. */
  private hasEntry(host: string): boolean {
    if (this.withHost(host)) return true;
    const mistake = this.mistakes.find((each) => each.host === host);
    if (mistake) throw mistake.problem;
    return false;
  }

  private append(host: string): PromiseLike<void> {
    return this.settings.set('clusters', [...clusterEntries(this.settings), { host }]);
  }

  private indexOf(name: string): number {
    return clusterEntries(this.settings).findIndex((entry) => namesOf(entry)?.name === name);
  }

  private reload(): void {
    const { configs, mistakes } = readClusters(this.settings);
    this.mistakes = mistakes;
    for (const { problem } of mistakes) this.frontEnd.showProblem(problem);
    this.presets = this.usedPresets.filter((alias) => ![...configs, ...mistakes].some(({ host }) => host === alias));

    const presetConfigs = this.presets.map((host) => parseClusterConfig({ host })).filter((config) => 'name' in config);
    const unclaimed = new Set(this.all);
    const listed = [...presetConfigs, ...configs].map((config) => {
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
    this.changed.fire();
  }

  private create(config: ClusterConfig): Cluster {
    const cluster = new Cluster(config, this.environment);
    cluster.onDidChange(() => this.changed.fire());
    return cluster;
  }
}
