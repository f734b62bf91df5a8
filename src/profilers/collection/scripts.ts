import { schemaOf, type Options, type Values } from '../../base/option';
import { assignments, commandLine, pathWord, quote } from '../../base/shell';
import { MOST_DIFF_BYTES } from '../../profile/result';
import { isSeries } from '../../profile/series';
import type { CommandFacts, LaunchSpec, Profiler, ProfileSpec, Programs, Site } from '../profiler';
import collectSh from './collect.sh';
import { shapeOf } from './command';
import findMarkSh from './findMark.sh';
import hostSh from './host.sh';
import jobOutputSh from './jobOutput.sh';
import launchSh from './launch.sh';
import { LAUNCHER_PATTERN, LAUNCHER_ROWS } from './launchers';
import markSh from './mark.sh';
import preludeSh from './prelude.sh';
import provenanceSh from './provenance.sh';
import rankSh from './rank.sh';
import runJobScriptSh from './runJobScript.sh';
import seriesSh from './series.sh';
import signalsSh from './signals.sh';
import sourceTextAwk from './sourceText.awk';
import summariseAwk from './summarise.awk';
import summariseSh from './summarise.sh';
import watchSh from './watch.sh';

export interface Launch {
  readonly spec: LaunchSpec & Pick<ProfileSpec, 'after'>;
  /** The tool's command. */
  readonly tool: string;
  /** A shell word for the directory that gets one directory for each rank. */
  readonly result: string;
  /** The tool's part of the mark. */
  readonly rankScript: string;
  /** The steps that launch.sh leaves to the tool and to the kind of run. */
  readonly steps: string;
  /** Then its steps have those of series.sh. */
  readonly hasTrials?: boolean;
}

/** With -p, bash reads no start-up file, and takes no function and no option but this one from the environment. */
const FIRST_LINES = '#!/bin/bash -p\nunset POSIXLY_CORRECT\n';
const FIND_MARK = assignments({ launchers: LAUNCHER_PATTERN }) + findMarkSh;

export function launchPrograms(site: Site, launch: Launch, { isMarked, isJobScript }: CommandFacts): Programs {
  const { spec, tool, result } = launch;
  const { command, build = '', before = '', after = '', ranks = [] } = spec;
  const { program = '', script = '', mayLoadTool } = isJobScript ? { mayLoadTool: true } : shapeOf(command);
  const directory = pathWord(spec.cwd);

  const mark = [
    `${FIRST_LINES}RP_RUN=\${0%/bin/*}\n`,
    `RP_RESULT=${result}\n`,
    assignments({ RP_RANKS: ranks.join(' '), RP_TOOL_NAME: tool, RP_LAUNCHERS: LAUNCHER_ROWS }),
    rankSh + signalsSh + launch.rankScript + markSh,
  ].join('');
  const steps = [
    `${FIRST_LINES}result=${result} directory=${directory}\n`,
    assignments({
      tool,
      program,
      script,
      is_known_marked: isMarked ? 'yes' : '',
      may_load_tool: mayLoadTool ? 'yes' : '',
      sampler_pattern: site.samplers.join('|'),
    }),
    site.helpers + preludeSh + FIND_MARK + watchSh + jobOutputSh + launchSh + launch.steps,
    '"$@"\n',
  ].join('');
  const host = [
    `RP_DIRECTORY=${directory}\n`,
    assignments({
      RP_SETUP: site.setup,
      RP_PREPARE: site.prepare,
      RP_BUILD: build,
      RP_BEFORE: before,
      RP_AFTER: after,
      RP_SERIES: launch.hasTrials ? 'yes' : '',
    }),
    hostSh,
  ].join('');
  return {
    files: { 'bin/profiler': mark, 'bin/{profiler}': mark, 'steps.sh': steps, 'host.sh': host, command },
    script: '. "$RP_RUN/host.sh"',
  };
}

const optionsFor = (profiler: Profiler, spec?: ProfileSpec): Values<Options> =>
  schemaOf(profiler.options).parse(spec?.options ?? {});

/** The fields that change what the tool records, and so what it costs the program. */
export const recordingOptionsOf = (profiler: Profiler, spec: ProfileSpec): Record<string, unknown> => ({
  ...optionsFor(profiler, spec),
  ranks: spec.ranks?.length ? spec.ranks.toSorted((a, b) => a - b) : undefined,
  toolArgs: spec.toolArgs?.length ? spec.toolArgs : undefined,
});

function summaryPart(profiler: Profiler, summaryDirectory: string, spec?: ProfileSpec): string {
  const variables = assignments({
    marker: profiler.marker,
    ranks: spec?.ranks?.join(' ') ?? '',
    summarise_awk: sourceTextAwk + summariseAwk,
  });
  const toolPart = profiler.script(optionsFor(profiler, spec), spec?.toolArgs ?? []);
  return `summary_directory=${pathWord(summaryDirectory)}\n${variables}${summariseSh}${toolPart}`;
}

function seriesPart({ repeat = 1, vary }: ProfileSpec): string {
  const variables = assignments({ repeats: repeat, variable: vary?.name ?? '' });
  return `${variables}values=(${commandLine(vary?.values ?? [''])})\n${seriesSh}`;
}

/** A run that profiles into the directory `result`. */
export function collectPrograms(
  site: Site,
  profiler: Profiler,
  spec: ProfileSpec,
  result: string,
  facts: CommandFacts,
): Programs {
  const steps = [
    summaryPart(profiler, result, spec),
    assignments({
      energy_query: site.energyQuery,
      is_synced: spec.synced ? 'yes' : '',
      most_diff_bytes: MOST_DIFF_BYTES,
    }),
    collectSh + provenanceSh,
    isSeries(spec) ? seriesPart(spec) : '',
  ].join('');
  const rankScript = profiler.rankScript(optionsFor(profiler, spec), spec.toolArgs ?? []);
  return launchPrograms(
    site,
    { spec, tool: profiler.program, result: pathWord(result), rankScript, steps, hasTrials: isSeries(spec) },
    facts,
  );
}

/** A run that summarises a result that has none: one that was collected by hand, or cut off. It ran in `cwd`. */
export function summarisePrograms(
  site: Site,
  profiler: Profiler,
  { path, summaryDirectory, cwd }: { path: string; summaryDirectory: string; cwd: string },
): Programs {
  const steps = [
    `${FIRST_LINES}result=${pathWord(path)} directory=${pathWord(cwd)}\n`,
    assignments({ tool: profiler.program, launchers: LAUNCHER_PATTERN }),
    site.helpers + preludeSh + summaryPart(profiler, summaryDirectory),
    '"$@"\n',
  ].join('');
  return { files: { 'steps.sh': steps }, script: `${site.setup}\n"$BASH" -p "$RP_RUN/steps.sh" summarise` };
}

/** The program that a job script's job runs in its place. `helpers` define `publish`, `refresh` and `login_bash`. */
export const jobScriptProgram = (helpers: string, hasUserLines: boolean): string =>
  helpers + assignments({ RP_HAS_LINES: hasUserLines ? 'yes' : '' }) + signalsSh + runJobScriptSh;

/** Bash that looks at the script in "$1", and at those that it runs. It prints "marked", or the launcher that lacks a mark. */
export const FIND_MARK_IN_FILE = `${FIND_MARK}if holds_mark "$1"; then echo marked; else launcher_in "$1"; fi`;

/** Bash that succeeds if a script that `command` runs has the mark. */
export const findMarkScript = (command: string): string =>
  `${FIND_MARK}mapfile -t scripts < <(scripts_named <<<${quote(command)}); holds_mark "\${scripts[@]}"`;
