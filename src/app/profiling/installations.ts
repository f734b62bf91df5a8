import { execFile } from 'node:child_process';
import { readFile, realpath } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import type { Computer } from '../../base/computer';
import { tinyglobby } from '../../base/libraries';
import type { DesktopViewer, Profiler } from '../../profilers/profiler';

export interface Installation {
  readonly program: string;
  /** Such as 2026.1.0. Undefined when nothing says. */
  readonly version: string | undefined;
}

/** Positive if `a` is of a later release than `b`. */
export const compareReleases = (viewer: DesktopViewer, a = '', b = ''): number =>
  viewer.releaseOf(a).localeCompare(viewer.releaseOf(b), 'en', { numeric: true });

/** The copies on this computer of these programs of a profiler's. The newest is first. */
export async function findInstallations(
  { program: commandName }: Profiler,
  viewer: DesktopViewer,
  names: readonly string[],
  directories: readonly string[],
  computer: Computer,
): Promise<Installation[]> {
  const isWindows = computer.platform === 'win32';
  const listed = [...directories, ...(computer.env.PATH ?? computer.env.Path ?? '').split(isWindows ? ';' : ':')];
  const files = names.map((name) => (isWindows ? `${name}.exe` : name));
  const usual = viewer
    .usualDirectories(computer, tinyglobby().convertPathToPattern)
    .flatMap((pattern) => files.map((file) => `${pattern}/${file}`));
  const candidates = [
    ...listed.filter(Boolean).flatMap((directory) => files.map((file) => join(directory, file))),
    ...(await tinyglobby().glob(usual, { absolute: true, expandDirectories: false })),
  ];

  const programs = new Set(await Promise.all(candidates.map((path) => realpath(path).catch(() => undefined))));
  const found = await Promise.all(
    [...programs]
      .filter((program) => program !== undefined)
      .map(async (program) => ({ program, version: await versionOf(program, commandName, viewer) })),
  );
  return found.sort((a, b) => compareReleases(viewer, b.version, a.version));
}

/** The GUI cannot be asked without a screen, so its command line is. A Mac has none, and on Windows the path says. */
async function versionOf(
  program: string,
  commandName: string,
  { versionPattern }: DesktopViewer,
): Promise<string | undefined> {
  const directory = dirname(program);
  const said = await promisify(execFile)(join(directory, commandName), ['--version'], { timeout: 10_000 })
    .then(({ stdout }) => stdout)
    .catch(() => readFile(join(directory, '../Info.plist'), 'utf8'))
    .catch(() => '');
  return (versionPattern.exec(said) ?? versionPattern.exec(program))?.[0];
}
