import { copyFileSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';
import { nodeBundle } from './lib/bundle.mjs';
import { notices, packagesIn } from './lib/notices.mjs';
import { root } from './lib/system.mjs';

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
const program = { ...nodeBundle, ...common, plugins: [librariesApart] };

const bundles = await Promise.all([
  build({ ...program, sourcemap, entryPoints: { extension: 'src/extension.ts' } }),
  build({ ...program, entryPoints: ['src/ssh/keys/keyWorker.ts'] }),
  build({ ...program, entryPoints: { cli: 'src/cli/main.ts' }, banner: { js: '#!/usr/bin/env node' } }),
  build({ ...nodeBundle, ...common, entryPoints: LIBRARIES.map((name) => ({ in: name, out: `lib/${name}` })) }),
  build({
    ...common,
    bundle: true,
    target: 'chrome120',
    entryPoints: ['panel', 'frame', 'result', 'diagnosis'].map((name) => `src/ui/browser/${name}.ts`),
  }),
]);

// speedscope is used as it is released, with its font's licence, under names that have no hash.
const [speedscope, target] = ['node_modules/speedscope', 'dist/speedscope'].map((path) => join(root, path));
mkdirSync(target, { recursive: true });
for (const name of readdirSync(join(speedscope, 'dist/release')).filter((file) =>
  /^speedscope-|woff2$|LICENSE/.test(file),
)) {
  copyFileSync(join(speedscope, 'dist/release', name), join(target, name.replace(/^speedscope-\w+/, 'speedscope')));
}

const bundled = [...packagesIn(bundles.map(({ metafile }) => metafile)), 'node_modules/speedscope'];
writeFileSync(join(root, 'dist/THIRD-PARTY-NOTICES.txt'), notices(bundled));
