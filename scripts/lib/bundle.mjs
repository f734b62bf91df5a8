/** How esbuild bundles code for Node. ssh2 works without its optional native addons. */
export const nodeBundle = {
  bundle: true,
  platform: 'node',
  target: 'node20',
  loader: { '.sh': 'text', '.awk': 'text', '.pl': 'text' },
  external: ['vscode', 'cpu-features', '*.node'],
  // A dependency passes this to createRequire, which takes a path too.
  define: { 'import.meta.url': '__filename' },
  logLevel: 'warning',
};
