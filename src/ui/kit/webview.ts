import { randomBytes } from 'node:crypto';
import * as vscode from 'vscode';

/** A page of ours. Its paths start at the extension's folder. */
export interface Page {
  readonly styles: readonly string[];
  readonly scripts: readonly ({ readonly path: string } | { readonly code: string })[];
  /** Fixed markup. Text from a cluster or a program arrives later, in messages, and so is never markup. */
  readonly body?: string;
  readonly bodyClass?: string;
  /** More sources for its Content-Security-Policy, by directive. */
  readonly allow?: Readonly<Record<string, string>>;
  readonly options?: vscode.WebviewOptions & vscode.WebviewPanelOptions;
}

const optionsFor = (extensionUri: vscode.Uri, page: Page): NonNullable<Page['options']> => ({
  enableScripts: true,
  localResourceRoots: ['dist', 'media'].map((folder) => vscode.Uri.joinPath(extensionUri, folder)),
  ...page.options,
});

export function createPanel(
  extensionUri: vscode.Uri,
  viewType: string,
  title: string,
  place: Parameters<typeof vscode.window.createWebviewPanel>[2],
  page: Page,
): vscode.WebviewPanel {
  return fillPanel(
    vscode.window.createWebviewPanel(viewType, title, place, optionsFor(extensionUri, page)),
    extensionUri,
    page,
  );
}

/** Fills a panel that VS Code has restored. Its options still name the folders of the version that made it. */
export function refillPanel(panel: vscode.WebviewPanel, extensionUri: vscode.Uri, page: Page): vscode.WebviewPanel {
  panel.webview.options = optionsFor(extensionUri, page);
  return fillPanel(panel, extensionUri, page);
}

/** The tabs of one kind of panel. After a reload, a tab has no panel until it is first shown. */
export function tabsOf(viewType: string): vscode.Tab[] {
  return vscode.window.tabGroups.all
    .flatMap(({ tabs }) => tabs)
    .filter(({ input }) => input instanceof vscode.TabInputWebview && input.viewType.endsWith(viewType));
}

/** Call this only once for a panel. When its HTML is replaced in quick succession, VS Code may keep showing the old one. */
function fillPanel(
  panel: vscode.WebviewPanel,
  extensionUri: vscode.Uri,
  { styles, scripts, body = '', bodyClass = '', allow = {} }: Page,
): vscode.WebviewPanel {
  const { webview } = panel;
  const url = (path: string): string => webview.asWebviewUri(vscode.Uri.joinPath(extensionUri, path)).toString();
  const nonce = randomBytes(16).toString('hex');
  const sources: Record<string, string> = {
    'default-src': "'none'",
    'style-src': webview.cspSource,
    'font-src': webview.cspSource,
    'script-src': `'nonce-${nonce}'`,
  };
  const policy = Object.keys({ ...sources, ...allow }).map((name) =>
    [name, sources[name], allow[name]].filter(Boolean).join(' '),
  );
  const scriptTags = scripts.map((script) =>
    'path' in script
      ? `<script nonce="${nonce}" src="${url(script.path)}"></script>`
      : `<script nonce="${nonce}">${script.code}</script>`,
  );

  panel.iconPath = vscode.Uri.joinPath(extensionUri, 'media', 'icon.png');
  webview.html = `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<title>Remote Profiler</title>
<meta http-equiv="Content-Security-Policy" content="${policy.join('; ')}">
${styles.map((path) => `<link rel="stylesheet" href="${url(path)}">`).join('\n')}
</head>
<body class="${bodyClass}">${body}${scriptTags.join('')}</body>
</html>`;
  return panel;
}
