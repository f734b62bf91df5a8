import * as vscode from 'vscode';

/** The panel's own page. All of its text arrives later, in messages, and so is never markup. */
export function panelHtml(webview: vscode.Webview, extensionUri: vscode.Uri): string {
  const url = (...path: string[]): string =>
    webview.asWebviewUri(vscode.Uri.joinPath(extensionUri, ...path)).toString();
  const own = webview.cspSource;
  return `<!doctype html>
<html lang="en">
  <head>
    <meta charset="utf-8">
    <meta http-equiv="Content-Security-Policy"
      content="default-src 'none'; style-src ${own}; script-src ${own}; frame-src http://*.localhost:*">
    <link rel="stylesheet" href="${url('media', 'panel.css')}">
  </head>
  <body>
    <section id="notice" role="status" hidden>
      <div class="spinner"></div>
      <div class="words"><h1></h1><p></p></div>
      <div class="actions"></div>
    </section>
    <script src="${url('dist', 'panel.js')}"></script>
  </body>
</html>`;
}
