// Reads the entries of the setting that lists the clusters.
import { isMistake } from '../../base/option';
import { Problem, toProblem } from '../../base/problem';
import type { ClusterConfig } from '../../clusters/config/config';
import { settingId, type SettingsSource } from '../settings';
import { parseClusterConfig } from './options';

const SETTING = settingId('clusters');

/** An entry of the settings that cannot be used. */
export interface ClusterMistake {
  readonly name: string;
  readonly host: string | undefined;
  /** The field, and what is wrong with it. */
  readonly brief: string;
  readonly problem: Problem;
}

export function clusterEntries(source: Pick<SettingsSource, 'get'>): unknown[] {
  const value = source.get('clusters');
  if (Array.isArray(value)) return value;
  throw new Problem('settings-invalid', { place: SETTING, detail: 'expected a list' });
}

/** A mistake in one entry leaves the others usable. */
export function readClusters(source: Pick<SettingsSource, 'get'>): {
  configs: ClusterConfig[];
  mistakes: ClusterMistake[];
} {
  const configs: ClusterConfig[] = [];
  const mistakes: ClusterMistake[] = [];
  try {
    clusterEntries(source).forEach((entry, index) => {
      const config = parseClusterConfig(entry);
      if (!isMistake(config) && !configs.some(({ name }) => name === config.name)) return void configs.push(config);

      const { field, detail } = isMistake(config) ? config : { field: 'name', detail: `"${config.name}" is taken` };
      const place = `${SETTING}[${index}]${field && `.${field}`}`;
      const { host, name = `Entry ${index + 1}` } = namesOf(entry) ?? {};
      const brief = field ? `${field}: ${detail}` : detail;
      mistakes.push({ name, host, brief, problem: new Problem('settings-invalid', { place, detail }) });
    });
  } catch (error) {
    mistakes.push({
      name: 'Clusters',
      host: undefined,
      brief: 'expected a list',
      problem: toProblem(error, SETTING),
    });
  }
  return { configs, mistakes };
}

/** The entry's host and name, even if its other fields have mistakes. */
export function namesOf(entry: unknown): Pick<ClusterConfig, 'host' | 'name'> | undefined {
  const { host, name } = (entry ?? {}) as Record<string, unknown>;
  return [{ host, name }, { host }].map(parseClusterConfig).find((config) => 'name' in config);
}
