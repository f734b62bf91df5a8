import { posix } from 'node:path';
import type { LineTime } from './summary';

/** Directories on the cluster, each with the directory here that holds the same files. */
export type PathMappings = Readonly<Record<string, string>>;

export interface Mark {
  readonly hot: LineTime;
  /** Counted from 0. */
  readonly index: number;
  /** The line could not be found as it was, so this is only where it used to be. */
  readonly isStale: boolean;
}

const segmentsOf = (path: string): string[] =>
  posix
    .normalize(path.replaceAll('\\', '/').replace(/^\/?[a-z]:/i, ''))
    .split('/')
    .filter(Boolean);

/** How well a file here stands for one on the cluster: by how many names their paths end alike, or as a mapping says. */
export function pathMatchScore(clusterPath: string, localPath: string, mappings: PathMappings): number {
  const [from, to] =
    Object.entries(mappings)
      .filter(([prefix]) => clusterPath.startsWith(prefix.replace(/\/?$/, '/')))
      .sort(([a], [b]) => b.length - a.length)[0] ?? [];
  const ours = segmentsOf(localPath).reverse();
  if (from !== undefined && to !== undefined) {
    return segmentsOf(`${to}/${clusterPath.slice(from.length)}`)
      .reverse()
      .join('/') === ours.join('/')
      ? Infinity
      : 0;
  }
  const theirs = segmentsOf(clusterPath).reverse();
  const firstDifference = theirs.findIndex((name, index) => name !== ours[index]);
  return firstDifference < 0 ? theirs.length : firstDifference;
}

/** The one of `candidates` with the highest score, if that is above 0 and no other's. */
export function best<T>(candidates: readonly T[], scoreOf: (candidate: T) => number): T | undefined {
  const [first, second] = candidates
    .map((candidate) => ({ candidate, score: scoreOf(candidate) }))
    .sort((a, b) => b.score - a.score);
  return first && first.score > 0 && first.score !== second?.score ? first.candidate : undefined;
}

/** Where a result's hot lines are in a file that may have been edited since. */
export function marksFor(
  hotLines: readonly LineTime[],
  localPath: string,
  text: string,
  mappings: PathMappings,
): Mark[] {
  const scoreOf = (file: string): number => pathMatchScore(file, localPath, mappings);
  const file = best([...new Set(hotLines.map((hot) => hot.file))], scoreOf);
  if (file === undefined) return [];

  const lines = text.split('\n').map(evenOut);
  const marks = hotLines.filter((hot) => hot.file === file).map((hot) => locate(hot, lines));
  // With only its name in common, and none of its lines, this is some other file.
  return scoreOf(file) > 1 || marks.some(({ isStale }) => !isStale) ? marks : [];
}

/** As the summary has it, which keeps the first 200 bytes of a line. */
const evenOut = (line: string): string =>
  Buffer.from(line.replace(/[ \t\r]+/g, ' ').replace(/^ | $/g, ''))
    .subarray(0, 200)
    .toString();

function locate(hot: LineTime, lines: readonly string[]): Mark {
  const same = hot.text === '' ? [] : [...lines.keys()].filter((index) => lines[index] === hot.text);
  // Once one of several equal lines has come or gone, even the same neighbours do not say which is which.
  const index = same.length === hot.occurrences ? same[hot.ordinal] : undefined;
  const isFound =
    index !== undefined &&
    (same.length === 1 || (lines[index - 1] ?? '') === hot.before || (lines[index + 1] ?? '') === hot.after);
  return { hot, index: isFound ? index : Math.max(0, Math.min(hot.line, lines.length) - 1), isStale: !isFound };
}
