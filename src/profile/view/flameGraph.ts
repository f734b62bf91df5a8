import { joinFacts } from '../../base/words';
import { CallTree, type Call } from '../callTree';
import type { Costs } from '../costs';
import { formatAmount, formatShare, titleOf } from '../format';
import { searchTextOf } from '../places';
import { EarlierCalls, formatChange, type Difference } from './difference';
import { hasOnlyNames, linkOf } from './links';
import type { FlameFrame, FlameGraph, ViewState } from './model';
import { matcherFor } from './table';
import { idOf } from './tree';

/** Of the graph's width. A narrower frame could not be clicked, and shows once its caller is zoomed in on. */
const LEAST_WIDTH = 0.004;

const trendOf = (change: number): FlameFrame['trend'] => (change === 0 ? 'same' : change < 0 ? 'faster' : 'slower');

export function flameGraphOf(costs: Costs, state: ViewState, difference?: Difference): FlameGraph {
  const tree = new CallTree(costs, 'topDown');
  const isMatch = matcherFor(state);
  const figuresOf = (share: number): string =>
    `${formatAmount(costs.metric, share * costs.sum)} · ${formatShare(share)}`;
  const all = { id: '', name: 'All', figures: figuresOf(1), activity: undefined, isMatch: false, link: undefined };
  const frames: FlameFrame[] = [{ ...all, depth: 0, left: 0, width: 1 }];

  function addFrame(call: Call, id: string, depth: number, left: number, width: number, change?: number): void {
    const name = titleOf(call.function);
    const activity = hasOnlyNames(costs) ? undefined : call.places[0]?.activity;
    const link = linkOf(costs, call);
    frames.push({
      id,
      name,
      figures: joinFacts([figuresOf(call.total), change && `${formatChange(change)} since the baseline`]),
      depth,
      left,
      width,
      activity,
      isMatch: isMatch?.(searchTextOf(call.function)) ?? false,
      trend: change === undefined ? undefined : trendOf(change),
      link,
    });
  }

  /** `whole` is the share that the graph's width stands for. */
  function addCallees(
    parent: Call | undefined,
    parentId: string,
    depth: number,
    start: number,
    whole: number,
    earlier?: EarlierCalls,
  ): void {
    const calls = tree.childrenOf(parent, 1 / LEAST_WIDTH).heaviest;
    const zoomed = calls.find((call) => `${state.zoom}/`.startsWith(`${idOf(parentId, call)}/`));
    const scale = zoomed?.total ?? whole;
    const wide = zoomed ? [zoomed] : calls.filter(({ total }) => total >= LEAST_WIDTH * whole);
    let left = start;
    for (const call of wide) {
      addFrame(call, idOf(parentId, call), depth, left, call.total / scale, earlier?.changeOf(call));
      addCallees(call, idOf(parentId, call), depth + 1, left, scale, earlier?.under(call));
      left += call.total / scale;
    }
  }
  addCallees(undefined, '', 1, 0, 1, difference && EarlierCalls.roots(difference, 'topDown'));

  const matching = isMatch && new CallTree(costs, 'topDown', isMatch);
  const caption = [
    difference && 'Frames with ▼ have become faster since the baseline, and those with ▲ slower.',
    matching && `The stacks through a matching function have ${figuresOf(matching.share)}.`,
  ]
    .filter(Boolean)
    .join(' ');
  return { kind: 'flameGraph', caption, frames: costs.sum > 0 ? frames : [] };
}
