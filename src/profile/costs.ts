// Charges the selected samples of one metric to functions, lines and MPI calls.
import { addAt, addTo, getOrAdd, groupBy, heaviest, itemAt, largest, lazily, sumOf } from '../base/collections';
import {
  KERNEL,
  sourceLineOf,
  symbolOf,
  searchTextOf,
  type FunctionKey,
  type LineKey,
  type Place,
  type Places,
} from './places';
import { textOf } from './readTables';
import type { Selection } from './selection';
import { NO_SPREAD, spreadsOf, type Spread } from './spread';
import type { Callee, Cost, FunctionTime, LineTime, MpiCall, Rows, SourceLine } from './summary';
import { ALL_TIME, CPU_TIME, isCpuTime, isTime, SECONDS, type Frame, type Metric } from './tables';

const MOST_CALLEES = 5;
/** The kernel is under thousands of stacks, and the heaviest are enough to find its line. */
const MOST_PLACES = 200;
/** Fewer samples of a counter would give a ratio that is noise. */
const LEAST_COUNTED_SHARE = 0.005;

const sumAt = (places: readonly Place[], values: Float64Array): number =>
  sumOf(places, ({ index }) => values[index] ?? 0);

/** The row that a place's value goes to, or -1. */
type RowOf = (place: Place) => number;

export const parentOf: RowOf = ({ parent }) => parent?.index ?? -1;
export const functionOf: RowOf = (place) => place.function.index;
const symbolFunctionOf: RowOf = (place) => functionOf(symbolOf(place));
/** Code that is inlined from a library belongs to the function that it is inlined into. */
const ownerOf = (place: Place): Place => (place.symbol && place.parent && !place.isOwn ? ownerOf(place.parent) : place);
const ownerFunctionOf: RowOf = (place) => functionOf(ownerOf(place));
export const outermostFunctionOf: RowOf = (place) => (place.repeatsFunction ? -1 : functionOf(place));
const lineOf: RowOf = ({ line }) => line?.index ?? -1;
const outermostLineOf: RowOf = (place) => (place.isOwn && !place.repeatsLine ? lineOf(place) : -1);

function sumsByRow(values: Float64Array, rows: Int32Array, count: number): Float64Array {
  const sums = new Float64Array(count);
  for (let index = 0; index < rows.length; index++) {
    const row = rows[index] ?? -1;
    if (row >= 0) addAt(sums, row, values[index] ?? 0);
  }
  return sums;
}

export class Costs {
  /** Each place's cost, without and with that of its callees. */
  readonly self: Float64Array;
  private readonly total: Float64Array;
  readonly sum: number;
  readonly places: Places;

  /** Each place's cost in runs of a single rank, where MPI has nobody to wait for. */
  private readonly inSingleRanks = lazily(() =>
    this.selection.byPlace(
      this.isCharged,
      this.selection.runs.filter(({ run }) => run.size === 1),
    ),
  );

  private readonly events = lazily(() =>
    this.selection.source.profile.metrics
      .filter(({ unit }) => unit !== SECONDS)
      .map((event) => ({ event, values: this.selection.byPlace((metric) => metric === event) }))
      .map(({ event, values }) => ({ ...event, values, total: sumOf(values, Number) })),
  );

  /** `metric` is one of the profile's events, or CPU_TIME or ALL_TIME. */
  constructor(
    readonly selection: Selection,
    readonly metric: Metric,
  ) {
    this.places = selection.source.places;
    this.self = selection.byPlace(this.isCharged);
    this.total = this.self.slice();
    const parents = this.places.column(parentOf);
    let sum = 0;
    for (let index = parents.length - 1; index >= 0; index--) {
      const parent = parents[index] ?? -1;
      if (parent >= 0) addAt(this.total, parent, this.total[index] ?? 0);
      sum += this.self[index] ?? 0;
    }
    this.sum = sum;
  }

  private readonly isCharged = (metric: Metric): boolean => {
    if (this.metric === CPU_TIME) return isCpuTime(metric);
    return this.metric === ALL_TIME ? isTime(metric) : metric === this.metric;
  };

  /** Rows by symbol, as in perf's report: each one's cost includes the functions that are inlined into it. */
  readonly symbols = lazily(() => {
    const owned = groupBy(this.places.all, (place) => symbolOf(place).function);
    return this.functionsBy(symbolFunctionOf, (key) => owned.get(key) ?? []);
  });

