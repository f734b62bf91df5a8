import { realpathSync } from 'node:fs';
import { Pacer } from '../../base/abort';
import { groupBy, heaviest, sumOf } from '../../base/collections';
import type { Computer } from '../../base/computer';
import { isProblem, messageOf, Problem } from '../../base/problem';
import { digestOf } from '../../base/text';
import { counted } from '../../base/words';
import { digestOfSurvey, type Manifest } from '../../clusters/files/manifest';
import {
  ClusterChanged,
  SYNC_DIRECTORY,
  SyncTarget,
  type Changes,
  type RemoteFile,
} from '../../clusters/files/syncTarget';
import type { LoginNode } from '../../clusters/loginNode';
import type { Synced } from '../../profile/result';
import { parseCache, type RemoteState, type StampedDigest, type SyncCache } from './cache';
import { FolderLister, stampOf, type ListedFile, type Listing } from './listing';
import { FileReader, FolderChanged, type LocalFile } from './localFile';
import { isFileOrLink, planSync, type Choice, type Conflict, type Plan } from './plan';
import { describeConflict, LARGE_SYNC, notesOf, printable, type SyncFrontEnd, type SyncReport } from './questions';
import { statIfPresent } from './repository';

export interface SyncOptions {
  readonly exclude?: readonly string[] | undefined;
  /** Settles every conflict without a question. To overwrite also undoes an earlier "keep". */
  readonly onConflict?: Choice | undefined;
  readonly frontEnd: SyncFrontEnd;
  readonly signal: AbortSignal;
}

export interface SyncOutcome {
  readonly synced: Synced;
  /** The folder's files that the cluster has, by relative paths. */
  readonly files: readonly string[];
  readonly report: SyncReport;
  readonly notes: readonly string[];
}

/** The folder, once its files have been read. */
interface Folder extends Listing {
  readonly local: ReadonlyMap<string, LocalFile>;
  readonly compiled: readonly string[];
}

/** How often to start again because a file has changed under the sync. */
const MOST_ATTEMPTS = 5;
/** A file that is written again within this time may get the same stamp: FAT counts in steps of two seconds. */
const STAMP_RESOLUTION_MS = 2000;
const MOST_COMPARED_BYTES = 2e6;
const LEAST_BYTES_WITH_PROGRESS = 2e6;
const PROGRESS_MS = 1000;

const megabytesOf = (files: readonly ListedFile[]): number => Math.ceil(sumOf(files, ({ stats }) => stats.size) / 1e6);
const isLarge = (files: readonly ListedFile[]): boolean =>
  files.length > LARGE_SYNC.files || megabytesOf(files) > LARGE_SYNC.megabytes;

/** Sends a folder's changes to a directory on a cluster. Used again, it takes one round trip for a small change. */
export class FolderSync {
  readonly lister: FolderLister;
  readonly reader: FileReader;
  /** Tells the folder from another computer's of the same name, and needs nothing stored. */
  readonly source: string;

  constructor(
    readonly folder: string,
    readonly cwd: string,
    computer: Computer,
    readonly cache: SyncCache = parseCache(),
  ) {
    const stats = statIfPresent(folder);
    if (!stats?.isDirectory()) throw new Problem('sync-unreadable', { place: folder, detail: 'it is not a folder' });
    const real = realpathSync.native(folder);
    this.lister = new FolderLister(real, computer);
    this.reader = new FileReader(real, computer.platform);
    this.source = digestOf([real, stats.ino]);
  }

  async run(loginNode: LoginNode, options: SyncOptions): Promise<SyncOutcome> {
    try {
      return await new SyncRun(this, loginNode, options).finish();
    } catch (error) {
      const isOfThisComputer = !isProblem(error) && error instanceof Error && 'path' in error;
      throw isOfThisComputer ? new Problem('sync-unreadable', { place: this.folder, detail: messageOf(error) }) : error;
    }
  }
}

/** One sync, with the user's answers, which outlast its attempts. */
class SyncRun {
  private readonly target: SyncTarget;
  private readonly choices = new Map<string, Choice>();
  private choiceForAll: Choice | undefined;
  private mayBeLarge = false;

  constructor(
    private readonly sync: FolderSync,
    private readonly loginNode: LoginNode,
    private readonly options: SyncOptions,
  ) {
    this.target = new SyncTarget(loginNode, sync.cwd, sync.source, options.signal);
    this.choiceForAll = options.onConflict;
  }

  private get into(): { place: string; path: string } {
    return { place: this.loginNode.name, path: this.sync.cwd };
  }

