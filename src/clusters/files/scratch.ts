import type { DirectoryFault, DirectorySetting } from '../../base/catalogue/job';
import { Problem } from '../../base/problem';
import { listScratchScript, parseScratch, type ScratchDirectory } from '../../supervisor/scratchFiles';
import type { ClusterConfig } from '../config/config';
import type { LoginNode } from '../loginNode';

const SCRATCH_VARIABLES = ['SCRATCH', 'PSCRATCH', 'SCRATCHDIR', 'VSC_SCRATCH', 'WORK', 'WORKDIR'];
const SUBDIRECTORIES = { stateDirectory: 'state', resultsDirectory: 'results', vtuneDataDirectory: 'vtune' };

/** The directories that sites usually name for large files. They may not exist. */
export function scratchCandidates({ environment: { variables }, config }: LoginNode): string[] {
  const user = variables.get('USER');
  const paths = [
    ...SCRATCH_VARIABLES.map((name) => variables.get(name)),
    user && `/scratch/${user}`,
    config.submitDirectory,
  ];
  return [...new Set(paths.flatMap((path) => (path && /^\/.+$/.test(path) ? path.replace(/\/+$/, '') : [])))];
}

/** Those that the login node can write in, each with the note that the job called `name` has left there. */
export async function listScratch(
  loginNode: LoginNode,
  signal: AbortSignal,
  name = 'rp-none',
): Promise<ScratchDirectory[]> {
  return parseScratch((await loginNode.run(listScratchScript(scratchCandidates(loginNode), name), signal)).stdout);
}

/** The problem for a directory that a node cannot use. It offers a scratch directory only if the node could use that. */
export function unusableDirectory(
  { name: place, config }: LoginNode,
  setting: DirectorySetting,
  fault: DirectoryFault,
  scratch: readonly ScratchDirectory[],
): Problem {
  const root = scratch.find(({ note }) => note !== undefined)?.path;
  const moved = settingsToMove(config, setting, fault);
  const replacements =
    root === undefined ? {} : Object.fromEntries(moved.map((name) => [name, `${root}/${SUBDIRECTORIES[name]}`]));
  return new Problem('directory-unusable', {
    place,
    setting,
    path: config[setting],
    fault,
    scratch: root,
    replacements,
  });
}

/** What cannot be written in one part of the home cannot be written in another. Results need not be executable. */
function settingsToMove(config: ClusterConfig, setting: DirectorySetting, fault: DirectoryFault): DirectorySetting[] {
  const isInHome = (name: DirectorySetting): boolean => config[name].startsWith('~');
  if (fault === 'noexec' || !isInHome(setting)) return [setting];
  return (Object.keys(SUBDIRECTORIES) as DirectorySetting[]).filter(isInHome);
}
