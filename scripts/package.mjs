import { createVSIX } from '@vscode/vsce';
import { node, root, run } from './lib/system.mjs';

run(node('scripts/build.mjs'));
await createVSIX({
  cwd: root,
  packagePath: 'remote-profiler.vsix',
  // Everything is bundled.
  dependencies: false,
  // With no public repository to point at, the README's links stay relative.
  allowMissingRepository: true,
  rewriteRelativeLinks: false,
});
