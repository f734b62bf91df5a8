// Makes what a result's page draws from what the user has chosen. It runs in the extension, and in an exported page.
import { lazily } from '../../base/collections';
import { sentence } from '../../base/words';
import type { Direction } from '../callTree';
import { samplingTestFor, type Change } from '../compare';
import { Costs } from '../costs';
import { figuresOf, metricsOf, type Figures } from '../figures';
import { nameOfMetric } from '../format';
import type { Lanes } from '../lanes';
import { readFoldedStacks } from '../readTables';
import type { Study } from '../scaling';
import { PlacedProfile, Selection, type Filter } from '../selection';
import { hasLines, type Summary } from '../summary';
import { CPU_TIME, SECONDS } from '../tables';
import { breakdownOf, describeFilter, statementsOf } from './answer';
import { changeTable } from './changeTable';
import { functionTable, lineTable, mpiTable } from './costTables';
import type { Difference } from './difference';
import { csvRowsOf, csvRowsOfTree, toCsv, toSpeedscope, type CsvRow } from './export';
import { flameGraphOf } from './flameGraph';
import { adviceTable, apiTable, copyTable, gpuTable, kernelTable, totalsTable } from './gpuTables';
import { isFiltered, type Answer, type View, type ViewState } from './model';
import { bottleneckTable, pointTable, speedUpChart } from './studyTables';
import { gridOf, type Table } from './table';
import { filterOf, lanesOfRanks, timelineFor } from './timeline';
import { gpuBreakdownOf, traceTimelineFor } from './traceTimeline';
import { treeOf } from './tree';
import { rankTable, regionTable, threadTable } from './workTables';

export interface Baseline {
  readonly summary: Summary;
  readonly title: string;
  readonly changes: readonly Change[];
  /** The relative change that the runs' scatter would explain. */
  readonly noise: number;
}

interface Viewed {
  readonly summary: Summary;
  /** The text of stacks.tsv, for a result in format 1. */
  readonly foldedStacks: string | undefined;
  readonly baseline: Baseline | undefined;
  readonly study: Study | undefined;
  readonly isForGpus: boolean;
}

interface Tab {
  readonly id: string;
  readonly title: string;
  readonly draw: (state: ViewState) => View['content'];
  readonly csvRows: (state: ViewState, isChosen: boolean) => CsvRow[];
}

/** Keeps the last value, since most changes of the state leave it as it is. */
function rememberingLast<Value>(
  keyOf: (state: ViewState) => unknown,
  make: (state: ViewState) => Value,
): (state: ViewState) => Value {
  let last: { key: string; value: Value } | undefined;
  return (state) => {
    const key = JSON.stringify(keyOf(state));
    if (last?.key !== key) last = { key, value: make(state) };
    return last.value;
  };
}

export class ProfileView {
  /** The figures of the whole run, in its default metric. */
  readonly whole = lazily(() => figuresOf(this.viewed.summary));
  private readonly statements = lazily(() => statementsOf(this.viewed.summary, this.whole()));
  private readonly tabs = lazily(() => this.makeTabs());

  private readonly foldedCosts = lazily(() => {
    const source = new PlacedProfile(readFoldedStacks(this.viewed.foldedStacks ?? ''), []);
    return new Costs(new Selection(source), CPU_TIME);
  });

  readonly figures = rememberingLast(
    ({ range, ranks, threads, metric }) => [range, ranks, threads, metric],
    (state): Figures => {
      const filter = this.filter(state);
      const isWhole = describeFilter(filter) === '' && ['', this.whole().metric.name].includes(state.metric);
      return isWhole ? this.whole() : figuresOf(this.viewed.summary, filter, state.metric);
    },
  );

  /** Two runs have no range of time and no threads in common, so only whole ones are compared. */
  private readonly difference = rememberingLast(
    (state) => [isFiltered(state), state.metric],
    (state): Difference | undefined => {
      const { summary, baseline } = this.viewed;
      if (!baseline || isFiltered(state)) return undefined;
      const { costs: after, metric } = this.figures(state);
      const { costs: before, metric: earlier } = figuresOf(baseline.summary, {}, metric.name);
      if (!before || !after || metric.unit !== SECONDS || earlier.name !== metric.name) return undefined;
      const isSamplingError = samplingTestFor([baseline.summary, summary]);
      return {
        before,
        after,
        isNoise: (then, now) =>
          isSamplingError(then, now) || Math.abs(now - then) <= baseline.noise * Math.min(then, now),
      };
    },
  );

  private lanes: Lanes | undefined;
  private readonly timeline = rememberingLast(
    ({ range, ranks, threads }) => [this.viewed.summary.trace && range, ranks, threads],
    (state) => {
      const { tables, trace } = this.viewed.summary;
      if (trace) return traceTimelineFor(trace, state);
      return tables && timelineFor(tables, (this.lanes ??= lanesOfRanks(tables)), state);
    },
  );

  constructor(readonly viewed: Viewed) {}

  /** Whether it can be exported for speedscope. */
  get hasProfile(): boolean {
    return this.viewed.summary.tables !== undefined || this.viewed.foldedStacks !== undefined;
  }

  filter(state: ViewState): Filter {
    return filterOf(this.viewed.summary.tables, state);
  }

