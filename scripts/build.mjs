import { copyFileSync, mkdirSync, readdirSync, writeFileSync } from 'node:fs';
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

const bundles = await Promise.all([
  build({ ...nodeBundle, ...common, sourcemap, entryPoints: { extension: 'src/extension.ts' } }),
  build({ ...nodeBundle, ...common, entryPoints: ['src/ssh/keys/keyWorker.ts'] }),
  build({ ...nodeBundle, ...common, entryPoints: { cli: 'src/cli/main.ts' }, banner: { js: '#!/usr/bin/env node' } }),
  build({
    ...common,
    bundle: true,
    target: 'chrome120',
    entryPoints: ['src/ui/browser/panel.ts', 'src/ui/browser/frame.ts', 'src/ui/browser/result.ts'],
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
