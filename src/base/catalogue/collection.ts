import { quoting, type At, type Explanation, type Said } from './explanation';

interface Forbidden extends Said {
  readonly tool: string;
  /** The value of the kernel's setting. */
  readonly setting: string;
}

interface AtPath extends Said {
  readonly path: string;
}

const request = (place: string, tool: string, sysctl: string): string =>
  `Send this to your administrator: "To profile my own programs with ${tool} on ${place}, I need the sysctl ${sysctl}. Could you set it, or name a queue that has it?"`;

const MARK_REMEDY =
  'Put the mark after the launcher: "srun $REMOTE_PROFILER ./app" in a script, or "srun {profiler} ./app" in the command.';

export const collectionProblems = {
  'task-invalid': ({ place, field, words }: Said & { field: string }): Explanation => ({
    cause: quoting(`The task "${place}" cannot run, because of its "${field}"`, words),
    remedy: 'Correct it in tasks.json.',
  }),
  'launcher-unmarked': ({ place, launcher }: At & { launcher: string }): Explanation => ({
    cause: `On ${place}, this would profile ${launcher} and not your program.`,
    remedy: MARK_REMEDY,
  }),
  'launcher-sampled': ({ place, path, launcher }: At & { path: string; launcher: string }): Explanation => ({
    cause: `The result ${path} on ${place} has sampled only the launcher ${launcher}, and not the program that it started.`,
    remedy: MARK_REMEDY,
  }),
  'job-script-unfit': ({ place, words, advice }: Said & { advice: string }): Explanation => ({
    cause: quoting(`The job script was not submitted on ${place}`, words),
    remedy: advice,
  }),
  'setup-failed': ({ place, words }: Said): Explanation => ({
    cause: quoting(`A set-up line has ended the shell on ${place}, so nothing was collected`, words),
    remedy: 'Correct the cluster\'s "setup" lines, or the file that one of them reads.',
  }),
  'profiler-failed': ({ place, tool, words }: Said & { tool: string }): Explanation => ({
    cause: quoting(`${tool} could not start on ${place}`, words),
    remedy: "Follow the tool's advice, and check the arguments that the task gives it.",
  }),
  'extraction-failed': ({ place, tool, words }: Said & { tool: string }): Explanation => ({
    cause: quoting(`${tool} could not read the samples on ${place}`, words),
    remedy: 'The samples are kept. Open the result, or run "report", to try again.',
  }),
  'build-failed': ({ place, words }: Said & { tool: string }): Explanation => ({
    cause: quoting(`The build or "before" command failed on ${place}, so nothing was collected`, words),
    remedy: 'Correct what its last lines name.',
  }),
  'program-not-found': ({ place, program }: At & { program: string }): Explanation => ({
    cause: `There is no program ${program} on ${place}.`,
    remedy: 'Check the command and its directory. A program in that directory needs ./ before its name.',
  }),
  'perf-forbidden': ({ place, tool, setting, words }: Forbidden): Explanation => ({
    cause: quoting(`${place} does not let ${tool} sample your programs (perf_event_paranoid is ${setting})`, words),
    remedy: request(place, tool, 'kernel.perf_event_paranoid=2 or lower, and perf_event_open allowed'),
  }),
  'ptrace-forbidden': ({ place, tool, setting }: Forbidden): Explanation => ({
    cause: `${place} does not let ${tool} attach to your programs (ptrace_scope is ${setting}).`,
    remedy: `Set the knob sampling-mode=hw. ${request(place, tool, 'kernel.yama.ptrace_scope=0').replace('Send', 'Or send')}`,
  }),
  'no-space': ({ place, words }: Said): Explanation => ({
    cause: quoting(`There is no room for a result on ${place}`, words),
    remedy: 'Delete old results, or keep them on scratch with Choose Results Directory….',
  }),
  'profile-empty': ({ place, path }: At & { path: string }): Explanation => ({
    cause: `The result ${path} on ${place} has no samples.`,
    remedy:
      'Check that the program runs for more than a moment, that the mark is reached, and that the chosen ranks exist.',
  }),
  'program-failed': ({ place, path, words }: AtPath): Explanation => ({
    cause: quoting(`The result ${path} on ${place} is partial`, words),
    remedy: 'It is kept, and can be viewed. Its output.log has what the program printed.',
  }),
  'collection-lost': ({ place, path, words }: AtPath): Explanation => ({
    cause: quoting(`Nothing was collected into ${path} on ${place}`, words),
    remedy: 'Collect it again.',
  }),
  'result-unreadable': ({ place, path, words }: AtPath): Explanation => ({
    cause: quoting(`The result ${path} on ${place} cannot be read`, words),
    remedy: 'Check the path against the list of results.',
  }),
  'download-failed': ({ place, path, words }: AtPath): Explanation => ({
    cause: quoting(`${path} was not downloaded whole from ${place}`, words),
    remedy: 'Download it to the same folder again: that goes on where it stopped.',
  }),
} as const;
