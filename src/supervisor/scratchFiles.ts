import { assignments, commandLine, quote } from '../base/shell';
import { linesOf } from '../base/text';
import probeScratchSh from './sh/probeScratch.sh';

/** Defines `can_run_in` and `probe_scratch`, for a script on a compute node. */
export const probeScratchPart = (candidates: readonly string[]): string =>
  assignments({ scratch_candidates: candidates.join('\n') }) + probeScratchSh;

export interface ScratchDirectory {
  /** Where our files would go. A directory that a project shares gets one for each user. */
  readonly path: string;
  /** What a node has left there, if it could. */
  readonly note: string | undefined;
}

/** Lists the candidates that the login node can write in, and takes away the notes for the job called `name`. */
export function listScratchScript(candidates: readonly string[], name: string): string {
  return `for path in ${commandLine(candidates)}; do
    [ -d "$path" ] && [ -w "$path" ] || continue
    [ -O "$path" ] && own=remote-profiler || own=remote-profiler-$(id -un)
    ls "$path" >/dev/null
    echo "$(cat "$path"/.${quote(name)} 2>/dev/null) $path/$own"
    rm -f "$path"/.${quote(name)}
  done`;
}

export function parseScratch(stdout: string): ScratchDirectory[] {
  return linesOf(stdout).map((line) => {
    const [, note, path = ''] = /^(\S+)? (.*)$/.exec(line) ?? [];
    return { path, note };
  });
}
