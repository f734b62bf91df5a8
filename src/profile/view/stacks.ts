// The two views of a call tree: rows that open, and a flame graph.
import { sumOf } from '../../base/collections';
import { joinFacts } from '../../base/words';
import { CallTree, type Call, type Calls, type Direction } from '../callTree';
import type { Costs } from '../costs';
import { formatAmount, formatShare, placeOf, titleOf } from '../format';
import { wordsOf } from '../places';
import { costColumns, searchFor } from './cpuTables';
import type { FlameFrame, FlameGraph, Grid, GridRow, Link, ViewState } from './model';
import { cellOf, ENOUGH_SHARE, foldedRow, matcherFor, MOST_ROWS, withoutNoise, type Column } from './table';

/** Of the graph's width. A narrower frame could not be clicked, and shows once its caller is zoomed in on. */
const LEAST_WIDTH = 0.004;

/** The stacks of format 1 have names alone. */
const hasOnlyNames = ({ selection }: Costs): boolean => selection.source.profile.files.length === 0;

const linkOf = (costs: Costs, { places, function: { name } }: Call): Link | undefined =>
  costs.sourceOf(places) ?? (hasOnlyNames(costs) ? searchFor(name) : undefined);

/** It stays the same under every filter. */
const idOf = (parentId: string, call: Call): string => `${parentId}/${call.function.index}`;

type Shares = Pick<Call, 'self' | 'total'>;

export function treeColumns({ metric, sum }: Costs): Column<Shares>[] {
  const measured = { ...metric, total: sum };
  return [
    ...costColumns<Shares>(measured, 'Self', ({ self }) => self),
    ...costColumns<Shares>(measured, 'Total', ({ total }) => total, true),
  ];
}

export type TreeRow = GridRow & Shares;

export function treeOf(costs: Costs, direction: Direction, state: ViewState): Grid & { rows: TreeRow[] } {
  const isMatch = matcherFor(state);
  const isTopDown = direction === 'topDown';
  const tree = new CallTree(costs, direction, isMatch);
  const callsUnder = (parent: Call | undefined, id: string): Calls =>
    tree.childrenOf(parent, MOST_ROWS + (state.extraRows[id] ?? 0) + 1);
  const roots = callsUnder(undefined, direction);
  const hotPath = roots.heaviest[0] ? tree.hotPath(roots.heaviest[0]) : [];
  const columns = treeColumns(costs);
  const cellsOf = (shares: Shares): string[] => columns.map((column) => cellOf(column, column.valueOf(shares)));
  const rows: TreeRow[] = [];

  function addRows(calls: Calls, parentId: string, depth: number, isParentHot: boolean): void {
    const enough = isMatch && depth === 0 ? Infinity : ENOUGH_SHARE * tree.weightOf(calls);
    const shown = withoutNoise(calls.heaviest, tree.weightOf, enough, state.extraRows[parentId]);
    for (const call of shown) {
      const { self, total, places } = call;
      const id = idOf(parentId, call);
      const isHot = isParentHot && hotPath[depth]?.function === call.function;
      const opensByItself = isHot && (depth < hotPath.length - 1 || depth === 0 || places.some(({ isOwn }) => isOwn));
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
        cells: cellsOf(call),
        link,
        depth,
        isOpen,
        isHot,
        self,
        total,
      });
      if (isOpen) addRows(callsUnder(call, id), id, depth + 1, isHot);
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
  addRows(roots, direction, 0, true);

  const searched = isMatch ? `Only the stacks through a matching function, which have ${formatShare(tree.share)}.` : '';
  return {
    kind: 'tree',
    caption: isTopDown
      ? searched
      : 'Under each function are its callers, with as much of its cost as came through them.',
    columns: [{ heading: 'Function' }, ...columns.map(({ heading }) => ({ heading }))],
    rows,
  };
}

export function flameGraphOf(costs: Costs, state: ViewState): FlameGraph {
  const tree = new CallTree(costs, 'topDown');
  const isMatch = matcherFor(state);
  const figuresOf = (share: number): string =>
    `${formatAmount(costs.metric, share * costs.sum)} · ${formatShare(share)}`;
  const all = { id: '', name: 'All', figures: figuresOf(1), activity: undefined, isMatch: false, link: undefined };
  const frames: FlameFrame[] = [{ ...all, depth: 0, left: 0, width: 1 }];

  function addFrame(call: Call, id: string, depth: number, left: number, width: number): void {
    const name = titleOf(call.function);
    const activity = hasOnlyNames(costs) ? undefined : call.places[0]?.activity;
    const link = linkOf(costs, call);
    frames.push({
      id,
      name,
      figures: figuresOf(call.total),
      depth,
      left,
      width,
      activity,
      isMatch: isMatch?.(wordsOf(call.function)) ?? false,
      link,
    });
  }

  /** `whole` is the share that the graph's width stands for. */
  function addCallees(parent: Call | undefined, parentId: string, depth: number, start: number, whole: number): void {
    const calls = tree.childrenOf(parent, 1 / LEAST_WIDTH).heaviest;
    const zoomed = calls.find((call) => `${state.zoom}/`.startsWith(`${idOf(parentId, call)}/`));
    const scale = zoomed?.total ?? whole;
    const wide = zoomed ? [zoomed] : calls.filter(({ total }) => total >= LEAST_WIDTH * whole);
    let left = start;
    for (const call of wide) {
      addFrame(call, idOf(parentId, call), depth, left, call.total / scale);
      addCallees(call, idOf(parentId, call), depth + 1, left, scale);
      left += call.total / scale;
    }
  }
  addCallees(undefined, '', 1, 0, 1);

  const matching = isMatch && new CallTree(costs, 'topDown', isMatch);
  const caption = matching ? `The stacks through a matching function have ${figuresOf(matching.share)}.` : '';
  return { kind: 'flameGraph', caption, frames: costs.sum > 0 ? frames : [] };
}
