import * as z from 'zod/mini';
import type { Disposable } from '../base/emitter';
import { oneOf, schemaOf, type Option } from '../base/option';
import { Problem } from '../base/problem';
import { clusterOptions } from './clusters/options';

export interface Setting extends Option {
  readonly default: unknown;
  /** The others name hosts and commands, so a workspace's values for them are never read. */
  readonly isPerWorkspace?: true;
}

const DIRECTORIES = 'expected a list of directories';
const HOURS = 'expected a number of node hours, 0 or more';
const COMMAND = 'expected a shell command';

export const SETTINGS = {
  clusters: {
    schema: z.array(schemaOf(clusterOptions)),
    default: [],
    help: 'Your clusters. Only `host` is required, and **Add Cluster** writes it for you.',
  },
  webTools: {
    schema: z.record(
      z.string(),
      z.string(COMMAND).check(z.regex(/\S/, COMMAND)),
      'expected an object of names and commands',
    ),
    default: {},
    help: 'Tools for **Open Web Tool…**: a name, and a shell command that serves a page at the port in `$PORT`.',
    see: '[Web tools](web-tools.md)',
  },
  openIn: {
    schema: z.catch(
      oneOf({
        panel: 'A panel in the editor.',
        integratedBrowser: "VS Code's integrated browser, or the system's where there is none.",
        systemBrowser: "The system's browser.",
      }),
      'panel',
    ),
    default: 'panel',
    help: 'Where a GUI opens: `panel`, `integratedBrowser` or `systemBrowser`.',
  },
  pathMappings: {
    schema: z.catch(z.record(z.string(), z.string()), {}),
    default: {},
    isPerWorkspace: true,
    help: 'Directories on the cluster, each with the directory here that holds the same sources. They are needed only without a sync, where the ends of the paths do not tell.',
    see: '[Hot lines](result-view.md#hot-lines)',
  },
  vendoredCode: {
    schema: z.array(z.string(DIRECTORIES), DIRECTORIES),
    default: [],
    isPerWorkspace: true,
    flag: '--vendored <directory>',
    help: 'Directories whose code is not your own, such as `third_party` or `extern/eigen`. Their time goes to the lines that call them.',
    see: '[Your own lines](attribution.md#your-own-lines)',
  },
  nsightDirectories: {
    schema: z.array(z.string(DIRECTORIES), DIRECTORIES),
    default: [],
    help: 'Directories on this computer that hold `ncu-ui` or `nsys-ui`, if they are neither on the PATH nor where NVIDIA installs them.',
  },
  agentNodeHours: {
    schema: z.number(HOURS).check(z.gte(0, HOURS)),
    default: 2,
    flag: '--node-hours <hours>',
    help: 'The most node hours that agents may reserve in any 24 hours, over all your clusters. With 0, they can only use jobs that you hold.',
    see: '[Agents](agents.md#what-an-agent-may-spend)',
  },
} satisfies Record<string, Setting>;

export type SettingName = keyof typeof SETTINGS;
export type SettingValue<Name extends SettingName> = z.output<(typeof SETTINGS)[Name]['schema']>;

export const settingId = (name: SettingName): string => `remoteProfiler.${name}`;

/** Where a front end keeps the user's settings. */
export interface SettingsSource {
  get(name: SettingName): unknown;
  set(name: SettingName, value: unknown): PromiseLike<void>;
  onDidChange(name: SettingName, listener: () => void): Disposable;
}

export function readSetting<Name extends SettingName>(
  source: Pick<SettingsSource, 'get'>,
  name: Name,
): SettingValue<Name> {
  const { data, error } = z.safeParse(SETTINGS[name].schema as z.ZodMiniType, source.get(name));
  const [issue] = error?.issues ?? [];
  if (!issue) return data as SettingValue<Name>;
  const id = settingId(name);
  throw new Problem('settings-invalid', { place: [id, ...issue.path].join('.'), detail: issue.message, id });
}
