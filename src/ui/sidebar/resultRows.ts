import type { Cluster } from '../../app/clusters/cluster';
import type { Listing } from '../../app/listingCache';
import { describeResult, labellerFor } from '../../app/results/describe';
import { reasonOf } from '../../app/results/problems';
import { viewerKindOf } from '../../app/results/viewers';
import { isUnderWay, type Result } from '../../profile/result';
import { firstRows, Row, staleRows } from './rows';

const MOST_RESULTS = 100;
const ICONS: Readonly<Record<Result['state'], string>> = {
  queued: 'watch',
  running: 'loading~spin',
  complete: 'flame',
  partial: 'warning',
  failed: 'error',
};

export function resultRows(cluster: Cluster, listing: Listing<Result>): Row[] {
  const { items, problem } = listing;
  const labelOf = labellerFor(items.slice(0, MOST_RESULTS));
  function toRow(result: Result): Row {
    const more = [result.path, reasonOf(result, cluster.name)].filter(Boolean).join('\n');
    return new Row(labelOf(result), ICONS[result.state], {
      description: describeResult(result),
      more,
      kind: isUnderWay(result) ? undefined : `result.${viewerKindOf(result) ?? 'plain'}`,
      target: { cluster, result },
      onClick: 'openResult',
    });
  }
  return [
    ...staleRows(listing),
    ...(items.length === 0 && !problem
      ? [new Row('Profile Program…', 'play', { target: { cluster }, onClick: 'profileProgram' })]
      : []),
    ...firstRows(items, MOST_RESULTS, toRow, 'Open Result… lists all'),
  ];
}
