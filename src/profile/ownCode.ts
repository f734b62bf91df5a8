// Which source files are the user's. It looks for the user's directories and not for the system's, which can be anywhere.
import { posix } from 'node:path';
import { isMain } from './names';
import type { Frame, Profile, SourceFile } from './tables';

const COMPILED_FILE = /\.(c|cc|cpp|cxx|c\+\+|cu|hip|f|for|ftn|f\d\d|rs|go)$/i;
/** Python's own library, and what pip or conda has put beside it. An environment often lies inside the project. */
const INSTALLED_PYTHON = /\/(lib(64)?\/python\d[\d.]*t?|(site|dist)-packages)\//;

export const isUnder = (path: string, directory: string): boolean => path.startsWith(directory.replace(/\/?$/, '/'));

function commonDirectory(one: string, other: string): string {
  let directory = posix.dirname(one);
  while (directory !== posix.dirname(directory) && !isUnder(other, directory)) directory = posix.dirname(directory);
  return directory;
}

/** `vendored` are names or paths of directories and files. People write them with the stars of a glob too. */
function isVendored({ path, realPath }: SourceFile, vendored: readonly string[]): boolean {
  return vendored.some((entry) => {
    const names = entry.replaceAll('\\', '/').replace(/^(\*\*?\/|[.~]?\/)+|(\/\**)+$/g, '');
    return names !== '' && [path, realPath].some((each) => `/${each}/`.includes(`/${names}/`));
  });
}

/** The files under the task's directory or in the tree that a program was built from, and Python that is not installed. */
export function ownFilesOf({ directory, home, files, frames }: Profile, vendored: readonly string[]): Set<SourceFile> {
  // A home holds compilers and libraries as well as projects.
  const isProject = (path: string): boolean => !isUnder(`${home}/`, path) && path.split('/').length > 2;
  const resolvedPathOf = ({ path, realPath }: SourceFile): string => realPath || path;
  const trees = new Set(isProject(directory) ? [directory] : []);
  const directories = new Set([directory]);

  function isProgramSource({ module, symbol }: Frame, file: SourceFile): boolean {
    if (!COMPILED_FILE.test(file.path)) return false;
    const isBuiltHere = [...trees].some((tree) => isUnder(module.path, tree));
    // Packaged programs and static libraries name the paths of the machines that built them.
    if (file.realPath === '') return isMain(symbol) && (isBuiltHere || module.isInImage);
    return module.isProgram || isUnder(module.path, directory);
  }

  const directoryOf = new Map(files.map((file) => [file, posix.dirname(resolvedPathOf(file))]));
  for (const frame of frames) {
    const { file, module } = frame;
    if (!file || directories.has(directoryOf.get(file) ?? '') || !isProgramSource(frame, file)) continue;
    directories.add(posix.dirname(resolvedPathOf(file)));
    // A program and its `main` span the project, with the headers beside them.
    const project = isMain(frame.symbol) ? commonDirectory(resolvedPathOf(file), module.path) : '/';
    const tree = [project, posix.dirname(resolvedPathOf(file))].find(isProject);
    if (tree !== undefined) trees.add(tree);
  }

  const isOwn = (file: SourceFile): boolean =>
    file.path.endsWith('.py') ||
    directories.has(posix.dirname(resolvedPathOf(file))) ||
    [...trees].some((tree) => isUnder(resolvedPathOf(file), tree));
  return new Set(
    files.filter((file) => isOwn(file) && !INSTALLED_PYTHON.test(file.path) && !isVendored(file, vendored)),
  );
}
