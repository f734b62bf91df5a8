// Call stacks merged by function, from the callers down or from the callees up.
import { addAt, heaviest, itemAt, sumOf } from '../base/collections';
import { functionOf, outermostFunctionOf, parentOf, type Costs } from './costs';
import { isMain } from './names';
import { searchTextOf, type FunctionKey, type Place } from './places';
import { UNKNOWN } from './tables';

export type Direction = 'topDown' | 'bottomUp';

/** A function, as it is reached by one path. */
export interface Call {
  readonly function: FunctionKey;
  readonly places: readonly Place[];
  /** For each place, the place whose cost it shows: itself from the top down, or its path's root from the bottom up. */
  readonly origins: readonly number[];
  /** Shares of the metric. */
  readonly self: number;
  readonly total: number;
}

/** The calls under another, or the roots. */
export interface Calls extends Pick<Call, 'self' | 'total'> {
  readonly count: number;
  /** As many as were asked for, the heaviest first. */
  readonly heaviest: readonly Call[];
}

/** The hot path goes on while the next call has at least this share of the previous call's cost. */
const HOT_SHARE = 0.25;

/** In a library without symbols, a dozen frames in a row may have no name. They count as one. */
const isRepeat = ({ parent, frame, function: key }: Place): boolean =>
  parent?.function === key && frame.symbol.raw === UNKNOWN;

const withoutRepeats = (place: Place): Place =>
  place.parent && isRepeat(place) ? withoutRepeats(place.parent) : place;

/** What starts `main` is the same in every program, and would only push the tree to the right. */
const callerOf = ({ parent, frame }: Place): Place | undefined =>
  !parent || (!parent.line && isMain(frame.symbol)) ? undefined : withoutRepeats(parent);

const callerIndexOf = (place: Place): number => callerOf(place)?.index ?? -1;
const repeatsOf = (place: Place): number => Number(isRepeat(place));

export class CallTree {
  private readonly self: Float64Array;
  private readonly total: Float64Array;
  /** The tree of the places that have a cost: its roots, and each place's first callee and next sibling. */
  private readonly outermost: number[] = [];
  private readonly firstCallee: Int32Array;
  private readonly nextSibling: Int32Array;
  /** The sums by function that `childrenOf` reuses. It leaves them at zero. */
  private readonly selves: Float64Array;
  private readonly totals: Float64Array;

  /** With `isMatch`, it has only the stacks through a matching function or, from the bottom up, only such roots. */
  constructor(
    readonly costs: Costs,
    readonly direction: Direction,
    private readonly isMatch?: (searchText: string) => boolean,
  ) {
    const { all, functions } = costs.places;
    this.self = costs.self.slice();
    this.selves = new Float64Array(functions.length);
    this.totals = new Float64Array(functions.length);
    const [callers, repeats] = [costs.places.column(callerIndexOf), costs.places.column(repeatsOf)];
    if (isMatch && direction === 'topDown') {
      const [wanted, isUnder] = [functions.map((key) => isMatch(searchTextOf(key))), new Uint8Array(all.length)];
      const [parents, keys] = [costs.places.column(parentOf), costs.places.column(functionOf)];
      for (let index = 0; index < all.length; index++) {
        const parent = parents[index] ?? -1;
        if (wanted[keys[index] ?? 0] || (parent >= 0 && isUnder[parent])) isUnder[index] = 1;
        else this.self[index] = 0;
      }
    }
    this.total = this.self.slice();
    this.firstCallee = new Int32Array(all.length).fill(-1);
    this.nextSibling = new Int32Array(all.length);
    for (let index = all.length - 1; index >= 0; index--) {
      const caller = callers[index] ?? -1;
      const total = this.total[index];
      if (!total) continue;
      if (caller < 0) this.outermost.push(index);
      else if (repeats[index]) {
        for (const sums of [this.self, this.total]) {
          addAt(sums, caller, total);
          sums[index] = 0;
        }
      } else {
        addAt(this.total, caller, total);
        this.nextSibling[index] = this.firstCallee[caller] ?? -1;
        this.firstCallee[caller] = index;
      }
    }
  }

  /** The share of the metric that the tree holds. A search makes it less than 1. */
  get share(): number {
    return sumOf(this.outermost, (index) => this.total[index] ?? 0) / this.costs.sum || 0;
  }