  async finish(): Promise<SyncOutcome> {
    for (let attempt = 1; attempt <= MOST_ATTEMPTS; attempt++) {
      try {
        const listing = await this.sync.lister.list(this.options.exclude ?? [], this.options.signal);
        return (attempt === 1 ? await this.syncFromCache(listing) : undefined) ?? (await this.syncFromSurvey(listing));
      } catch (error) {
        const hasVanished = (error as NodeJS.ErrnoException | undefined)?.code === 'ENOENT' && attempt < MOST_ATTEMPTS;
        if (!(error instanceof ClusterChanged || error instanceof FolderChanged || hasVanished)) throw error;
      }
    }
    throw new Problem('sync-failed', { ...this.into, detail: 'files keep changing while they are being sent' });
  }

  /** Assumes that the cluster is as the last sync left it, which the script checks first. Undefined if it is not. */
  private async syncFromCache(listing: Listing): Promise<SyncOutcome | undefined> {
    const { last } = this.sync.cache;
    if (!last || [...last.manifest.keys()].some((path) => !isStamped(last.remote.get(path)))) return undefined;
    await this.confirmSize(listing, last.manifest);
    const folder = await this.read(listing);
    const plan = this.plan(folder, last);
    if (plan.conflicts.length > 0 || !SyncTarget.isSmall(this.changesOf(plan))) return undefined;
    try {
      const expected = digestOfSurvey(last.manifest, (path) => last.remote.get(path)?.stamp);
      return await this.carryOut(plan, folder, last, expected);
    } catch (error) {
      if (error instanceof ClusterChanged) return undefined;
      throw error;
    }
  }

  private async syncFromSurvey(listing: Listing): Promise<SyncOutcome> {
    const { manifest, stamps } = await this.target.survey();
    await this.confirmSize(listing, manifest);
    const folder = await this.read(listing);

    const remote = new Map<string, RemoteFile>();
    const doubtful: { path: string; size: number }[] = [];
    for (const path of new Set([...manifest.keys(), ...folder.local.keys()])) {
      const known = this.sync.cache.last?.remote.get(path);
      if (isStamped(known) && known.stamp === stamps.get(path)) remote.set(path, known);
      else doubtful.push({ path, size: folder.local.get(path)?.digest.size ?? 0 });
    }
    if (this.target.directories.length > 0)
      for (const [path, file] of await this.target.examine(doubtful)) remote.set(path, file);

    const state = { manifest, remote };
    let plan = this.plan(folder, state);
    while (plan.conflicts.length > 0) {
      await this.settle(plan.conflicts, folder, remote);
      plan = this.plan(folder, state);
    }
    try {
      return await this.carryOut(plan, folder, state);
    } catch (error) {
      // A stamp can miss an edit, so whatever was to be changed is read again.
      for (const { path } of [...plan.removals, ...plan.writes.map(({ file }) => file.listed)]) remote.delete(path);
      this.sync.cache.last = state;
      throw error;
    }
  }

  private plan(folder: Folder, state: RemoteState): Plan {
    return planSync({ ...folder, ...state }, this.choices, this.options.onConflict === 'overwrite');
  }

  private changesOf(plan: Plan): Changes {
    const writes = plan.writes.map(({ file, ...write }) => ({ ...write, upload: this.sync.reader.uploadOf(file) }));
    return { ...plan, writes };
  }

  /** Reads only the files whose stamps have changed. */
  private async read(listing: Listing): Promise<Folder> {
    const { cache, reader } = this.sync;
    const digests = new Map<string, StampedDigest>();
    const local = new Map<string, LocalFile>();
    const compiled: string[] = [];
    const pacer = new Pacer(this.options.signal);
    const settledBefore = listing.startedAt - STAMP_RESOLUTION_MS;
    for (const listed of listing.files) {
      const { path, stats, isWanted } = listed;
      const stamp = stampOf(stats);
      let digest = cache.digests.get(path);
      if (digest?.stamp !== stamp) {
        await pacer.pauseIfDue();
        digest = { ...(await reader.digestOf(listed, this.options.signal)), stamp };
      }
      if (stats.ctimeMs < settledBefore) digests.set(path, digest);
      if (digest.kind === 'program' && !isWanted) compiled.push(path);
      else local.set(path, { listed, digest, isExecutable: reader.isExecutable(listed, digest) });
    }
    cache.digests = digests;
    return { ...listing, local, compiled, leftOut: new Set([...listing.leftOut, ...compiled]) };
  }

