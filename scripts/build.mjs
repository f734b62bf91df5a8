import { chmodSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { nodeBundle } from './lib/bundle.mjs';
import { notices, packagesIn } from './lib/notices.mjs';
import { isSecondNpm, prepareToBuild } from './lib/prepare.mjs';
import { root } from './lib/system.mjs';

if (process.env.npm_lifecycle_event === 'prepare') {
  if (isSecondNpm) process.exit();
  prepareToBuild();
}
const { build } = await import('esbuild');

const common = {
  absWorkingDir: root,
  outdir: join(root, 'dist'),
  metafile: true,
  minify: !process.argv.includes('--debug'),
};
const sourcemap = !common.minify;

const loaders = readFileSync(join(root, 'src/base/libraries.ts'), 'utf8');
const LIBRARIES = Array.from(loaders.matchAll(/require\('(.+?)'\)/g), ([, name]) => name);
const librariesApart = {
  name: 'libraries-apart',
  setup({ onResolve }) {
    onResolve({ filter: new RegExp(`^(${LIBRARIES.join('|')})$`) }, ({ path }) => ({
      path: `./lib/${path}.js`,
      external: true,
    }));
  },
};
/** Each `import * as vscode` would copy the whole API as the extension loads. Through this module, it is copied once. */
const vscodeOnce = {
  name: 'vscode-once',
  setup({ onResolve, onLoad }) {
    onResolve({ filter: /^vscode$/, namespace: 'file' }, ({ path }) => ({ path, namespace: 'once' }));
    onLoad({ filter: /^vscode$/, namespace: 'once' }, () => ({ contents: "export * from 'vscode'" }));
  },
};
const program = { ...nodeBundle, ...common, plugins: [librariesApart] };

const bundles = await Promise.all([
  build({
    ...program,
    sourcemap,
    entryPoints: { extension: 'src/extension.ts' },
    plugins: [librariesApart, vscodeOnce],
  }),
  build({ ...program, entryPoints: ['src/ssh/keys/keyWorker.ts'] }),
  build({
    ...program,
    entryPoints: { cli: 'src/cli/main.ts' },
    external: [...program.external, './sdk.js'],
    banner: { js: '#!/usr/bin/env node' },
  }),
  build({ ...program, entryPoints: ['src/mcp/sdk.ts'] }),
  build({ ...nodeBundle, ...common, entryPoints: LIBRARIES.map((name) => ({ in: name, out: `lib/${name}` })) }),
  build({
    ...common,
    bundle: true,
    target: 'chrome120',
    alias: { 'node:path': 'path-browserify' },
    entryNames: '[name]',
    entryPoints: ['panel', 'frame', 'diagnosis', 'result/result', 'result/exported'].map(
      (name) => `./src/ui/browser/${name}`,
    ),
  }),
]);

// npm does this only when it makes the command's link, and a failed install leaves that link behind.
chmodSync(join(root, 'dist/cli.js'), 0o755);
writeFileSync(join(root, 'dist/THIRD-PARTY-NOTICES.txt'), notices(packagesIn(bundles.map(({ metafile }) => metafile))));
