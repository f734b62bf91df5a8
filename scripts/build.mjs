import { join } from 'node:path';
import { build } from 'esbuild';
import { nodeBundle } from './lib/bundle.mjs';
import { root } from './lib/system.mjs';

const common = { absWorkingDir: root, outdir: join(root, 'dist'), minify: !process.argv.includes('--debug') };
const sourcemap = !common.minify;

await Promise.all([
  build({ ...nodeBundle, ...common, sourcemap, entryPoints: { extension: 'src/extension.ts' } }),
  build({ ...nodeBundle, ...common, entryPoints: { cli: 'src/cli/main.ts' }, banner: { js: '#!/usr/bin/env node' } }),
  build({
    ...common,
    bundle: true,
    target: 'chrome120',
    entryPoints: ['src/ui/browser/panel.ts', 'src/ui/browser/frame.ts'],
  }),
]);
