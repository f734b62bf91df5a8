import { assignments, pathWord } from '../../base/shell';
import collectSh from './collect.sh';
import { LAUNCHERS, shapeOf } from './command';
import gpuAwk from './gpu.awk';
import launchSh from './launch.sh';
import profilerSh from './profiler.sh';
import type { LaunchSpec, Profiler, ProfileSpec, RankLines } from './profiler';
import refuseSh from './refuse.sh';
import summariseAwk from './summarise.awk';
import summariseSh from './summarise.sh';

/** Bash that defines `prepare` and `run_command`. It expects $result to be set. */
export function launchPart(spec: LaunchSpec, lines: RankLines): string {
  const { command, build = '', before = '', ranks = [] } = spec;
  const { isMarked, program = '', script = '' } = shapeOf(command);
  const variables = assignments({
    ...{ command, build, before, program, script },
    is_marked: isMarked ? 'yes' : '',
    ranks: ranks.join(' '),
    tool_line: lines.tool,
    stop_line: lines.stop,
    watch_line: lines.watch ?? '',
    wrapper: profilerSh,
    launchers: LAUNCHERS,
  });
  return `directory=${pathWord(spec.cwd)}\n${variables}${refuseSh}${launchSh}`;
}

function summaryPart(result: string, summaryDirectory: string): string {
  const paths = `result=${pathWord(result)} summary_directory=${pathWord(summaryDirectory)}\n`;
  return paths + assignments({ summarise_awk: gpuAwk + summariseAwk }) + summariseSh;
}

/** A run that profiles into the new directory `result`, and writes `record` there. */
export function collectScript(profiler: Profiler, spec: ProfileSpec, result: string, record: unknown): string {
  return [
    summaryPart(result, result),
    launchPart(spec, profiler.rankLines(spec)),
    profiler.script(spec),
    assignments({ after: spec.after ?? '', record: JSON.stringify(record) }),
    collectSh,
  ].join('');
}

/** A run that summarises a result that has no summary: one that was collected by hand, or cut off. */
export function summariseScript(profiler: Profiler, result: string, summaryDirectory: string): string {
  const steps = `type -P ${profiler.id} >/dev/null || refuse tool-not-found\nsummarise`;
  return summaryPart(result, summaryDirectory) + refuseSh + profiler.script() + steps;
}
