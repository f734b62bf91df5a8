// The one owner of what is stored on the user's computer. Keys carry the version of their format.
// docs/stored-formats.md lists them all.
import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import * as z from 'zod/mini';
import type { Environment, Sharing, Store, Stored } from '../base/environment';
import { tryParseJson } from '../base/text';
import type { ClusterConfig, ClusterMemory } from '../clusters/config/config';
import { userDirectory } from './userFiles';

/** Storage that can be read at once, as VS Code's global and workspace state can. */
export interface Memento {
  get(key: string): unknown;
  update(key: string, value: unknown): PromiseLike<void>;
}

export interface Saved<T> {
  get(): T | undefined;
  set(value: T | undefined): Promise<void>;
}

export interface ClusterSecrets extends ClusterMemory {
  /** The proxy's origin and the tool's cookies, as JSON that carries its own version. */
  proxy(tool: string): Stored<string>;
  /** That the user knows the tool to have no login. */
  exposureConsent(tool: string): Stored<boolean>;
  /** A panel's tool. Its command may hold a secret, so it is not in the panel's own state. */
  toolLabel(tool: string): Stored<unknown>;
  /** The command line's, as JSON that carries its own version. A window keeps its own in a file. */
  syncCache(folder: string, cwd: string): Stored<string>;
}

const pendingReleasesSchema = z.array(z.object({ name: z.string(), clients: z.string() }));

function valuesIn(store: Store): {
  text: (key: string) => Stored<string>;
  yesOrNo: (key: string) => Stored<boolean>;
  json: <T>(key: string, schema: z.ZodMiniType<T>) => Stored<T>;
} {
  const stored = <T>(key: string, read: (text: string) => T | undefined, write: (value: T) => string): Stored<T> => ({
    async get() {
      const text = await store.get(key);
      return text === undefined ? undefined : read(text);
    },
    set: async (value) => store.store(key, write(value)),
  });
  return {
    text: (key) => stored(key, String, String),
    yesOrNo: (key) =>
      stored(
        key,
        (word) => word === 'yes',
        (isYes) => (isYes ? 'yes' : 'no'),
      ),
    json: (key, schema) => stored(key, (value) => schema.safeParse(tryParseJson(value)).data, JSON.stringify),
  };
}

/** Version 0.1 kept among the editor's secrets what is now shared. Reading such a value carries it over. */
function carryingOver({ secrets, shared }: Pick<Environment, 'secrets' | 'shared'>): Store {
  return {
    async get(key) {
      const current = await shared.get(key);
      const earlier = current === undefined ? await secrets.get(key) : undefined;
      if (earlier !== undefined) await shared.store(key, earlier);
      return current ?? earlier;
    },
    store: (key, value) => shared.store(key, value),
  };
}

/** What only this user may read. */
export function secretsOf(
  stores: Pick<Environment, 'secrets' | 'shared'>,
  { host, stateDirectory }: ClusterConfig,
): ClusterSecrets {
  const [own, shared] = [valuesIn(stores.secrets), valuesIn(carryingOver(stores))];
  return {
    loginPrompts: shared.yesOrNo(`login-prompts.v1:${host}`),
    route: shared.text(`route.v1:${host}`),
    routeConsent: (route) => shared.yesOrNo(`route-agreed.v1:${host}:${route}`),
    exposureConsent: (tool) => shared.yesOrNo(`exposure-agreed.v1:${host}:${tool}`),
    pendingReleases: own.json(`pending-releases.v1:${host}:${stateDirectory}`, pendingReleasesSchema),
    proxy: (tool) => own.text(`proxy:${host}:${tool}`),
    toolLabel: (tool) => own.json(`tool.v1:${host}:${tool}`, z.unknown()),
    syncCache: (folder, cwd) => own.text(`sync-cache:${host}:${cwd}:${folder}`),
  };
}

/** Where logins are offered to the user's other processes. Each offer carries its own version. */
export const sharingAs = (kind: Sharing['kind']): Sharing => ({ directory: join(userDirectory(), 'logins'), kind });

const lastTaskSchema = z.object({
  name: z.string(),
  definition: z.looseObject({ type: z.string() }),
  /** The URI of the folder whose tasks.json has it. */
  folder: z.optional(z.string()),
  /** It is in no file, so this is its only definition. */
  isUnsaved: z.optional(z.boolean()),
});
export type LastTask = z.infer<typeof lastTaskSchema>;

const answersSchema = z.looseObject({ tool: z.string(), command: z.string() });

const lastRequestSchema = z.object({
  /** In the fields of a cluster's settings. */
  request: z.unknown(),
  /** A digest of the request in the settings at that time. Once the user edits that, it wins over this one. */
  instead: z.string(),
});
export type LastRequest = z.infer<typeof lastRequestSchema>;

const viewStateSchema = z.object({
  tab: z.string(),
  metric: z.string(),
  range: z.nullable(z.readonly(z.tuple([z.number(), z.number()]))),
  ranks: z.string(),
  threads: z.readonly(z.array(z.number())),
});
const resultViewSchema = z.object({ path: z.string(), state: viewStateSchema, hasMarks: z.boolean() });
export type SavedResultView = z.infer<typeof resultViewSchema>;

function saved<T>(memento: Memento, key: string, schema: z.ZodMiniType<T>): Saved<T> {
  return { get: () => schema.safeParse(memento.get(key)).data, set: async (value) => memento.update(key, value) };
}

/** What an editor keeps for all of its windows, and for one workspace. A value that is damaged counts as none. */
export class SavedState {
  constructor(
    private readonly global: Memento,
    private readonly workspace: Memento,
  ) {}

  /** A window that reloads has no time to say goodbye, and must not take its former self for another user. */
  windowName(): string {
    const stored = saved(this.workspace, 'windowName.v1', z.string());
    const name = stored.get() ?? randomUUID();
    void stored.set(name);
    return name;
  }

  /** The task that Profile Again repeats. */
  get lastTask(): Saved<LastTask> {
    return saved(this.workspace, 'lastTask.v1', lastTaskSchema);
  }

  /** The fields that Profile Program… has been given, while tasks.json does not take them. */
  get unsavedAnswers(): Saved<z.infer<typeof answersSchema>> {
    return saved(this.workspace, 'unsavedAnswers.v1', answersSchema);
  }

  /** What the user has chosen in the view of the result at `path`. */
  get resultView(): Saved<SavedResultView> {
    return saved(this.workspace, 'resultView.v1', resultViewSchema);
  }

  /** The aliases of the known sites that the user has used, which are listed with no setting written. */
  get usedPresets(): Saved<string[]> {
    return saved(this.global, 'usedPresets.v1', z.array(z.string()));
  }

  lastRequest(cluster: string): Saved<LastRequest> {
    return saved(this.global, `lastRequest.v1:${cluster}`, lastRequestSchema);
  }

  /** The names of the allocations that were live when any window last knew, each with whether it was waiting. */
  liveAllocations(cluster: string): Saved<Record<string, boolean>> {
    return saved(this.global, `liveAllocations.v1:${cluster}`, z.record(z.string(), z.boolean()));
  }

  /** Collections whose end the user has not seen: the name of each result, with its job. */
  unseenCollections(cluster: string): Saved<Record<string, string>> {
    return saved(this.global, `unseenCollections.v1:${cluster}`, z.record(z.string(), z.string()));
  }
}
