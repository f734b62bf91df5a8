import { randomBytes } from 'node:crypto';
import * as vscode from 'vscode';
import { toSpeedscope } from '../../results/export';
import { resourceUrl } from '../resourceUrl';

/** Opens the bundled speedscope. It is handed the profile directly, as it can fetch one only on a web page. */
export function showFlameGraph(
  name: string,
  stacks: string,
  extensionUri: vscode.Uri,
  column = vscode.ViewColumn.Active,
): void {
  const root = vscode.Uri.joinPath(extensionUri, 'dist', 'speedscope');
  const options = { enableScripts: true, localResourceRoots: [root] };
  const { webview } = vscode.window.createWebviewPanel('remoteProfiler.flameGraph', 'Flame Graph', column, options);
  const [own, nonce] = [webview.cspSource, randomBytes(16).toString('hex')];
  const profile = Buffer.from(JSON.stringify(toSpeedscope(name, stacks))).toString('base64');
  const { Dark, HighContrast } = vscode.ColorThemeKind;
  const isDark = [Dark, HighContrast].includes(vscode.window.activeColorTheme.kind);

  webview.html = `<!doctype html>
<html lang="en">
  <meta charset="utf-8">
  <meta http-equiv="Content-Security-Policy"
    content="default-src 'none'; script-src 'nonce-${nonce}' 'wasm-unsafe-eval'; style-src ${own} 'unsafe-inline'; font-src ${own}">
  <link rel="stylesheet" href="${resourceUrl(webview, root, 'speedscope.css')}">
  <body style="padding: 0">
    <script nonce="${nonce}">
      location.hash = '#localProfilePath=given&view=left-heavy';
      localStorage['speedscope-color-scheme'] = '${isDark ? 'DARK' : 'LIGHT'}';
    </script>
    <script nonce="${nonce}" src="${resourceUrl(webview, root, 'speedscope.js')}"></script>
    <script nonce="${nonce}">speedscope.loadFileFromBase64('profile.speedscope.json', '${profile}');</script>
  </body>
</html>`;
}
