import { downloadResult } from '../app/results/download';
import { findResult } from '../app/results/store';
import { describeTransfer } from '../app/sync/questions';
import { isUnderWay } from '../profile/result';
import type { Context } from './context';

const PROGRESS_EVERY_MS = 1000;

export async function download({ cluster, output, signal }: Context, path: string, folder: string): Promise<void> {
  const loginNode = await cluster.connect(signal);
  const result = await findResult(loginNode, path, signal);
  if (isUnderWay(result)) cluster.log.warn(`That result is still ${result.state}, so the copy will lack its end.`);

  let printedAt = -Infinity;
  function onProgress(bytes: number, total: number): void {
    if (bytes < total && performance.now() - printedAt < PROGRESS_EVERY_MS) return;
    printedAt = performance.now();
    const text = `${cluster.name}: ${describeTransfer(bytes, total)} downloaded`;
    output.progress({ state: 'downloading', bytes, total }, text);
  }
  const copy = await downloadResult(loginNode, result, folder, onProgress, signal);
  output.line({ state: 'downloaded', result: result.path, copy }, `Downloaded to ${copy}, and its checksums match.`);
}
