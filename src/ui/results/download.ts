import { homedir } from 'node:os';
import { join, posix } from 'node:path';
import * as vscode from 'vscode';
import { downloadInto } from '../../app/results/download';
import { findDesktopReports, viewerKindOf } from '../../app/results/viewers';
import { readSetting } from '../../app/settings';
import { rootOf } from '../../profile/result';
import { editorSettings } from '../kit/frontEnd';
import { inform } from '../kit/notifications';
import { pickOne } from '../kit/quickInput';
import type { Target } from '../kit/target';
import type { Uses } from '../services';
import { chooseResult } from './choice';

type Deps = Uses<'clusters' | 'frontEnd'>;

export async function downloadResult({ clusters, frontEnd }: Deps, target: Target): Promise<void> {
  const chosen = await chooseResult(clusters, target, 'Result to download');
  const folder = chosen && (await askForFolder());
  if (!chosen || !folder) return;
  inform(
    `Downloaded to ${await downloadInto(frontEnd, chosen.cluster, chosen.result.path, folder)}, and its checksums match.`,
  );
}

export async function openInNsight({ clusters, frontEnd }: Deps, target: Target): Promise<void> {
  const chosen = await chooseResult(
    clusters,
    target,
    'Result to open in Nsight',
    (result) => viewerKindOf(result) === 'desktop',
  );
  if (!chosen) return;
  const { cluster, result } = chosen;
  const found = await findDesktopReports(frontEnd, cluster, result, readSetting(editorSettings, 'nsightDirectories'));
  if (!found) return;

  const items = found.reports.map((path) => ({ label: posix.relative(posix.dirname(rootOf(result)), path), path }));
  const report = await pickOne(items, 'The rank whose report to open');
  const folder = report && (await askForFolder());
  if (report && folder)
    await found.open(await downloadInto(frontEnd, cluster, report.path, join(folder, posix.dirname(report.label))));
}

async function askForFolder(): Promise<string | undefined> {
  const [folder] =
    (await vscode.window.showOpenDialog({
      canSelectFolders: true,
      canSelectFiles: false,
      defaultUri: vscode.Uri.file(homedir()),
      openLabel: 'Download Here',
    })) ?? [];
  return folder?.fsPath;
}
