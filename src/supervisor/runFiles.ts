import { quote } from '../base/shell';
import { linesOf, tryParseJson } from '../base/text';
import { script } from './layout';
import listToolsSh from './sh/listTools.sh';
import publishSh from './sh/publish.sh';
import requestRunSh from './sh/requestRun.sh';

export interface RunRequest {
  /** Requests with the same key share one run. */
  readonly key: string;
  /** Shell lines of the user's, such as `module load`. */
  readonly setup: readonly string[];
  /** Runs in a login bash, with its directory in $RP_RUN and with `publish` defined. */
  readonly script: string;
  /** Stop a live run with this key instead of sharing it. */
  readonly replace: boolean;
  /** What it is, for another window or laptop to find it by. */
  readonly label?: unknown;
}

/** A line that fails is not fatal: oneAPI's setvars.sh fails when it has already run. */
export function setupScript(lines: readonly string[]): string {
  return [...lines.map((line) => `eval ${quote(line)}`), 'set +eu'].join('\n');
}

export function requestRunScript(allocationPath: string, run: RunRequest): string {
  const request = ['exec >>"$RP_RUN/output" 2>&1', setupScript(run.setup), publishSh, run.script].join('\n');
  const label = run.label === undefined ? '' : JSON.stringify(run.label);
  return script(requestRunSh, allocationPath, { key: run.key, request, label, replace: run.replace ? 'yes' : '' });
}

export const stopRunScript = (runPath: string): string => script('touch "$dir/stop"', runPath);

export const labelsScript = (allocationPath: string): string => script(listToolsSh, allocationPath);

export function parseLabels(stdout: string): { key: string; label: unknown }[] {
  return linesOf(stdout).map((line) => {
    const [name = '', ...json] = line.split(' ');
    return { key: name.slice(0, name.lastIndexOf('.')), label: tryParseJson(json.join(' ')) };
  });
}
