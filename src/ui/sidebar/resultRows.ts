import type { Cluster } from '../../app/clusters/cluster';
import type { Listing } from '../../app/listingCache';
import { describeResult, nameOf } from '../../app/results/describe';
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
  function toRow(result: Result): Row {
    // The time and the tool, which its name starts and ends with, are in the description.
    const label = result.record ? nameOf(result).replace(/^\d+-\d+-|-\w+-\w+$/g, '') : nameOf(result);
    const more = [result.path, reasonOf(result, cluster.name)].filter(Boolean).join('\n');
    return new Row(label, ICONS[result.state], {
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
