import { createVSIX } from '@vscode/vsce';
import { root, run } from './lib/system.mjs';

run([process.execPath, 'scripts/build.mjs']);
await createVSIX({
  cwd: root,
  packagePath: 'remote-profiler.vsix',
  // Everything is bundled.
  dependencies: false,
  // With no public repository to point at, the README's links stay relative.
  allowMissingRepository: true,
  rewriteRelativeLinks: false,
});
