import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { runQuietly } from './pool.mjs';
import { capture, npm, root } from './system.mjs';

/** Returns the tarball's path. This builds dist/ again, so no test may run meanwhile. */
export function packCli(directory) {
  const output = capture(npm('pack', '--silent', '--pack-destination', directory));
  return join(directory, output.trim().split('\n').at(-1));
}

/** Installs the command line globally, with the prefixes `directory`/tarball and `directory`/git (from the last commit). */
export async function installClis(directory, tarball) {
  const sources = { tarball, git: `git+${pathToFileURL(root).href.replace(/\/$/, '')}` };
  for (const [name, source] of Object.entries(sources)) {
    const globally = ['--global', '--prefix', join(directory, name)];
    const install = npm('install', ...globally, '--prefer-offline', '--loglevel=error', source);
    await runQuietly(`npm install from ${name}`, install, { cwd: directory });
  }
}
