import { execFile } from 'node:child_process';
import { readFile, realpath } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import type { Computer } from '../../base/computer';
import { tinyglobby } from '../../base/libraries';

export type NsightTool = 'ncu' | 'nsys';

export interface Installation {
  readonly program: string;
  /** Such as 2026.1.0. Undefined when nothing says. */
  readonly version: string | undefined;
}

const VERSION = /20\d\d\.\d+(\.\d+)?/;
const PRODUCTS = { ncu: 'Compute', nsys: 'Systems' };

export const isNsightTool = (tool: string): tool is NsightTool => Object.hasOwn(PRODUCTS, tool);

/** The part of a version that two ends must share, such as 2026.1. */
export const releaseOf = (version: string): string => version.split('.', 2).join('.');

export const compareVersions = (a = '', b = ''): number =>
  releaseOf(a).localeCompare(releaseOf(b), 'en', { numeric: true });

/** Patterns for the directories in which NVIDIA's installers put a tool's programs. */
function usualDirectories(tool: NsightTool, { platform, env }: Computer): string[] {
  const product = PRODUCTS[tool];
  if (platform === 'darwin') return [`/Applications/NVIDIA Nsight ${product}*.app/Contents/MacOS`];
  if (platform === 'win32') {
    const root = `${tinyglobby().convertPathToPattern(env.ProgramFiles ?? 'C:/Program Files')}/NVIDIA Corporation`;
    return [`${root}/Nsight ${product} */{host/windows-*,host-windows-*}`];
  }
  const name = `nsight-${product.toLowerCase()}`;
  return [`/opt/nvidia/${name}/*{,/bin}`, `/usr/local/NVIDIA-Nsight-${product}*`, '/usr/local/cuda*/bin'];
}

/** The copies on this computer of these programs, such as ncu-ui. The newest is first. */
export async function findInstallations(
  tool: NsightTool,
  names: readonly string[],
  directories: readonly string[],
  computer: Computer,
): Promise<Installation[]> {
  const isWindows = computer.platform === 'win32';
  const listed = [...directories, ...(computer.env.PATH ?? computer.env.Path ?? '').split(isWindows ? ';' : ':')];
  const files = names.map((name) => (isWindows ? `${name}.exe` : name));
  const usual = usualDirectories(tool, computer).flatMap((pattern) => files.map((file) => `${pattern}/${file}`));
  const candidates = [
    ...listed.filter(Boolean).flatMap((directory) => files.map((file) => join(directory, file))),
    ...(await tinyglobby().glob(usual, { absolute: true, expandDirectories: false })),
  ];

  const programs = new Set(await Promise.all(candidates.map((path) => realpath(path).catch(() => undefined))));
  const found = await Promise.all(
    [...programs]
      .filter((program) => program !== undefined)
      .map(async (program) => ({ program, version: await versionOf(tool, program) })),
  );
  return found.sort((a, b) => compareVersions(b.version, a.version));
}

/** The GUI cannot be asked without a screen, so its command line is. A Mac has none, and on Windows the path says. */
async function versionOf(tool: NsightTool, program: string): Promise<string | undefined> {
  const directory = dirname(program);
  const said = await promisify(execFile)(join(directory, tool), ['--version'], { timeout: 10_000 })
    .then(({ stdout }) => stdout)
    .catch(() => readFile(join(directory, '../Info.plist'), 'utf8'))
    .catch(() => '');
  return (VERSION.exec(said) ?? VERSION.exec(program))?.[0];
}
