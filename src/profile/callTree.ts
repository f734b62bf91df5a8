// Call stacks merged by function, from the callers down or from the callees up.
import { addAt, getOrAdd, heaviest, itemAt, sumOf } from '../base/collections';
import { functionOf, parentOf, type Costs } from './costs';
import { isMain } from './names';
import { wordsOf, type FunctionKey, type Place } from './places';
import { UNKNOWN } from './tables';

export type Direction = 'topDown' | 'bottomUp';

/** A function, as it is reached by one path. */
export interface Call {
  readonly function: FunctionKey;
  readonly places: readonly Place[];
  /** Where each place's cost is taken: at the place itself or, from the bottom up, where the path has started. */
  readonly origins: readonly Place[];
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

/** The hot path goes on while the next call has this much of the one before. */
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
  /** Of the places that have a cost: those with no caller, and each one's first callee and next sibling. */
  private readonly outermost: Place[] = [];
  private readonly firstCallee: Int32Array;
  private readonly nextSibling: Int32Array;

  /** With `isMatch`, it has only the stacks through a matching function or, from the bottom up, only such roots. */
  constructor(
    readonly costs: Costs,
    readonly direction: Direction,
    private readonly isMatch?: (words: string) => boolean,
  ) {
    const { all, functions } = costs.places;
    this.self = costs.self.slice();
    const [callers, repeats] = [costs.places.column(callerIndexOf), costs.places.column(repeatsOf)];
    if (isMatch && direction === 'topDown') {
      const [wanted, isUnder] = [functions.map((key) => isMatch(wordsOf(key))), new Uint8Array(all.length)];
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
      if (caller < 0) this.outermost.push(itemAt(all, index));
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

  /** The share of the stacks that it has. */
  get share(): number {
    return sumOf(this.outermost, ({ index }) => this.total[index] ?? 0) / this.costs.sum || 0;
  }

  /** What its calls are ranked by. */
  readonly weightOf = ({ self, total }: Pick<Call, 'self' | 'total'>): number =>
    this.direction === 'topDown' ? total : self;

  hasChildren({ places, origins }: Call): boolean {
    return this.direction === 'topDown'
      ? places.some(({ index }) => this.firstCallee[index] !== -1)
      : places.some((place, position) => callerOf(place) && this.total[origins[position]?.index ?? 0]);
  }

  /** Without `parent`, they are the roots. */
  childrenOf(parent: Call | undefined, most: number): Calls {
    if (!parent && this.direction === 'bottomUp') return this.functions(most);
    const { all } = this.costs.places;
    const groups = new Map<FunctionKey, { places: Place[]; origins: Place[] }>();
    function add(place: Place | undefined, origin = place): void {
      if (!place || !origin) return;
      const group = getOrAdd(groups, place.function, () => ({ places: [], origins: [] }));
      group.places.push(place);
      group.origins.push(origin);
    }
    if (!parent) for (const place of this.outermost) add(place);
    for (const [position, place] of parent?.places.entries() ?? []) {
      if (this.direction === 'bottomUp') add(callerOf(place), parent?.origins[position]);
      else for (let at = this.firstCallee[place.index] ?? -1; at >= 0; at = this.nextSibling[at] ?? -1) add(all[at]);
    }
    const calls = [...groups]
      .map(([key, { places, origins }]) => this.callOf(key, places, origins))
      .filter(({ total }) => total > 0);
    return {
      count: calls.length,
      self: sumOf(calls, ({ self }) => self),
      total: sumOf(calls, ({ total }) => total),
      heaviest: heaviest(calls, this.weightOf, most),
    };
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

  /** Every function is a root from the bottom up, so only the heaviest are made. They call each other, and have no total together. */
  private functions(most: number): Calls {
    const { places } = this.costs;
    const rows = this.costs.functions();
    const indexes: number[] = [];
    for (let index = 0; index < rows.length; index++)
      if (rows.totalShareAt(index) > 0 && (this.isMatch?.(rows.wordsAt(index)) ?? true)) indexes.push(index);
    const keys = heaviest(indexes, rows.shareAt, most).map((index) => itemAt(places.functions, index));
    return {
      count: indexes.length,
      self: sumOf(indexes, rows.shareAt),
      total: NaN,
      heaviest: keys.map((key) => this.callOf(key, key.places, key.places)).filter(({ total }) => total > 0),
    };
  }

  private callOf(key: FunctionKey, places: readonly Place[], origins: readonly Place[]): Call {
    let [self, total] = [0, 0];
    for (const { index, repeatsFunction } of origins) {
      self += this.self[index] ?? 0;
      if (this.direction === 'topDown' || !repeatsFunction) total += this.total[index] ?? 0;
    }
    // A path that only an inner turn of a recursion takes has its self all the same.
    return {
      function: key,
      places,
      origins,
      self: self / this.costs.sum,
      total: Math.max(self, total) / this.costs.sum,
    };
  }
}
