import { posix } from 'node:path';
import { largest } from '../base/collections';
import { isUnder } from './ownCode';
import { textOf } from './readTables';
import type { Synced } from './result';
import type { SourceLine, Summary } from './summary';
import type { LineText } from './tables';

/** Directories on the cluster, each with the directory here that holds the same files. */
export type PathMappings = Readonly<Record<string, string>>;

type KnownLine = LineText & SourceLine;

export interface Mark<Line> {
  readonly hot: Line;
  /** Counted from 0. */
  readonly index: number;
  /** The line could not be found as it was, so this is only where it used to be. */
  readonly isStale: boolean;
}

export interface LocalFile {
  readonly path: string;
  /** How many of its path's names are below the workspace's folder. Undefined outside the workspace. */
  readonly depth: number | undefined;
}

const segmentsOf = (path: string): string[] =>
  posix
    .normalize(path.replaceAll('\\', '/').replace(/^\/?[a-z]:/i, ''))
    .split('/')
    .filter(Boolean);

/** A sync says exactly where each file came from. */
export const mappingsOf = ({ folder, directories }: Synced): PathMappings =>
  Object.fromEntries(directories.map((directory) => [directory, folder]));

/** Where the most specific of the mappings has a file of the cluster's. */
export function mappedPath(clusterPath: string, mappings: PathMappings): string | undefined {
  const path = posix.normalize(clusterPath);
  const fitting = Object.entries(mappings).filter(([directory]) => isUnder(path, directory));
  const [from, to = ''] = largest(fitting, ([directory]) => directory.length) ?? [];
  return from === undefined ? undefined : `${to}/${path.slice(from.length).replace(/^\//, '')}`;
}

/** How well a file here stands for one on the cluster: by how many names their paths end alike, or as a mapping says. */
function pathMatchScore(clusterPath: string, localPath: string, mappings: PathMappings): number {
  const mapped = mappedPath(clusterPath, mappings);
  if (mapped !== undefined) return segmentsOf(mapped).join('/') === segmentsOf(localPath).join('/') ? Infinity : 0;
  const ours = segmentsOf(localPath).reverse();
  const theirs = segmentsOf(clusterPath).reverse();
  const firstDifference = theirs.findIndex((name, index) => name !== ours[index]);
  return firstDifference < 0 ? theirs.length : firstDifference;
}

/** The one of `candidates` with the highest score, if that is above 0 and no other's. */
function best<T>(candidates: readonly T[], scoreOf: (candidate: T) => number): T | undefined {
  const [first, second] = candidates
    .map((candidate) => ({ candidate, score: scoreOf(candidate) }))
    .sort((a, b) => b.score - a.score);
  return first && first.score > 0 && first.score !== second?.score ? first.candidate : undefined;
}

/** Of files with one name, the one that stands best for a file on the cluster. A path that agrees as a whole breaks a tie. */
export function likeliestCopy<Local extends LocalFile>(
  file: string,
  namesakes: readonly Local[],
  mappings: PathMappings,
): Local | undefined {
  return best(namesakes, ({ path, depth = Infinity }) => {
    const score = pathMatchScore(file, path, mappings);
    return score >= depth ? score + 0.5 : score;
  });
}

/** A result's source files, and which file here is a copy of which. */
export class ProfiledFiles {
  private readonly paths: readonly string[];

  constructor(private readonly summary: Summary) {
    const { tables } = summary;
    this.paths = [...new Set(tables?.profile.files.map(({ path }) => path) ?? summary.lines.map(({ file }) => file))];
  }

  /** Whether a profiled file has this file's name. Most files fail this test, which saves a search of the workspace. */
  hasNameOf(localPath: string): boolean {
    const ending = `/${posix.basename(localPath)}`;
    return this.paths.some((path) => `/${path}`.endsWith(ending));
  }

  /** The file on the cluster that a mapping says `localPath` is a copy of. */
  mappedTo(localPath: string, mappings: PathMappings): string | undefined {
    return this.paths.find((file) => pathMatchScore(file, localPath, mappings) === Infinity);
  }

  /** The lines whose text the summary has kept. */
  linesOf(file: string): KnownLine[] {
    const { summary } = this;
    const source = summary.tables?.profile.files.find(({ path }) => path === file);
    const lines = source && [...source.texts.keys()].map((line) => ({ file, line, ...textOf(source, line) }));
    return (lines ?? (summary.tables ? [] : summary.lines)).filter((line) => line.file === file && line.text !== '');
  }

  /** The file on the cluster that `local` is a copy of. `namesakes` are the workspace's files with its name. */
  originalOf(
    local: LocalFile,
    text: string,
    namesakes: readonly LocalFile[],
    mappings: PathMappings,
  ): string | undefined {
    const scoreOf = (file: string): number => pathMatchScore(file, local.path, mappings);
    const file = best(this.paths, scoreOf);
    const rivals = namesakes.filter(({ path }) => path !== local.path);
    if (file === undefined || likeliestCopy(file, [local, ...rivals], mappings) !== local) return undefined;

    const score = scoreOf(file);
    const directory = this.summary.tables?.profile.directory;
    // The paths must agree up to the workspace's folder here, or up to the task's directory there.
    const agreesHere = score >= (local.depth ?? Infinity);
    const agreesThere =
      directory !== undefined && isUnder(file, directory)
        ? score >= segmentsOf(file.slice(directory.length)).length
        : local.depth === undefined;
    if (agreesHere && score > 1) return file;
    if (!agreesHere && !agreesThere) return undefined;

    // The path leaves a doubt, so the text has to settle it.
    const marks = marksIn(text, this.linesOf(file));
    const found = marks.filter(({ isStale }) => !isStale).length;
    return found > 0 && ((agreesHere && agreesThere) || found >= marks.length / 2) ? file : undefined;
  }
}

/** Where lines of one file are in a text that may have been edited since. */
export function marksIn<Line extends KnownLine>(text: string, hotLines: readonly Line[]): Mark<Line>[] {
  const lines = text.split(/\r\n?|\n/).map(evenOut);
  return hotLines.map((hot) => locate(hot, lines));
}

/** A line as sourceText.awk keeps it: with single spaces, and cut to 200 bytes. */
const evenOut = (line: string): string =>
  Buffer.from(line.replace(/[ \t]+/g, ' ').replace(/^ | $/g, ''))
    .subarray(0, 200)
    .toString();

function locate<Line extends KnownLine>(hot: Line, lines: readonly string[]): Mark<Line> {
  const same = hot.text === '' ? [] : [...lines.keys()].filter((index) => lines[index] === hot.text);
  // Once one of several equal lines has come or gone, even the same neighbours do not say which is which.
  const index = same.length === hot.occurrences ? same[hot.ordinal] : undefined;
  const isFound =
    index !== undefined &&
    (same.length === 1 || (lines[index - 1] ?? '') === hot.before || (lines[index + 1] ?? '') === hot.after);
  return { hot, index: isFound ? index : Math.max(0, Math.min(hot.line, lines.length) - 1), isStale: !isFound };
}
