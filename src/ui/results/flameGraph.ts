import * as vscode from 'vscode';
import { toSpeedscope, type FoldedStacks } from '../../profile/export';
import { createPanel } from '../kit/webview';

/** Opens the bundled speedscope. It is handed the profile directly, as it can fetch one only on a web page. */
export function showFlameGraph(
  name: string,
  stacks: FoldedStacks,
  extensionUri: vscode.Uri,
  column = vscode.ViewColumn.Active,
): void {
  const profile = Buffer.from(JSON.stringify(toSpeedscope(name, stacks))).toString('base64');
  const { Dark, HighContrast } = vscode.ColorThemeKind;
  const isDark = [Dark, HighContrast].includes(vscode.window.activeColorTheme.kind);

  const choices = `location.hash = '#localProfilePath=given&view=left-heavy';
localStorage['speedscope-color-scheme'] = '${isDark ? 'DARK' : 'LIGHT'}';
document.body.style.padding = 0;`;
  createPanel(extensionUri, 'remoteProfiler.flameGraph', 'Flame Graph', column, {
    styles: ['dist/speedscope/speedscope.css'],
    scripts: [
      { code: choices },
      { path: 'dist/speedscope/speedscope.js' },
      { code: `speedscope.loadFileFromBase64('profile.speedscope.json', '${profile}');` },
    ],
    allow: { 'script-src': "'wasm-unsafe-eval'", 'style-src': "'unsafe-inline'" },
  });
}
