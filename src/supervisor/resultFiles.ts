import { createHash } from 'node:crypto';
import { commandLine, pathWord, quote } from '../base/shell';
import { script, summariesRoot } from './layout';
import discardResultSh from './sh/discardResult.sh';
import listResultsSh from './sh/listResults.sh';
import openResultSh from './sh/openResult.sh';
import publishSh from './sh/publish.sh';

/** `markers` are the patterns by which each tool's results are known. A result of ours is not searched for others. */
export function listResultsScript(
  stateDirectory: string,
  roots: readonly string[],
  markers: readonly { id: string; marker: string; isResultDirectory?: boolean }[],
): string {
  const all = [{ id: '-', marker: 'result.json', isResultDirectory: true }, ...markers];
  const directoryTools = all.flatMap(({ id, isResultDirectory }) => (isResultDirectory ? id : []));
  const tests = all.map(({ id, marker }) =>
    commandLine(['-type', 'f', '-name', marker, '-printf', `${id} %T@ %s %p\\n`]),
  );
  return [
    publishSh,
    `find_markers() { find -H "$@" -maxdepth 4 -type d -name 'rank-[0-9]*' -prune -o ${tests.join(' -o ')}; }`,
    `summaries=${pathWord(summariesRoot(stateDirectory))}`,
    `directory_tools=${quote(directoryTools.join(' '))}`,
    `set -- ${roots.map(pathWord).join(' ')}`,
    listResultsSh,
  ].join('\n');
}

/**
 * Completes the listing's lines for results that were collected by hand. Those are never written to, so a summary is
 * kept under a digest of the file's time, size and path: when the file is replaced, its summary no longer counts.
 */
export function locateSummaries(listing: string, stateDirectory: string): string {
  const digests = new Set(listing.match(/(?<=^[^\t\n]*\/)[\da-f]{16}$/gm));
  return listing.replace(/^([^-\t\n][^\t\n]*\t[^\t\n]*)\t{4}([^\t\n]*)/gm, (_line, start: string, file: string) => {
    const digest = createHash('sha256').update(`${file}\n`).digest('hex').slice(0, 16);
    return [start, digests.has(digest) ? 'yes' : '', '', '', `${summariesRoot(stateDirectory)}/${digest}`].join('\t');
  });
}

export const openResultScript = (result: string, record: unknown, revision?: Buffer): string =>
  script(openResultSh, result, { record: JSON.stringify(record), revision: revision?.toString('base64') ?? '' });

/** Succeeds as soon as a result has its summary, and fails if that takes over two seconds. */
export const awaitSummaryScript = (result: string): string =>
  script('n=100; until [ -e "$dir/summary.tsv" ]; do [ $((n -= 1)) -gt 0 ] || exit; sleep 0.02; done', result);

export const discardResultScript = (result: string, existing: string): string =>
  script(discardResultSh, result, { existing });

/** For a result that is sent to another job, after the first has ended before its turn. */
export const forgetEndScript = (result: string): string => script('rm -f "$dir/status" "$dir/problem"', result);

export const saveReasonScript = (result: string, reason: string): string =>
  script('publish "$dir/reason" "$1"', result, {}, [reason]);

export const saveNameScript = (summaryDirectory: string, name: string): string =>
  script(name === '' ? 'rm -f "$dir/name"' : 'mkdir -p "$dir" && publish "$dir/name" "$1"', summaryDirectory, {}, [
    name,
  ]);

/** `others` are results that lose their pin. */
export const pinScript = (result: string, isPinned: boolean, others: readonly string[]): string =>
  script(
    isPinned ? 'publish "$dir/pinned" yes && rm -f "$@"' : 'rm -f "$dir/pinned" "$@"',
    result,
    {},
    others.map((path) => `${path}/pinned`),
  );

/** Prints the size of a result's output, and then a line with the gzip of its last `mostBytes` in base64. */
export const readOutputScript = (result: string, mostBytes: number): string =>
  script(
    'refresh "$dir"; wc -c <"$dir/output.log" && tail -c "$1" "$dir/output.log" | gzip -4 | base64 -w 0',
    result,
    {},
    [String(mostBytes)],
  );

/** Prints a file's size and, unless that is over `mostBytes`, a line with its gzip in base64. */
export const readPackedScript = (result: string, file: string, mostBytes: number): string =>
  script(
    'refresh "$dir"; size=$(wc -c <"$dir/$1") && echo "$size" && [ "$size" -le "$2" ] && gzip -4 <"$dir/$1" | base64 -w 0',
    result,
    {},
    [file, String(mostBytes)],
  );

/** Prints a value and a name for each file of a result, as seen from its parent. Each ends in a zero byte. */
const fileListScript = (result: string, action: string): string =>
  script(`cd "\${dir%/*}/" && find -H "./\${dir##*/}" -type f ${action} && printf END`, result);

export const sizesScript = (result: string): string => fileListScript(result, String.raw`-printf '%s %p\0'`);

const checksumsScript = (result: string): string =>
  fileListScript(
    result,
    String.raw`-exec sh -c 'for file; do printf "%.64s %s\0" "$(sha256sum <"$file")" "$file"; done' sh {} +`,
  );

/** The size or checksum of each file, by its name. Undefined if the list was cut short. */
export function parseFileList(stdout: string): Map<string, string> | undefined {
  const records = stdout.split('\0');
  if (records.pop() !== 'END') return undefined;
  return new Map(records.map((record) => [record.slice(record.indexOf(' ') + 1), record.replace(/ [^]*/, '')]));
}

/** Prints the rest of each file, one after the other, and then the checksums, which are worked out meanwhile. */
export function sendScript(result: string, files: readonly { name: string; size: number; offset: number }[]): string {
  const lines = files
    .filter(({ size, offset }) => size > offset)
    .map(({ name, size, offset }) => `tail -c +${offset + 1} ${quote(name)} | head -c ${size - offset}`);
  const send = script(['cd "${dir%/*}/" || exit', ...lines].join('\n'), result);
  return `(${checksumsScript(result)}) </dev/null | (${send}\ncat)`;
}

export const deleteScript = (result: string, summaryDirectory: string): string =>
  script('rm -rf "$dir" "$1"', result, {}, [summaryDirectory]);

export const reportsScript = (result: string, marker: string): string =>
  script('find -H "$dir" -maxdepth 3 -name "$1" | sort -V', result, {}, [marker]);

/** Prints the directories in `result` that hold a `marker`, relative to `root`. */
export const markedDirectoriesScript = (root: string, result: string, marker: string): string =>
  script(
    `find "$1" -maxdepth 3 -name "$2" -printf '%h\\n' | sort -uV | while read -r path; do printf '%s\\n' "\${path#"$dir"/}"; done`,
    root,
    {},
    [result, marker],
  );
