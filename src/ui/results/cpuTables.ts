import { titleOf } from '../../results/compare';
import { formatSeconds, formatShare, workOf, type FunctionTime, type Summary } from '../../results/summary';
import type { Table } from './messages';

export function functionTable(title: string, { functions, ranks }: Summary, isWaiting: boolean): Table {
  const hasRanks = ranks.length > 1;
  const spread = ({ min, mean, max, slowestRank }: FunctionTime): string[] =>
    hasRanks ? [...[min, mean, max].map(formatSeconds), String(slowestRank)] : [];
  return {
    title,
    headings: ['Function', 'Time', 'Share', ...(hasRanks ? ['Min', 'Mean', 'Max', 'Slowest rank'] : [])],
    rows: functions
      .filter((each) => each.isWaiting === isWaiting)
      .map((each) => [
        each.share,
        titleOf(each),
        formatSeconds(each.seconds),
        formatShare(each.share),
        ...spread(each),
      ]),
  };
}

export function rankTable({ ranks }: Summary): Table {
  const most = ranks.reduce((largest, rank) => Math.max(largest, workOf(rank)), 1e-9);
  return {
    title: 'Ranks',
    headings: ['Rank', 'Working', 'Waiting', 'Threads'],
    rows: (ranks.length > 1 ? ranks : []).map((rank) => [
      workOf(rank) / most,
      String(rank.rank),
      formatSeconds(workOf(rank)),
      formatSeconds(rank.waitingSeconds),
      String(rank.threads || ''),
    ]),
  };
}
