import type * as vscode from 'vscode';
import type { Cluster } from '../../clusters/cluster';
import type { Listing } from '../../clusters/inventoryCache';
import { isUnderWay, nameOf, type Result } from '../../results/result';
import { reasonOf } from '../../workflows/results/problems';
import { actionRow, firstRows, row, staleRow } from '../tree/items';

const MOST_RESULTS = 100;
const ICONS: Readonly<Record<Result['state'], string>> = {
  queued: 'watch',
  running: 'loading~spin',
  complete: 'flame',
  partial: 'warning',
  failed: 'error',
};

export function describeResult({ state, tool, madeAt, record }: Result): string {
  const when = new Date(madeAt).toLocaleString([], { dateStyle: 'short', timeStyle: 'short' });
  return [state !== 'complete' && state, tool, when, record?.command].filter(Boolean).join(' · ');
}

export function resultRows(cluster: Cluster, { items, problem, takenAt }: Listing<Result>): vscode.TreeItem[] {
  function toRow(result: Result): vscode.TreeItem {
    // The time and the tool, which its name starts and ends with, are in the description.
    const label = result.record ? nameOf(result).replace(/^\d+-\d+-|-\w+-\w+$/g, '') : nameOf(result);
    const command = { title: 'Open Result', command: 'remoteProfiler.openResult', arguments: [{ cluster, result }] };
    const contextValue = isUnderWay(result) ? 'collection' : `result.${result.tool}`;
    const tooltip = [result.path, reasonOf(result, cluster.name)].filter(Boolean).join('\n');
    return Object.assign(row(label, ICONS[result.state], describeResult(result), tooltip), {
      command,
      contextValue,
      cluster,
      result,
    });
  }
  return [
    ...(problem ? [staleRow(problem, takenAt)] : []),
    ...(items.length === 0 && !problem ? [actionRow('Profile Program…', 'play', 'profileProgram', cluster)] : []),
    ...firstRows(items, MOST_RESULTS, toRow, 'Open Result… lists all'),
  ];
}