  /** It comes before any file is read whole, so that a forgotten data set is noticed at once. */
  private async confirmSize({ files }: Listing, manifest: Manifest): Promise<void> {
    const unknown = files.filter(({ path }) => !manifest.has(path));
    if (this.mayBeLarge || !isLarge(unknown)) return;
    const fresh = unknown.filter((file) => file.isWanted || !this.sync.reader.isCompiled(file));
    if (!isLarge(fresh)) return;

    const { place, path } = this.into;
    const megabytes = megabytesOf(fresh);
    const byTop = [...groupBy(fresh, (file) => file.path.replace(/\/.*/s, '/'))];
    const largest = heaviest(byTop, ([, inside]) => megabytesOf(inside), 3).map(
      ([name, inside]) => `${printable(name)} (${megabytesOf(inside)} MB)`,
    );
    this.mayBeLarge = await this.options.frontEnd.confirmLarge(
      `Send ${counted(fresh.length, 'new file')} with ${megabytes} MB to ${path} on ${place}?`,
      `The largest part: ${largest.join(', ')}. Whatever .gitignore or "exclude" names is left out.`,
    );
    this.options.signal.throwIfAborted();
    if (!this.mayBeLarge) throw new Problem('sync-large', { ...this.into, files: fresh.length, megabytes });
  }

  private async settle(conflicts: readonly Conflict[], folder: Folder, remote: RemoteState['remote']): Promise<void> {
    const { place } = this.into;
    for (const [index, conflict] of conflicts.entries()) {
      const { path } = conflict;
      const there = remote.get(path);
      const answer = this.choiceForAll
        ? { choice: this.choiceForAll, isForAll: true }
        : await this.options.frontEnd.settle({
            path,
            text: describeConflict(conflict, place),
            count: conflicts.length - index,
            readBoth: there && isFileOrLink(there) ? () => this.readBoth(path, folder.local.get(path)) : undefined,
          });
      this.options.signal.throwIfAborted();
      if (!answer)
        throw new Problem('sync-conflict', {
          ...this.into,
          files: conflicts.slice(index).map((each) => describeConflict(each, place)),
        });
      this.choices.set(path, answer.choice);
      if (answer.isForAll) this.choiceForAll = answer.choice;
    }
  }

  private async readBoth(path: string, file: LocalFile | undefined): Promise<{ here: string; there: string }> {
    const here = file ? await this.sync.reader.textOf(file.listed, MOST_COMPARED_BYTES) : '';
    return { here, there: await this.target.read(path, MOST_COMPARED_BYTES) };
  }

  private async carryOut(plan: Plan, folder: Folder, before: RemoteState, expected?: string): Promise<SyncOutcome> {
    const total = sumOf(plan.writes, ({ file }) => file.digest.size);
    let [bytes, toldAt] = [0, -Infinity];
    const onBytes = (count: number): void => {
      bytes += count;
      if (total < LEAST_BYTES_WITH_PROGRESS || (bytes < total && performance.now() - toldAt < PROGRESS_MS)) return;
      toldAt = performance.now();
      this.options.frontEnd.onProgress(bytes, total);
    };
    const written = await this.target.apply(this.changesOf(plan), onBytes, expected);
    this.sync.cache.last = stateAfter(before, plan, written);

    const { kept, abandoned, setAside: overwritten } = plan;
    const { compiled, emptySubmodules, unnamable } = folder;
    const counts = { sent: plan.writes.length, deleted: plan.removals.length };
    const report = { ...counts, overwritten, kept, abandoned, compiled, emptySubmodules, unnamable };
    return {
      synced: { folder: this.sync.folder, directories: this.target.directories },
      files: [...folder.local.keys()],
      report,
      notes: notesOf(report, `${this.sync.cwd.replace(/\/+$/, '')}/${SYNC_DIRECTORY}/replaced`),
    };
  }
}

/** Whether its stamp would show a change. That of a file behind a link does not show that the link has gone. */
const isStamped = (file: RemoteFile | undefined): file is RemoteFile & { stamp: string } =>
  file?.stamp !== undefined && isFileOrLink(file);

function stateAfter(before: RemoteState, plan: Plan, written: RemoteState['remote']): RemoteState {
  const manifest = new Map(before.manifest);
  for (const { path } of plan.removals) manifest.delete(path);
  for (const { file, entry } of plan.writes) manifest.set(file.listed.path, entry);
  for (const [path, entry] of plan.entries) {
    if (entry) manifest.set(path, entry);
    else manifest.delete(path);
  }
  const remote = new Map<string, RemoteFile>();
  for (const path of manifest.keys()) {
    const file = written.get(path) ?? before.remote.get(path);
    if (file) remote.set(path, file);
  }
  return { manifest, remote };
}
