import * as vscode from 'vscode';
import { nameOf } from '../../app/results/describe';
import type { Shown } from '../../app/results/shownResult';
import { readSetting } from '../../app/settings';
import { editorSettings } from '../kit/frontEnd';
import { choose } from '../kit/quickInput';
import { exportedPage } from './exportedPage';
import { headerFor } from './header';

async function htmlOf(shown: Shown, extensionUri: vscode.Uri): Promise<string> {
  const { report, baseline, state, view } = shown;
  const header = headerFor(shown);
  const read = async (path: string): Promise<string> =>
    new TextDecoder().decode(await vscode.workspace.fs.readFile(vscode.Uri.joinPath(extensionUri, path)));
  const result = {
    header: { ...header, actions: [], lead: header.lead && { ...header.lead, actions: [] } },
    state,
    files: { ...report.files, trials: undefined },
    baseline: baseline && view.viewed.baseline && { ...view.viewed.baseline, summary: baseline.files.summary },
    study: report.study,
    vendored: readSetting(editorSettings, 'vendoredCode'),
    isForGpus: report.isForGpus,
  };
  return exportedPage(result, await read('dist/exported.js'), await read('dist/exported.css'));
}

/** Asks for a format and a file. */
export async function exportResult(shown: Shown, extensionUri: vscode.Uri): Promise<void> {
  const { view, state, report } = shown;
  const name = nameOf(report.result);
  const formats = [
    { label: 'CSV', detail: "Every table's figures, under the filter", suffix: 'csv', make: () => view.toCsv(state) },
    {
      label: 'HTML',
      detail: "This view in one file for any browser, with the profile's paths and source lines",
      suffix: 'html',
      make: () => htmlOf(shown, extensionUri),
    },
  ];
  if (view.hasProfile)
    formats.push({
      label: 'speedscope',
      detail: 'The call stacks, under the filter',
      suffix: 'speedscope.json',
      make: () => view.toSpeedscope(report.result.name ?? name, state),
    });
  const format = await choose(formats, { placeHolder: 'Format to export' });
  if (!format) return;
  const folder = vscode.workspace.workspaceFolders?.[0]?.uri;
  const uri = await vscode.window.showSaveDialog({
    filters: { [format.label]: format.suffix.split('.').slice(-1) },
    ...(folder && { defaultUri: vscode.Uri.joinPath(folder, `${name}.${format.suffix}`) }),
  });
  if (uri) await vscode.workspace.fs.writeFile(uri, Buffer.from(await format.make()));
}
