import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { capture, npm, root, run } from './system.mjs';

/** Installs the command line as users do, in `directory`/tarball and `directory`/git (from the last commit). */
export function installClis(directory) {
  const tarball = capture(npm('pack', '--silent', '--pack-destination', directory))
    .trim()
    .split('\n')
    .at(-1);
  const sources = { tarball: join(directory, tarball), git: `git+${pathToFileURL(root).href.replace(/\/$/, '')}` };
  for (const [name, source] of Object.entries(sources)) {
    const cwd = join(directory, name);
    mkdirSync(cwd);
    writeFileSync(join(cwd, 'package.json'), '{}');
    run(npm('install', '--prefer-offline', '--loglevel=error', source), { cwd });
  }
}
