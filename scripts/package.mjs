import { createVSIX } from '@vscode/vsce';
import { root } from './lib/system.mjs';

// With no public repository to point at, the README's links stay relative.
await createVSIX({ cwd: root, packagePath: 'remote-profiler.vsix', rewriteRelativeLinks: false });
