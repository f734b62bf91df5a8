import { commandLine, pathWord, quote } from '../base/shell';
import { script } from './layout';
import captureSubmissionSh from './sh/captureSubmission.sh';
import jobScriptSh from './sh/jobScript.sh';
import loginBashSh from './sh/loginBash.sh';

/** Goes in the place of sbatch or qsub in the user's line. */
export const CAPTURE_COMMAND = 'bash "$RP_CAPTURE"';

const DIVIDER = '\n--- part ---\n';

/** Runs `line` in a login bash, after `preamble`. */
export function captureScript(path: string, preamble: string, line: string): string {
  const lines = `${preamble}exec >&5 2>&1 5>&-\neval ${quote(line)}`;
  return script(`${loginBashSh}${jobScriptSh}run_line "$@"`, path, {}, [captureSubmissionSh, lines]);
}

export function parseCapture(stdout: string): { calls: number; args: string[] } {
  const end = stdout.indexOf('\n');
  return {
    calls: Number(stdout.slice(0, end)),
    args: stdout
      .slice(end + 1)
      .split('\0')
      .slice(0, -1),
  };
}

/** A job script is a file, a text from the command line, or else what the line has piped in. */
export interface ScriptSource {
  readonly file?: string | undefined;
  readonly text?: string | undefined;
}

/** What the scheduler's job scripts and replies look like. */
export interface ScriptSyntax {
  readonly continuedDirective: string | undefined;
  readonly jobPattern: RegExp;
}

const variablesFor = ({ continuedDirective = '', jobPattern }: ScriptSyntax): Record<string, string> => ({
  continued_directive: continuedDirective,
  job_pattern: jobPattern.source,
});

export interface Inspection {
  /** Its lines before the first command. */
  readonly header: string;
  readonly isEmpty: boolean;
  readonly hasCarriageReturns: boolean;
  readonly hasByteOrderMark: boolean;
  /** What the search has printed. */
  readonly found: string;
  /** What the dry run has printed. */
  readonly dryRun: string;
}

/** Takes a copy of the script. `search` is bash that gets that copy as "$1", and `dryRun` a command for the scheduler. */
export function inspectScript(
  path: string,
  syntax: ScriptSyntax,
  { file, text }: ScriptSource,
  search: string,
  dryRun: readonly string[],
): string {
  const take =
    text === undefined
      ? file === undefined
        ? 'cp "$work/input" "$work/script"'
        : `take_file ${quote(file)}`
      : `printf %s ${quote(text)} >"$work/script"`;
  const parts = [
    `${take} || exit\nleading_lines`,
    `LC_ALL=C grep -qa "$(printf '\\r')$" "$work/script" && echo crlf; grep -qa . "$work/script" || echo empty; od -An -N3 -tx1 "$work/script"`,
    `as_by_hand bash --norc -p -c ${quote(search)} - "$work/script"`,
    dryRun.length > 0 ? `as_by_hand ${commandLine(dryRun)} <"$work/input" 2>&1` : ':',
  ];
  return script(jobScriptSh + parts.join(`\nprintf %s ${quote(DIVIDER)}\n`), path, variablesFor(syntax));
}

/** Undefined if the script could not be read. */
export function parseInspection(stdout: string): Inspection | undefined {
  const [header = '', bytes = '', found = '', dryRun] = stdout.split(DIVIDER);
  if (dryRun === undefined) return undefined;
  return {
    header,
    isEmpty: bytes.includes('empty'),
    hasCarriageReturns: bytes.includes('crlf'),
    hasByteOrderMark: bytes.includes('ef bb bf'),
    found: found.trim(),
    dryRun,
  };
}

export interface Wrapper {
  /** Of its file, after which the scheduler names the job. With none, it is submitted as input. */
  readonly name: string | undefined;
  /** Lines to go before the script's own directives. */
  readonly directives: readonly string[];
  /** The scheduler's own lines of bash, which run first in the job. */
  readonly header: string;
  /** The words of the submission before and after the file. */
  readonly before: readonly string[];
  readonly after: readonly string[];
}

export function submitWrapperScript(
  path: string,
  syntax: ScriptSyntax,
  run: string,
  { name, directives, header, before, after }: Wrapper,
): string {
  const wrapper = pathWord(`${path}/script/${name ?? 'input'}`);
  const lines = quote(directives.map((line) => `${line}\n`).join(''));
  const command = `${commandLine(before)} ${name === undefined ? '' : wrapper} ${commandLine(after)}`;
  return script(
    `${jobScriptSh}submit_wrapper "$dir"/runs/${quote(run)} ${wrapper} ${lines} ${quote(header)} ${command}`,
    path,
    variablesFor(syntax),
  );
}
