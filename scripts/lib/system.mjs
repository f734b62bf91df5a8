// Only Node's own modules: this runs before `npm ci`.
import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const root = fileURLToPath(new URL('../..', import.meta.url));
export const isRoot = process.getuid?.() === 0;
export const isCi = Boolean(process.env.CI) && process.env.CI !== 'false';

/** Holds what set-up downloads. Deleting it is always safe. */
export const cache =
  process.env.REMOTE_PROFILER_CACHE ?? join(process.env.XDG_CACHE_HOME ?? join(homedir(), '.cache'), 'remote-profiler');

export function findProgram(name) {
  const directories = [...process.env.PATH.split(delimiter), '/usr/sbin', '/sbin'];
  const names = process.platform === 'win32' ? [`${name}.exe`] : [name];
  return directories.flatMap((directory) => names.map((file) => join(directory, file))).find(existsSync);
}

/** Runs a command in the open, and throws if it fails. Gives its output when `stdio` pipes it. */
export function run([program, ...args], options = {}) {
  const { status, error, stdout } = spawnSync(program, args, {
    cwd: root,
    stdio: 'inherit',
    encoding: 'utf8',
    ...options,
  });
  if (status !== 0) throw new Error(`Failed: ${program} ${args.join(' ')}`, { cause: error });
  return stdout;
}

/** Runs a command in the open, for one whose failure speaks for itself. */
export const statusOf = ([program, ...args]) => spawnSync(program, args, { cwd: root, stdio: 'inherit' }).status ?? 1;

export const capture = (command, options) => run(command, { stdio: ['ignore', 'pipe', 'inherit'], ...options });
export const asRoot = (command) => (isRoot ? command : ['sudo', ...command]);

/** npm is a .cmd file on Windows, so its script is run instead. */
export const npm = (...args) =>
  process.env.npm_execpath ? [process.execPath, process.env.npm_execpath, ...args] : ['npm', ...args];

export const node = (...args) => [process.execPath, ...args];
