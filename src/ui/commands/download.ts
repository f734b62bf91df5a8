import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { homedir } from 'node:os';
import { join, posix } from 'node:path';
import * as vscode from 'vscode';
import { Problem } from '../../base/problem';
import type { Cluster } from '../../clusters/cluster';
import { nameOf } from '../../results/result';
import { compareVersions, findInstallations, isNsightTool } from '../../workflows/nsight/installations';
import { download } from '../../workflows/results/download';
import { listReports, readSummary } from '../../workflows/results/store';
import { withProgress } from '../cancellation';
import { inform } from '../inform';
import { confirm } from '../prompter';
import { chooseResult } from '../results/choice';
import { readNsightDirectories } from '../settings';
import { pickOne, type Services, type Target } from './target';

export async function downloadResult(services: Services, target: Target): Promise<void> {
  const chosen = await chooseResult(services, target, 'Result to download');
  const copy = chosen && (await askAndDownload(chosen.cluster, chosen.result.path));
  if (copy) inform(`Downloaded to ${copy}, and its checksums match.`);
}

export async function openInNsight(services: Services, target: Target): Promise<void> {
  const chosen = await chooseResult(services, target, 'Result to open in Nsight', ({ tool }) => isNsightTool(tool));
  if (!chosen || !isNsightTool(chosen.result.tool)) return;
  const { cluster, result } = chosen;
  const name = `${result.tool}-ui`;
  const [newest] = await findInstallations(chosen.result.tool, [name], readNsightDirectories(), cluster.computer);
  if (!newest) throw new Problem('nsight-missing', { place: 'this computer', tool: name });

  const [reports, summary] = await withProgress(cluster.name, 'listing the reports', (signal) =>
    Promise.all([
      listReports(cluster, result, signal),
      result.hasSummary ? readSummary(cluster, result, signal) : undefined,
    ]),
  );
  if (reports.length === 0)
    throw new Problem('result-unreadable', { place: cluster.name, path: result.path, words: 'it has no report' });
  if (newest.version !== undefined && compareVersions(newest.version, summary?.version) < 0) {
    const detail = `The report is from ${summary?.version ?? ''}, and the newest here is ${newest.version}. It may not open, or lack parts.`;
    if (!(await confirm(`Your ${name} is older than this report.`, detail, 'Open Anyway'))) return;
  }

  const items = reports.map((path) => ({ label: posix.relative(posix.dirname(result.path), path), path }));
  const report = await pickOne(items, 'The rank whose report to open');
  const copy = report && (await askAndDownload(cluster, report.path, posix.dirname(report.label)));
  if (!copy) return;
  const gui = spawn(newest.program, [copy], { detached: true, stdio: 'ignore' });
  gui.unref();
  await once(gui, 'spawn');
}

/** Resolves with the path of the copy, or with undefined if the user names no folder. */
async function askAndDownload(cluster: Cluster, path: string, subfolder = '.'): Promise<string | undefined> {
  const options = { canSelectFolders: true, canSelectFiles: false, defaultUri: vscode.Uri.file(homedir()) };
  const [parent] = (await vscode.window.showOpenDialog({ ...options, openLabel: 'Download Here' })) ?? [];
  if (!parent) return undefined;
  const folder = join(parent.fsPath, subfolder);
  const megabytes = (bytes: number): string => (bytes / 1e6).toFixed(0);
  await withProgress(cluster.name, `listing the files of ${nameOf({ path })}`, (signal, report) => {
    const onProgress = (bytes: number, total: number): void =>
      report(`downloading, ${megabytes(bytes)} of ${megabytes(total)} MB`);
    return download(cluster, path, folder, onProgress, signal);
  });
  return join(folder, posix.basename(path));
}
