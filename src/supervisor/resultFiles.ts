import { commandLine, pathWord } from '../base/shell';
import { script, summariesRoot } from './layout';
import listResultsSh from './sh/listResults.sh';
import publishSh from './sh/publish.sh';

/** `markers` are the patterns by which each tool's results are known. A result of ours is not searched for others. */
export function listResultsScript(
  stateDirectory: string,
  roots: readonly string[],
  markers: readonly { id: string; marker: string }[],
): string {
  const tests = [{ id: '-', marker: 'result.json' }, ...markers].map(({ id, marker }) =>
    commandLine(['-type', 'f', '-name', marker, '-printf', `${id} %T@ %s %p\\n`]),
  );
  return [
    publishSh,
    `find_markers() { find -H "$@" -maxdepth 4 -type d -name 'rank-[0-9]*' -prune -o ${tests.join(' -o ')}; }`,
    `summaries=${pathWord(summariesRoot(stateDirectory))}`,
    `set -- ${roots.map(pathWord).join(' ')}`,
    listResultsSh,
  ].join('\n');
}

export const readScript = (result: string, file: string): string =>
  script('refresh "$dir"; cat "$dir/$1"', result, {}, [file]);

/** Prints SHA256, SIZE and NAME for each file, from the result's parent. Each record ends in a zero byte. */
export const manifestScript = (result: string): string =>
  script(
    `cd "\${dir%/*}" && find -H "./\${dir##*/}" -type f -exec sh -c 'for file; do printf "%s %s %s\\0" "$(sha256sum <"$file" | cut -c-64)" "$(wc -c <"$file")" "$file"; done' sh {} +`,
    result,
  );

export const deleteScript = (result: string, summaryDirectory: string): string =>
  script('rm -rf "$dir" "$1"', result, {}, [summaryDirectory]);

export const reportsScript = (result: string, marker: string): string =>
  script('find -H "$dir" -maxdepth 2 -name "$1" | sort -V', result, {}, [marker]);

/** Prints the directories that sites usually name for large files. */
export const scratchScript =
  'for path in "$SCRATCH" "$PSCRATCH" "$WORK" "/scratch/$(id -un)"; do [ -d "$path" ] && [ -w "$path" ] && echo "$path"; done; true';

/** Prints the first of VTune's own directories in `result`, relative to `root`. */
export const vtuneLinkScript = (root: string, result: string): string =>
  script(
    `first=$(find "$1" -maxdepth 3 -name '*.vtune' -printf '%h\\n' | sort | head -n 1); printf '%s\\n' "\${first#"$dir"/}"`,
    root,
    {},
    [result],
  );