  /** Rows by function, in which an inlined function has its own cost. */
  readonly functions = lazily(() => this.functionsBy(functionOf, ({ places }) => places));

  /** Rows by function, in which an inlined function has its own cost only if it is the user's. */
  readonly owners = lazily(() => {
    const owned = groupBy(this.places.all, (place) => ownerOf(place).function);
    return this.functionsBy(ownerFunctionOf, (key) => owned.get(key) ?? []);
  });

  readonly lines = lazily((): Rows<LineTime> =>
    this.rows(this.places.lines, lineOf, outermostLineOf, (key, cost) => this.lineRow(key, cost)),
  );

  readonly mpiCalls = lazily((): MpiCall[] => {
    const calls = new Map<string, { name: string; line: LineKey | undefined; index: number; places: Place[] }>();
    const indexes = new Int32Array(this.self.length).fill(-1);
    for (const place of this.places.all) {
      const { mpiCall: name, line } = place;
      if (name === undefined || !this.self[place.index]) continue;
      const call = getOrAdd(calls, `${name} ${line?.index}`, () => ({ name, line, index: calls.size, places: [] }));
      call.places.push(place);
      indexes[place.index] = call.index;
    }
    if (calls.size === 0) return [];
    const spreads = this.spreads(indexes, calls.size);
    const rows = [...calls.values()].map(({ name, line, index, places }) => ({
      name,
      ...(line && { ...sourceLineOf(line), text: textOf(line.file, line.line).text }),
      ...this.partOf(sumAt(places, this.self)),
      waitingSeconds: this.secondsOf(this.waitingAt(places)),
      ...(spreads[index] ?? NO_SPREAD),
    }));
    return rows.sort((a, b) => b.share - a.share);
  });

  /** All that a line calls, the user's own functions included. */
  calleesOf({ file, line }: SourceLine): Callee[] {
    const callees = new Map<string, number>();
    for (const { index, parent, function: callee, mpiCall } of this.places.all) {
      if (parent?.isOwn && !parent.repeatsLine && parent.line?.line === line && parent.line.file.path === file)
        addTo(callees, mpiCall ?? callee.name, this.total[index] ?? 0);
    }
    return this.calleesIn(callees);
  }

  /** The user's line that has most of these places' cost: one of the function's own, or else one that leads to it. */
  sourceOf(places: readonly Place[]): SourceLine | undefined {
    const heavy =
      places.length > MOST_PLACES ? heaviest(places, ({ index }) => this.total[index] ?? 0, MOST_PLACES) : places;
    const heaviestBy = (whereIs: (place: Place) => LineKey | Frame | undefined): SourceLine | undefined => {
      const costs = new Map<LineKey | Frame, number>();
      for (const place of heavy) {
        const at = whereIs(place);
        if (at?.file && at.line > 0) addTo(costs, at, this.total[place.index] ?? 0);
      }
      const [at] = largest(costs, ([, cost]) => cost) ?? [];
      return at?.file && { file: at.file.path, line: at.line };
    };
    // A library's own thread has no line of the user's, but the cluster may have the library's source.
    return heaviestBy(({ line }) => line) ?? heaviestBy(({ frame }) => (frame.file?.realPath ? frame : undefined));
  }

  private functionsBy(selfRowOf: RowOf, placesOf: (key: FunctionKey) => readonly Place[]): Rows<FunctionTime> {
    return this.rows(this.places.functions, selfRowOf, outermostFunctionOf, (key, cost) =>
      this.functionRow(key, placesOf(key), cost),
    );
  }

