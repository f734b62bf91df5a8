import { createHash } from 'node:crypto';
import type { ExportedResult } from './messages';

const hashOf = (text: string): string => `'sha256-${createHash('sha256').update(text).digest('base64')}'`;

/** A page that holds all it needs, and may load nothing. Text from the user's program goes only into its escaped data. */
export function exportedPage(result: ExportedResult, script: string, style: string): string {
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src ${hashOf(script)}; style-src ${hashOf(style)}">
<title>Profile</title>
<style>${style}</style>
</head>
<body>
<noscript>This profile needs JavaScript.</noscript>
<script id="result" type="application/json">${JSON.stringify(result).replaceAll('<', '\\u003c')}</script>
<script>${script}</script>
</body>
</html>
`;
}
