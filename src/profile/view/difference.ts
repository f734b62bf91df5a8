// Follows the baseline's call tree beside a result's, to say how much each call has changed.
import { groupBy } from '../../base/collections';
import { CallTree, type Call, type Direction } from '../callTree';
import type { Costs } from '../costs';
import { formatSeconds } from '../format';
import type { FunctionKey } from '../places';

/** More callees than this are too light to be shown. */
const MOST_CALLEES = 1000;

export interface Difference {
  readonly before: Costs;
  readonly after: Costs;
  readonly isNoise: (before: number, after: number) => boolean;
}

/** The baseline's calls at one place in the tree. */
export class EarlierCalls {
  private readonly byName: ReadonlyMap<string, readonly Call[]>;
  private readonly bySymbol: ReadonlyMap<string, readonly Call[]>;

  private constructor(
    private readonly difference: Difference,
    private readonly tree: CallTree,
    private readonly calls: readonly Call[],
  ) {
    this.byName = groupBy(calls, (call) => call.function.name);
    this.bySymbol = groupBy(calls, (call) => call.function.symbol);
  }

  static roots(difference: Difference, direction: Direction, isMatch?: (searchText: string) => boolean): EarlierCalls {
    const tree = new CallTree(difference.before, direction, isMatch);
    return new EarlierCalls(difference, tree, tree.childrenOf(undefined, MOST_CALLEES).heaviest);
  }

  under(call: Call): EarlierCalls {
    const earlier = this.find(call.function);
    const calls = earlier ? this.tree.childrenOf(earlier, MOST_CALLEES).heaviest : [];
    return new EarlierCalls(this.difference, this.tree, calls);
  }

  /** In seconds, and 0 where it is noise. */
  changeOf(call: Call): number {
    return this.changeBetween(this.find(call.function), call);
  }

  /** The baseline's calls that are not among `calls`, unless their time was only noise. */
  goneFrom(calls: readonly Call[]): { call: Call; change: number }[] {
    const staying = new Set(calls.map((call) => this.find(call.function)));
    return this.calls
      .map((call) => ({ call, change: staying.has(call) ? 0 : this.changeBetween(call, undefined) }))
      .filter(({ change }) => change !== 0);
  }

  /** A name has its parameters only in a run that has sampled an overload too, and a program may have been renamed. */
  private find({ name, symbol, module }: FunctionKey): Call | undefined {
    const { before, after } = this.difference;
    const namesakes = this.byName.get(name) ?? this.bySymbol.get(symbol) ?? [];
    return namesakes.find(
      ({ function: earlier }) =>
        earlier.module === module || (!before.places.hasModule(module) && !after.places.hasModule(earlier.module)),
    );
  }

  private changeBetween(earlier: Call | undefined, later: Call | undefined): number {
    const { before, after, isNoise } = this.difference;
    const then = earlier ? this.tree.weightOf(earlier) * before.sum : 0;
    const now = later ? this.tree.weightOf(later) * after.sum : 0;
    return isNoise(then, now) ? 0 : now - then;
  }
}

export const formatChange = (change: number, format = formatSeconds): string =>
  `${change > 0 ? '+' : ''}${format(change)}`;