  /** What its calls are ranked by. */
  readonly weightOf = ({ self, total }: Pick<Call, 'self' | 'total'>): number =>
    this.direction === 'topDown' ? total : self;

  hasChildren({ places, origins }: Call): boolean {
    return this.direction === 'topDown'
      ? places.some(({ index }) => this.firstCallee[index] !== -1)
      : places.some((place, position) => callerOf(place) && this.total[origins[position] ?? 0]);
  }

  /** Without `parent`, these are the roots. There may be thousands, so only the `most` heaviest are made. */
  childrenOf(parent: Call | undefined, most: number): Calls {
    const { places, sum } = this.costs;
    const [keys, outermost] = [places.column(functionOf), places.column(outermostFunctionOf)];
    const { selves, totals } = this;
    const found: number[] = [];
    this.eachStep(parent, (place, origin) => {
      const key = keys[place] ?? 0;
      const self = this.self[origin] ?? 0;
      const total = this.direction === 'topDown' || outermost[origin] !== -1 ? (this.total[origin] ?? 0) : 0;
      if (self + total > 0 && !selves[key] && !totals[key]) found.push(key);
      addAt(selves, key, self);
      addAt(totals, key, total);
    });

    const selfOf = (key: number): number => (selves[key] ?? 0) / sum;
    // A path that only a recursive call takes has no total of its own, so its self stands in.
    const totalOf = (key: number): number => Math.max(selfOf(key), (totals[key] ?? 0) / sum);
    const areRoots = !parent && this.direction === 'bottomUp';
    const { isMatch } = this;
    const wanted =
      areRoots && isMatch ? found.filter((key) => isMatch(searchTextOf(itemAt(places.functions, key)))) : found;
    const calls = heaviest(wanted, this.direction === 'topDown' ? totalOf : selfOf, most).map((key) => ({
      function: itemAt(places.functions, key),
      places: [] as Place[],
      origins: [] as number[],
      self: selfOf(key),
      total: totalOf(key),
    }));
    // Roots from the bottom up call each other, and so have no total together.
    const figures = {
      count: wanted.length,
      self: sumOf(wanted, selfOf),
      total: areRoots ? NaN : sumOf(wanted, totalOf),
    };
    for (const key of found) selves[key] = totals[key] = 0;

    const byKey = new Map(calls.map((call) => [call.function.index, call]));
    function join(place: number, origin: number): void {
      const call = byKey.get(keys[place] ?? 0);
      call?.places.push(itemAt(places.all, place));
      call?.origins.push(origin);
    }
    if (areRoots) for (const call of calls) for (const { index } of call.function.places) join(index, index);
    else this.eachStep(parent, join);
    return { ...figures, heaviest: calls };
  }

  /** From the top down it ends where it leaves the user's code, since the inside of a library seldom helps. */
  hotPath(root = this.childrenOf(undefined, 1).heaviest[0]): Call[] {
    const path: Call[] = [];
    for (let call = root; call;) {
      path.push(call);
      const [next] = this.childrenOf(call, 1).heaviest;
      call = next && this.weightOf(next) >= HOT_SHARE * this.weightOf(call) ? next : undefined;
    }
    const lastOwn = path.findLastIndex(({ places }) => places.some(({ isOwn }) => isOwn));
    return this.direction === 'topDown' && lastOwn >= 0 ? path.slice(0, lastOwn + 2) : path;
  }

  /** Calls `visit` with the index of each place that is one step on from `call`, and that of its origin. */
  private eachStep(call: Call | undefined, visit: (place: number, origin: number) => void): void {
    const { firstCallee, nextSibling, total } = this;
    if (this.direction === 'topDown') {
      if (!call) for (const place of this.outermost) visit(place, place);
      for (const origin of call?.origins ?? [])
        for (let place = firstCallee[origin] ?? -1; place >= 0; place = nextSibling[place] ?? -1) visit(place, place);
    } else if (call) {
      const callers = this.costs.places.column(callerIndexOf);
      for (const [position, { index }] of call.places.entries()) {
        const caller = callers[index] ?? -1;
        if (caller >= 0) visit(caller, call.origins[position] ?? 0);
      }
    } else for (let place = 0; place < total.length; place++) if (total[place]) visit(place, place);
  }
}
