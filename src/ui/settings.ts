import * as vscode from 'vscode';
import { Problem, toProblem } from '../base/problem';
import { parseClusterConfig, type ClusterConfig } from '../clusters/config';

export const CLUSTERS_SETTING = 'remoteProfiler.clusters';

export type OpenIn = 'panel' | 'integratedBrowser' | 'systemBrowser';

export interface NamedTool {
  readonly name: string;
  readonly command: string;
}

/** These settings name hosts and commands, so a workspace's values are never read. */
function userValue(setting: string): unknown {
  const values = vscode.workspace.getConfiguration().inspect(setting);
  return values?.globalValue ?? values?.defaultValue;
}

function clusterEntries(): unknown[] {
  const value = userValue(CLUSTERS_SETTING);
  if (Array.isArray(value)) return value;
  throw new Problem('settings-invalid', { place: CLUSTERS_SETTING, words: 'expected a list' });
}

/** An entry of the settings that cannot be used. */
export interface ClusterMistake {
  readonly name: string;
  readonly host: string | undefined;
  /** The field, and what is wrong with it. */
  readonly brief: string;
  readonly problem: Problem;
}

/** A mistake in one entry leaves the others usable. */
export function readClusters(): { configs: ClusterConfig[]; mistakes: ClusterMistake[] } {
  const configs: ClusterConfig[] = [];
  const mistakes: ClusterMistake[] = [];
  try {
    clusterEntries().forEach((entry, index) => {
      const config = parseClusterConfig(entry);
      if (!('field' in config) && !configs.some(({ name }) => name === config.name)) return void configs.push(config);

      const { field, words } = 'field' in config ? config : { field: 'name', words: `"${config.name}" is taken` };
      const place = `${CLUSTERS_SETTING}[${index}]${field && `.${field}`}`;
      const { host, name = `Entry ${index + 1}` } = namesOf(entry) ?? {};
      const brief = field ? `${field}: ${words}` : words;
      mistakes.push({ name, host, brief, problem: new Problem('settings-invalid', { place, words }) });
    });
  } catch (error) {
    mistakes.push({
      name: 'Clusters',
      host: undefined,
      brief: 'expected a list',
      problem: toProblem(error, CLUSTERS_SETTING),
    });
  }
  return { configs, mistakes };
}

/** Whatever else is wrong with the entry. */
function namesOf(entry: unknown): Pick<ClusterConfig, 'host' | 'name'> | undefined {
  const { host, name } = (entry ?? {}) as Record<string, unknown>;
  return [{ host, name }, { host }].map(parseClusterConfig).find((config) => 'name' in config);
}

export function addClusterSetting(host: string): Thenable<void> {
  return writeClusters([...clusterEntries(), { host }]);
}

export async function removeClusterSetting(name: string): Promise<void> {
  const index = indexOf(name);
  if (index >= 0) await writeClusters(clusterEntries().toSpliced(index, 1));
}

/** Changes some fields of a cluster's entry. One that is listed with no entry of its own gets one. */
export function changeCluster(
  { name, host }: ClusterConfig,
  fieldsFor: (entry: { presets?: object }) => object,
): Thenable<void> {
  const entries = clusterEntries();
  const index = indexOf(name);
  const entry = entries[index] ?? { host };
  const changed = { ...entry, ...fieldsFor(entry) };
  return writeClusters(index < 0 ? [...entries, changed] : entries.with(index, changed));
}

function indexOf(name: string): number {
  return clusterEntries().findIndex((entry) => namesOf(entry)?.name === name);
}

function writeClusters(entries: readonly unknown[]): Thenable<void> {
  return vscode.workspace.getConfiguration().update(CLUSTERS_SETTING, entries, vscode.ConfigurationTarget.Global);
}

export function readWebTools(): NamedTool[] {
  const place = 'remoteProfiler.webTools';
  const value = userValue(place);
  if (typeof value !== 'object' || value === null || Array.isArray(value)) {
    throw new Problem('settings-invalid', { place, words: 'expected an object of names and commands' });
  }
  return Object.entries(value).map(([name, command]: [string, unknown]) => {
    if (typeof command === 'string' && command.trim() !== '') return { name, command };
    throw new Problem('settings-invalid', { place: `${place}.${name}`, words: 'expected a shell command' });
  });
}

export function readOpenIn(): OpenIn {
  const value = userValue('remoteProfiler.openIn');
  return value === 'integratedBrowser' || value === 'systemBrowser' ? value : 'panel';
}

export function readNsightDirectories(): string[] {
  const place = 'remoteProfiler.nsightDirectories';
  const value = userValue(place);
  if (Array.isArray(value) && value.every((each) => typeof each === 'string')) return value;
  throw new Problem('settings-invalid', { place, words: 'expected a list of directories' });
}