  render(state: ViewState): View {
    const { summary } = this.viewed;
    const figures = this.figures(state);
    const chosen = this.chosenTab(state);
    return {
      state,
      answer: { ...this.statements(), breakdown: this.breakdown(state) },
      timeline: this.timeline(state),
      metrics: metricsOf(summary).map((metric) => ({
        id: metric.name,
        title: sentence(nameOfMetric(metric)),
        isChosen: metric.name === figures.metric.name,
      })),
      tabs: this.tabs().map(({ id, title }) => ({ id, title, isChosen: id === chosen?.id })),
      content: chosen?.draw(state),
    };
  }

  toCsv(state: ViewState): string {
    const { time } = this.figures(state).wall();
    const filter = describeFilter(this.filter(state));
    return toCsv([
      ...this.tabs().flatMap((tab) => tab.csvRows(state, tab === this.chosenTab(state))),
      ...Object.entries(time && this.viewed.summary.seconds > 0 ? time.activities : {}).map(([name, seconds]) => ({
        kind: 'wall',
        name,
        seconds,
        share: seconds / (time?.wallSeconds ?? 1) || 0,
      })),
      { kind: 'metric', name: nameOfMetric(this.figures(state).metric) },
      ...(filter === '' ? [] : [{ kind: 'filter', name: filter }]),
    ]);
  }

  toSpeedscope(name: string, state: ViewState): string {
    return JSON.stringify(toSpeedscope(name, this.costs(state)));
  }

  private breakdown(state: ViewState): Answer['breakdown'] {
    const { trace, seconds } = this.viewed.summary;
    if (trace) return gpuBreakdownOf(trace, state);
    return seconds > 0 ? breakdownOf(this.figures(state), this.filter(state)) : undefined;
  }

  private costs(state: ViewState): Costs {
    return this.figures(state).costs ?? this.foldedCosts();
  }

  private chosenTab({ tab }: ViewState): Tab | undefined {
    const hasChanged = this.viewed.baseline?.changes.some(({ isNoise }) => !isNoise);
    return (
      this.tabs().find(({ id }) => id === tab) ?? this.tabs().find(({ id }) => hasChanged === true || id !== 'change')
    );
  }

  /** The tabs depend on the whole run, so that they stay in place under a filter. */
  private makeTabs(): Tab[] {
    const { summary, baseline, study, isForGpus } = this.viewed;
    const { tables, kernels, copies, apiCalls, gpus, advice, ranges, calls, mpiCalls, regions, ranks, threads } =
      summary;
    const table = <Row>(id: string, title: string, make: (figures: Figures, state: ViewState) => Table<Row>): Tab => ({
      id,
      title,
      draw: (state) => gridOf(make(this.figures(state), state), state),
      csvRows: (state) => csvRowsOf(make(this.figures(state), state), state),
    });
    const tree = (id: Direction, title: string): Tab => ({
      id,
      title,
      draw: (state) => treeOf(this.costs(state), id, state, this.difference(state)),
      csvRows: (state, isChosen) =>
        isChosen ? csvRowsOfTree(id, treeOf(this.costs(state), id, state).rows, this.costs(state)) : [],
    });
    const flameGraph: Tab = {
      id: 'flameGraph',
      title: 'Flame graph',
      draw: (state) => flameGraphOf(this.costs(state), state, this.difference(state)),
      csvRows: () => [],
    };
    const scaling = (shown: Study): Tab => ({
      ...table('scaling', 'Scaling', () => pointTable(shown)),
      draw: (state) => ({ ...gridOf(pointTable(shown), state), chart: speedUpChart(shown) }),
    });

    const all = [
      study && scaling(study),
      study && study.bottlenecks.length > 0 && table('bottlenecks', 'What stops scaling', () => bottleneckTable(study)),
      baseline &&
        (summary.seconds > 0 || isForGpus) &&
        table('change', 'Change', () => changeTable(baseline.changes, baseline.title, isForGpus)),
      kernels.length > 0 && table('kernels', 'Kernels', () => kernelTable(kernels)),
      ...(summary.hasStacks && this.hasProfile
        ? [tree('topDown', 'Call tree'), tree('bottomUp', 'Bottom-up'), flameGraph]
        : []),
      (tables !== undefined || summary.functions.length > 0) &&
        table('functions', 'Functions', (figures) => functionTable(figures, summary)),
      hasLines(summary) && table('lines', 'Lines', (figures) => lineTable(figures, summary)),
      advice.length > 0 && table('advice', 'Advice', () => adviceTable(advice)),
      copies.length > 0 && table('copies', 'Memory copies', () => copyTable(copies)),
      apiCalls.length > 0 && table('api', 'CUDA API', () => apiTable(apiCalls)),
      gpus.length > 0 && table('gpus', 'GPU idle time', () => gpuTable(gpus)),
      ranges.length > 0 && table('ranges', 'NVTX ranges', () => totalsTable('range', ranges)),
      calls.length > 0 && table('calls', 'OS calls', () => totalsTable('call', calls)),
      mpiCalls.length > 0 && table('mpi', 'MPI calls', mpiTable),
      regions.length > 0 && table('regions', 'OpenMP regions', regionTable),
      ranks.length > 1 && table('ranks', 'Ranks', (figures) => rankTable(figures, summary)),
      threads.length > 1 && table('threads', 'Threads', (figures, state) => threadTable(figures, summary, state)),
    ];
    return all.filter((tab) => typeof tab === 'object');
  }
}
