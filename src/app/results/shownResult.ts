import { mkdir, readFile, rename, rm, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import * as z from 'zod/mini';
import { Emitter, type Disposable } from '../../base/emitter';
import type { Logger } from '../../base/environment';
import { isProblem, messageOf } from '../../base/problem';
import { tryParseJson } from '../../base/text';
import type { Result } from '../../profile/result';
import { FIRST_STATE, withChoice, type Choice, type ViewState } from '../../profile/view/model';
import { ProfileView } from '../../profile/view/profileView';
import type { Cluster } from '../clusters/cluster';
import { readSetting, type SettingsSource } from '../settings';
import type { SavedState } from '../state';
import { comparisonOf, type Comparison } from './comparison';
import { unpack } from './contents';
import { reportOf, type Report } from './report';
import type { ResultList } from './resultList';
import { findResult } from './store';

export interface Shown extends Comparison {
  /** The cluster's name. */
  readonly place: string;
  /** It tells one opening from the next, even of the same result. */
  readonly openedAt: number;
  readonly view: ProfileView;
  readonly state: ViewState;
  readonly hasMarks: boolean;
}

interface Deps {
  readonly results: Pick<ResultList, 'onDidAlter' | 'onDidList'>;
  readonly state: SavedState;
  readonly settings: SettingsSource;
  /** A directory that belongs to the workspace. */
  readonly storage: string;
  readonly log: Logger;
}

const copiedResult = z.custom<Result>(
  (value) => z.object({ path: z.string(), madeAt: z.number() }).safeParse(value).success,
);
const pastRun = z.object({
  path: z.string(),
  name: z.optional(z.string()),
  madeAt: z.number(),
  times: z.array(z.number()),
});
const copiedReport = z.object({
  result: copiedResult,
  files: z.object({
    summary: z.string(),
    stacks: z.optional(z.string()),
    trials: z.optional(z.record(z.string(), z.string())),
  }),
});
const copySchema = z.object({
  format: z.literal(1),
  place: z.string(),
  report: copiedReport,
  baseline: z.optional(copiedReport),
  passedOver: z.optional(z.object({ result: copiedResult, why: z.string(), isReadable: z.boolean() })),
  history: z.optional(z.array(pastRun)),
});

const titleOfBaseline = ({ result }: Report): string => result.name ?? new Date(result.madeAt).toLocaleString();

function viewOf({ report: { summary, files, isForGpus, study }, baseline }: Comparison): ProfileView {
  return new ProfileView({
    summary,
    foldedStacks: files.stacks === undefined ? undefined : unpack(files.stacks),
    baseline: baseline && {
      summary: baseline.summary,
      title: titleOfBaseline(baseline),
      changes: baseline.outcome.changes,
      noise: baseline.outcome.verdict?.noise ?? 0,
    },
    study,
    isForGpus,
  });
}

function firstShowing(place: string, comparison: Comparison): Shown {
  return { ...comparison, place, openedAt: Date.now(), view: viewOf(comparison), state: FIRST_STATE, hasMarks: true };
}

/** The result that a window's view and marks show. A copy is kept here, so that a reload brings it back with no login. */
export class ShownResult implements Disposable {
  private readonly changed = new Emitter();
  readonly onDidChange = this.changed.on;
  private readonly opened = new Emitter();
  /** Fires when the user is to see a result, and not when one comes back. */
  readonly onDidOpen = this.opened.on;
  /** Resolves once the result of the window's last session is back, if there is one. */
  readonly restored: Promise<void>;

  private shown: Shown | undefined;
  private readonly file: string;
  private writing = Promise.resolve();
  private readonly listeners: Disposable[];

  constructor(private readonly deps: Deps) {
    this.file = join(deps.storage, 'shown-result.json');
    this.restored = this.restore().catch((error: unknown) => this.warn(error));
    this.listeners = [
      deps.results.onDidAlter(({ cluster, path, result }) => this.alter(cluster.name, path, result)),
      deps.results.onDidList(({ cluster, results }) => {
        this.catchUp(cluster, results).catch((error: unknown) => this.warn(error));
      }),
    ];
  }

  get current(): Shown | undefined {
    return this.shown;
  }

  show(place: string, comparison: Comparison): void {
    this.replace(firstShowing(place, comparison));
    this.opened.fire();
  }

  choose(choice: Choice): void {
    if (this.shown) this.update({ ...this.shown, state: withChoice(this.shown.state, choice) });
  }

  setMarks(hasMarks: boolean): void {
    if (this.shown) this.update({ ...this.shown, hasMarks });
  }

  /** Resolves once the copy is as it should be. */
  saved(): Promise<void> {
    return this.writing;
  }

  dispose(): void {
    for (const listener of this.listeners) listener.dispose();
  }

  private update(shown: Shown | undefined): void {
    this.shown = shown;
    this.changed.fire();
    void this.deps.state.resultView.set(
      shown && { path: shown.report.result.path, state: shown.state, hasMarks: shown.hasMarks },
    );
  }

  private replace(shown: Shown | undefined): void {
    this.update(shown);
    this.writing = this.writing.then(() => this.writeCopy(shown)).catch((error: unknown) => this.warn(error));
  }

  private async writeCopy(shown: Shown | undefined): Promise<void> {
    if (!shown) return rm(this.file, { force: true });
    const { place, report, baseline, passedOver, history } = shown;
    const copyOf = ({ result, files }: Report): z.infer<typeof copiedReport> => ({ result, files });
    await mkdir(dirname(this.file), { recursive: true });
    const draft = `${this.file}.${process.pid}`;
    await writeFile(
      draft,
      JSON.stringify({
        format: 1,
        place,
        report: copyOf(report),
        baseline: baseline && copyOf(baseline),
        passedOver,
        history,
      }),
      { mode: 0o600 },
    );
    await rename(draft, this.file);
  }

  private async restore(): Promise<void> {
    const saved = this.deps.state.resultView.get();
    const copy = saved && copySchema.safeParse(tryParseJson(await readFile(this.file, 'utf8'))).data;
    if (!saved || !copy || this.shown) return;
    const vendored = readSetting(this.deps.settings, 'vendoredCode');
    const read = ({ result, files }: z.infer<typeof copiedReport>): Report =>
      reportOf(copy.place, result, files, vendored);
    const report = read(copy.report);
    let comparison: Comparison = { report, baseline: undefined, passedOver: copy.passedOver, history: copy.history };
    try {
      comparison = { ...comparison, ...comparisonOf(report, copy.baseline && read(copy.baseline)) };
    } catch (error) {
      this.warn(error);
    }
    // VS Code saves its state a moment after a change, so that may still be of the result before.
    const { state, hasMarks } = saved.path === copy.report.result.path ? saved : { state: {}, hasMarks: true };
    this.update({ ...firstShowing(copy.place, comparison), state: { ...FIRST_STATE, ...state }, hasMarks });
  }

  /** Without `result`, the one at `path` has been deleted. */
  private alter(place: string, path: string, result: Result | undefined): void {
    const { shown } = this;
    if (shown?.place !== place || ![shown.report, shown.baseline].some((each) => each?.result.path === path)) return;
    const altered = <Each extends Report>(report: Each | undefined): Each | undefined =>
      report?.result.path === path
        ? result && { ...report, result: { ...report.result, name: result.name, isPinned: result.isPinned } }
        : report;
    const [report, baseline] = [altered(shown.report), altered(shown.baseline)];
    this.replace(report && { ...shown, report, baseline, view: viewOf({ report, baseline }) });
  }

  /** Another window, or `rm`, may have named, pinned or deleted the result. One that is not listed may be in another directory. */
  private async catchUp({ name, loginNode }: Cluster, results: readonly Result[]): Promise<void> {
    const { place, report, baseline } = this.shown ?? {};
    if (place !== name) return;
    for (const { path, name: known, isPinned } of [report, baseline].flatMap((each) => each?.result ?? [])) {
      const result =
        results.find((each) => each.path === path) ??
        (await findResult(loginNode, path, loginNode.connection.closed).catch((error: unknown) => {
          if (!isProblem(error, 'result-unreadable')) throw error;
          return undefined;
        }));
      if (!result || result.name !== known || result.isPinned !== isPinned) this.alter(name, path, result);
    }
  }

  private warn(error: unknown): void {
    this.deps.log.warn(`The result view's own copy: ${messageOf(error)}`);
  }
}
