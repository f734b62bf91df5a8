// What the editor says of a hot line: beside it, after it, and in its hover.
import { posix } from 'node:path';
import { joinFacts } from '../../base/words';
import { describeCost, describeCallee, formatAmount, formatSeconds, formatShare, nameOfCost } from '../format';
import { listOf, type LineTime, type MetricTotal, type Summary } from '../summary';
import { describeFilter } from './answer';
import { formatChange } from './difference';
import type { ViewState } from './model';
import type { ProfileView } from './profileView';
import { LEAST_SHARE } from './table';

/** The hottest first. */
export const hotLinesOf = (view: ProfileView, state: ViewState): LineTime[] =>
  listOf(view.figures(state).lines(), LEAST_SHARE).filter(({ totalShare }) => totalShare >= LEAST_SHARE);

/** Whether a line is hot only through the user's own functions that it calls. */
export const isCallOnly = ({ share }: LineTime): boolean => share < LEAST_SHARE;

/** The percentage that fits in the gutter. */
export const badgeOf = (hot: LineTime): string =>
  String(Math.round(100 * (isCallOnly(hot) ? hot.totalShare : hot.share)));

export function noteAfter(metric: MetricTotal, hot: LineTime, isStale: boolean): string {
  const total =
    hot.totalShare - hot.share >= LEAST_SHARE || isCallOnly(hot) ? `${formatShare(hot.totalShare)} with its calls` : '';
  if (isStale) return `stale: the old line ${hot.line} took ${isCallOnly(hot) ? total : describeCost(metric, hot)}`;
  return joinFacts([
    ...(isCallOnly(hot) ? [] : [describeCost(metric, hot), formatShare(hot.share), describeCallee(hot)]),
    total,
  ]);
}

/** A line is known by its text, since an edit above it changes its number. */
function sameLineIn({ lines }: Summary, hot: LineTime): LineTime | undefined {
  const alike = lines.filter(({ text, ordinal, line }) =>
    hot.text === '' ? line === hot.line : text === hot.text && ordinal === hot.ordinal,
  );
  const hasFile = lines.some(({ file }) => file === hot.file);
  return alike.find(({ file }) => (hasFile ? file === hot.file : posix.basename(file) === posix.basename(hot.file)));
}

function describeChange({ viewed: { summary, baseline } }: ProfileView, hot: LineTime): string | undefined {
  if (!baseline || summary.seconds === 0 || hot.stallSamples > 0) return undefined;
  const [before, now] = [baseline.summary, summary].map((each) => sameLineIn(each, hot)?.totalSeconds);
  if (now === undefined) return undefined;
  if (before === undefined) return `This line is new, or had no samples, in ${baseline.title}.`;
  return `${formatChange(now - before)}. Its total CPU time in the whole run was ${formatSeconds(before)} in ${baseline.title}, and is now ${formatSeconds(now)}.`;
}

/** The rows of a line's hover. */
export function factsOfLine(view: ProfileView, state: ViewState, hot: LineTime): [heading: string, text: string][] {
  const { metric, costs, wall } = view.figures(state);
  const part = (share: number): string => `${formatAmount(metric, share * metric.total)} (${formatShare(share)})`;
  const hasSpread = costs && wall().ranks.length > 1 && hot.max > 0;
  const facts = {
    Self: `${describeCost(metric, hot)} (${formatShare(hot.share)} of the ${nameOfCost(metric, hot)})`,
    Total: costs && view.viewed.summary.hasStacks && part(hot.totalShare),
    Calls: costs
      ?.calleesOf(hot)
      .map(({ name, share }) => `${name} ${part(share)}`)
      .join(', '),
    Ranks:
      hasSpread &&
      `min ${formatSeconds(hot.min)}, mean ${formatSeconds(hot.mean)}, max ${formatSeconds(hot.max)} on rank ${hot.slowestRank}`,
    Filter: describeFilter(view.filter(state)),
    Change: describeChange(view, hot),
  };
  return Object.entries(facts).flatMap(([heading, text]): [string, string][] => (text ? [[heading, text]] : []));
}
