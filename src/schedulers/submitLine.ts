// Finds where a line of the user's submits a job script.
import { schedulers } from '.';

const JOB_SCRIPTS = schedulers.flatMap(({ jobScripts }) => jobScripts ?? []);
const PROGRAMS = JOB_SCRIPTS.map(({ program }) => program).join('|');
const EXTENSIONS = JOB_SCRIPTS.flatMap(({ extensions }) => extensions).join('|');
const SCRIPT_NAME = new RegExp(String.raw`[\w.+-]+\.(\w*sh|${EXTENSIONS}|sub|job)\b`);

/** What may stand before a command's name: the start of a line or of `sh -c`'s text, variables, and words such as `env`. */
const COMMAND_START = String.raw`(?:^|[;&|({\n\x60]|\s-l?c\s+['"]?)\s*(?:(?:\w+=(?:'[^']*'|"[^"]*"|[^\s'"])*|env|time|then|else|do|exec|command|nohup)\s+)*`;

const SUBMITTER = new RegExp(String.raw`(${COMMAND_START})((?:[\w./+-]*/)?(?:${PROGRAMS}))(?=[\s<;)'"]|$)`, 'g');

/** The sbatch or qsub that the line runs, as it is written there. */
export const submitterIn = (command: string): string | undefined => [...command.matchAll(SUBMITTER)][0]?.[2];

/** The line with `replacement` in the place of each sbatch or qsub. */
export const replaceSubmitter = (command: string, replacement: string): string =>
  command.replace(SUBMITTER, (_all, start: string) => start + replacement);

/** The name of the job script that the line submits, where that can be told. */
export const jobScriptIn = (command: string): string | undefined =>
  submitterIn(command) && SCRIPT_NAME.exec(command)?.[0];