  /** Only the shares are worked out for all rows. A table shows few, and a profile may have a hundred thousand. */
  private rows<Key extends FunctionKey | LineKey, Row>(
    keys: readonly Key[],
    selfRowOf: RowOf,
    totalRowOf: RowOf,
    rowOf: (key: Key, cost: Cost) => Row,
  ): Rows<Row> {
    const selfRows = this.places.column(selfRowOf);
    const selves = sumsByRow(this.self, selfRows, keys.length);
    const totals = sumsByRow(this.total, this.places.column(totalRowOf), keys.length);
    return {
      length: keys.length,
      shareAt: (index) => (selves[index] ?? 0) / this.sum || 0,
      totalShareAt: (index) => (totals[index] ?? 0) / this.sum || 0,
      searchTextAt: (index) => searchTextOf(itemAt(keys, index)),
      make: (indexes) => {
        const positions = new Int32Array(keys.length).fill(-1);
        for (const [position, index] of indexes.entries()) positions[index] = position;
        const rows = new Int32Array(selfRows.length);
        for (let place = 0; place < rows.length; place++) {
          const row = selfRows[place] ?? -1;
          rows[place] = row < 0 ? -1 : (positions[row] ?? -1);
        }
        const spreads = this.spreads(rows, indexes.length);
        return indexes.map((index, position) => {
          const [{ seconds, share }, total] = [this.partOf(selves[index] ?? 0), this.partOf(totals[index] ?? 0)];
          const { min, mean, max, slowestRank } = spreads[position] ?? NO_SPREAD;
          const cost = {
            seconds,
            share,
            totalSeconds: total.seconds,
            totalShare: total.share,
            min,
            mean,
            max,
            slowestRank,
          };
          return rowOf(itemAt(keys, index), cost);
        });
      },
    };
  }

  private spreads(rows: Int32Array, count: number): Spread[] {
    return this.metric.unit === SECONDS ? spreadsOf(this.selection, this.isCharged, rows, count) : [];
  }

  private functionRow(
    { name, symbol, module, places }: FunctionKey,
    owned: readonly Place[],
    cost: Cost,
  ): FunctionTime {
    const counts = this.countsAt(owned);
    const [cycles = 0, instructions] = [counts?.cycles, counts?.instructions];
    const allCycles = this.events().find((event) => event.name === 'cycles')?.total ?? 0;
    const hasRatio = instructions !== undefined && cycles > LEAST_COUNTED_SHARE * allCycles;
    const inMpi = owned.filter(({ mpiCall }) => mpiCall !== undefined);
    return {
      name,
      symbol,
      module,
      ...cost,
      ...(counts && { counts }),
      selfSeconds: this.secondsOf(sumAt(places, this.self)),
      mpiSeconds: this.secondsOf(sumAt(inMpi, this.self)),
      isInlined: places.every((place) => place.symbol),
      isWaiting: name !== KERNEL && this.waitingAt(owned) > sumAt(owned, this.self) / 2,
      ...(hasRatio && { instructionsPerCycle: instructions / cycles }),
      ...this.sourceOf(places),
    };
  }

  private lineRow({ file, line, places }: LineKey, cost: Cost): LineTime {
    const callees = new Map<string, number>();
    for (const { spentIn, index } of places) if (spentIn !== undefined) addTo(callees, spentIn, this.self[index] ?? 0);
    const inKernel = places.filter(({ activity }) => activity === 'kernel');
    const counts = this.countsAt(places);
    return {
      file: file.path,
      line,
      ...textOf(file, line),
      ...cost,
      ...(counts && { counts }),
      spentIn: this.calleesIn(callees),
      kernelSeconds: this.secondsOf(sumAt(inKernel, this.self)),
      waitingSeconds: this.secondsOf(this.waitingAt(places)),
      stallSamples: 0,
    };
  }

  private countsAt(places: readonly Place[]): Record<string, number> | undefined {
    const counts = this.events().map(({ name, values }) => [name, sumAt(places, values)] as const);
    return counts.some(([, count]) => count > 0)
      ? Object.fromEntries(counts.filter(([, count]) => count > 0))
      : undefined;
  }

  private waitingAt(places: readonly Place[]): number {
    return sumOf(places, ({ index, isWaiting, mpiCall }) =>
      isWaiting ? (this.self[index] ?? 0) - (mpiCall === undefined ? 0 : (this.inSingleRanks()[index] ?? 0)) : 0,
    );
  }

  private calleesIn(callees: ReadonlyMap<string, number>): Callee[] {
    return heaviest([...callees], ([, value]) => value, MOST_CALLEES)
      .filter(([, value]) => value > 0)
      .map(([name, value]) => ({ name, ...this.partOf(value) }));
  }

  private partOf(value: number): { seconds: number; share: number } {
    return { seconds: this.secondsOf(value), share: value / this.sum || 0 };
  }

  private secondsOf(value: number): number {
    return this.metric.unit === SECONDS ? value : 0;
  }
}
