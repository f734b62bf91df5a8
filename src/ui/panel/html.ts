import type * as vscode from 'vscode';
import { resourceUrl } from '../resourceUrl';

/** The panel's own page. All of its text arrives later, in messages, and so is never markup. */
export function panelHtml(webview: vscode.Webview, extensionUri: vscode.Uri): string {
  const own = webview.cspSource;
  return `<!doctype html>
<html lang="en">
  <head>
    <meta charset="utf-8">
    <meta http-equiv="Content-Security-Policy"
      content="default-src 'none'; style-src ${own}; script-src ${own}; frame-src http://*.localhost:*">
    <link rel="stylesheet" href="${resourceUrl(webview, extensionUri, 'media/panel.css')}">
  </head>
  <body>
    <section id="notice" role="status" hidden>
      <div class="spinner"></div>
      <div class="words"><h1></h1><p></p></div>
      <div class="actions"></div>
    </section>
    <script src="${resourceUrl(webview, extensionUri, 'dist/panel.js')}"></script>
  </body>
</html>`;
}
