// What the view says first: where the wall time has gone, and what stands out.
import { largest } from '../../base/collections';
import { joinFacts, sentence } from '../../base/words';
import { describeRanks } from '../ending';
import type { Figures } from '../figures';
import {
  ACTIVITY_NAMES,
  describeCallee,
  formatSeconds,
  formatShare,
  nameOfCost,
  nameOfThread,
  placeOf,
} from '../format';
import { describeAdvice } from '../gpu';
import { ACTIVITIES } from '../places';
import type { Filter } from '../selection';
import { lineIn, type Finding, type Summary } from '../summary';
import { searchFor } from './links';
import type { Answer, Statement } from './model';
import { LEAST_SHARE } from './table';

const MOST_FINDINGS = 3;

/** Empty when nothing is filtered. */
export function describeFilter({ range, ranks, threads }: Filter): string {
  const [thread = 0] = threads ?? [];
  return joinFacts([
    range && `${formatSeconds(range[0])} to ${formatSeconds(range[1])}`,
    ranks && describeRanks([...ranks]),
    threads && (threads.size > 1 ? `${threads.size} threads` : nameOfThread(thread).toLowerCase()),
  ]);
}

function statementOf(finding: Pick<Finding, 'text' | 'file' | 'line'>): Statement {
  const to = lineIn(finding);
  return { text: finding.text, ...(to && { link: { label: placeOf(to), to } }) };
}

function hottestLineIn({ lines, metric }: Figures): Statement[] {
  const rows = lines();
  const index = largest(Array(rows.length).keys(), rows.shareAt);
  const [hot] = index === undefined ? [] : rows.make([index]);
  if (!hot || hot.share < LEAST_SHARE) return [];
  const figures = [
    `with ${formatShare(hot.share)} of the ${nameOfCost(metric, hot)}`,
    describeCallee(hot)?.replace(/^/, 'mostly '),
  ];
  return [statementOf({ ...hot, text: `The hottest line is ${placeOf(hot)}, ${figures.filter(Boolean).join(', ')}.` })];
}

/** The findings and notes. They ignore the filter, so `figures` must be those of the whole run. */
export function statementsOf({ findings, advice, notes }: Summary, figures: Figures): Omit<Answer, 'breakdown'> {
  const advised = advice.slice(0, 1).map((each): Statement => {
    const to = searchFor(each.kernel);
    return {
      text: `${describeAdvice(each)}: ${each.text.replace(/(?<=\D\.).*/, '')}`,
      ...(to && { link: { label: each.kernel, to } }),
    };
  });
  const all = [...findings.map(statementOf), ...advised, ...hottestLineIn(figures)];
  return {
    findings: all.slice(0, MOST_FINDINGS),
    notes: [...all.slice(MOST_FINDINGS), ...notes.map((text) => ({ text }))],
  };
}

export function breakdownOf({ wall }: Figures, filter: Filter): Answer['breakdown'] {
  const { time } = wall();
  if (!time) return undefined;
  const parts = ACTIVITIES.map((activity) => {
    const share = time.activities[activity] / time.wallSeconds || 0;
    return { activity, name: sentence(ACTIVITY_NAMES[activity]), share, figures: formatShare(share) };
  });
  return {
    caption: joinFacts([`Wall time ${formatSeconds(time.wallSeconds)}`, describeFilter(filter)]),
    parts: parts.filter(({ share }) => share >= LEAST_SHARE),
  };
}
