// A call tree, as rows that open.
import { sumOf } from '../../base/collections';
import { joinFacts } from '../../base/words';
import { CallTree, type Call, type Calls, type Direction } from '../callTree';
import type { Costs } from '../costs';
import { formatShare, placeOf, titleOf } from '../format';
import { costColumns } from './columns';
import { EarlierCalls, formatChange, type Difference } from './difference';
import { linkOf } from './links';
import type { Grid, GridRow, ViewState } from './model';
import {
  cellOf,
  ENOUGH_SHARE,
  foldedRow,
  LEAST_SHARE,
  matcherFor,
  MOST_ROWS,
  withoutNoise,
  type Column,
} from './table';

/** A call's id, which stays the same under every filter. */
export const idOf = (parentId: string, call: Call): string => `${parentId}/${call.function.index}`;

type Shares = Pick<Call, 'self' | 'total'>;

export function treeColumns({ metric, sum }: Costs): Column<Shares>[] {
  const measured = { ...metric, total: sum };
  return [
    ...costColumns<Shares>(measured, 'Self', ({ self }) => self),
    ...costColumns<Shares>(measured, 'Total', ({ total }) => total, true),
  ];
}

export type TreeRow = GridRow & Shares;

export function treeOf(
  costs: Costs,
  direction: Direction,
  state: ViewState,
  difference?: Difference,
): Grid & { rows: TreeRow[] } {
  const isMatch = matcherFor(state);
  const isTopDown = direction === 'topDown';
  const tree = new CallTree(costs, direction, isMatch);
  const callsUnder = (parent: Call | undefined, id: string): Calls =>
    tree.childrenOf(parent, MOST_ROWS + (state.extraRows[id] ?? 0) + 1);
  const roots = callsUnder(undefined, direction);
  const hotPath = roots.heaviest[0] ? tree.hotPath(roots.heaviest[0]) : [];
  const columns = treeColumns(costs);
  const cellsOf = (shares: Shares, change = 0): string[] => [
    ...columns.map((column) => cellOf(column, column.valueOf(shares))),
    ...(difference ? [change === 0 ? '' : formatChange(change)] : []),
  ];
  const rows: TreeRow[] = [];

  /** Whether the hot path's last call opens. A library's inside stays closed, and so do callees that are all noise. */
  const isWorthOpening = ({ self, total, places }: Call, depth: number): boolean =>
    (depth === 0 || places.some(({ isOwn }) => isOwn)) && (!isTopDown || total - self >= LEAST_SHARE);

  function addRows(calls: Calls, parentId: string, depth: number, isParentHot: boolean, earlier?: EarlierCalls): void {
    const enough = isMatch && depth === 0 ? Infinity : ENOUGH_SHARE * tree.weightOf(calls);
    const heavy = new Set(withoutNoise(calls.heaviest, tree.weightOf, enough, state.extraRows[parentId]));
    // A call that a fix has made light is what the user looks for.
    const shown = calls.heaviest.filter((call) => heavy.has(call) || earlier?.changeOf(call));
    for (const call of shown) {
      const { self, total, places } = call;
      const id = idOf(parentId, call);
      const isHot = isParentHot && hotPath[depth]?.function === call.function;
      const opensByItself = isHot && (depth < hotPath.length - 1 || isWorthOpening(call, depth));
      const isOpen = tree.hasChildren(call) ? (state.open[id] ?? opensByItself) : undefined;
      const link = linkOf(costs, call);
      const detail = joinFacts([
        places.every(({ symbol }) => symbol) && 'inlined',
        link && 'file' in link && placeOf(link),
      ]);
      const name = titleOf(call.function);
      rows.push({
        id,
        name,
        detail,
        share: tree.weightOf(call),
        cells: cellsOf(call, earlier?.changeOf(call)),
        link,
        depth,
        isOpen,
        isHot,
        self,
        total,
      });
      if (isOpen) addRows(callsUnder(call, id), id, depth + 1, isHot, earlier?.under(call));
    }
    // Where the list is cut, a call that is not in it may only be light.
    const gone = earlier && calls.heaviest.length === calls.count ? earlier.goneFrom(calls.heaviest) : [];
    for (const { call, change } of gone) {
      const none = { self: 0, total: 0 };
      const name = titleOf(call.function);
      rows.push({
        id: `${idOf(parentId, call)} gone`,
        name,
        detail: 'gone',
        share: 0,
        cells: cellsOf(none, change),
        depth,
        ...none,
      });
    }
    if (shown.length === calls.count) return;
    const restOf = (figure: keyof Shares): number => Math.max(0, calls[figure] - sumOf(shown, (call) => call[figure]));
    const shares = { self: restOf('self'), total: restOf('total') };
    rows.push({
      ...foldedRow(parentId, calls.count - shown.length, 'function', state),
      ...shares,
      cells: cellsOf(shares),
      depth,
    });
  }
  addRows(roots, direction, 0, true, difference && EarlierCalls.roots(difference, direction, isMatch));

  const searched = isMatch ? `Only the stacks through a matching function, which have ${formatShare(tree.share)}.` : '';
  return {
    kind: 'tree',
    caption: isTopDown
      ? searched
      : 'Under each function are its callers, with as much of its cost as came through them.',
    columns: [
      { heading: 'Function' },
      ...columns.map(({ heading }) => ({ heading })),
      ...(difference ? [{ heading: 'Change' }] : []),
    ],
    rows,
  };
}
