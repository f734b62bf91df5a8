import { someOf } from '../words';
import {
  askAdministrator,
  EDIT_CLUSTERS,
  editTask,
  quoting,
  sysctlRequest,
  type At,
  type Explanation,
  type ProblemAction,
  type Said,
} from './explanation';

interface Forbidden extends Said {
  readonly tool: string;
  /** The value of the kernel's setting. */
  readonly setting: string;
}

interface AtPath extends Said {
  readonly path: string;
}

const UNREADABLE_REMEDIES = {
  'not-one-result': 'Give the path of one result, as the list of results shows it.',
  'under-way': 'Wait for its end, or stop its job.',
  damaged: 'Profile the program again.',
  'too-large': 'Profile fewer ranks, with "ranks" (or --ranks).',
  newer: 'Update Remote Profiler on this computer.',
  'file-unreadable':
    'Check that the file is still there, and that you may read it. Otherwise profile the program again.',
  'no-report': "Profile the program again. The result's output.log may say why the profiler has left no report.",
  'cluster-removed': 'Add the cluster again, under the same name.',
};

type ResultFault = keyof typeof UNREADABLE_REMEDIES;

interface Unreadable extends AtPath {
  readonly fault: ResultFault;
  /** The user has asked to delete it, and not to read it. */
  readonly isDeleting?: true;
}

const UNREADABLE_ACTIONS: Partial<Record<ResultFault, ProblemAction[]>> = {
  'too-large': [editTask('ranks')],
  'cluster-removed': [{ kind: 'addCluster' }],
};

const MARK_REMEDY =
  'Put the mark after the launcher: "srun $REMOTE_PROFILER ./app" in a script, or "srun {profiler} ./app" in the command.';
/** torchrun would give the mark to Python, as a script. */
const TORCHRUN_REMEDY =
  'Give torchrun --no-python, and put the mark and Python before your script: "torchrun --nproc-per-node 2 --no-python {profiler} python train.py".';

/** The field "type" is named when the task is sound, but the workspace is not trusted. */
function taskRemedy(field: string): Omit<Explanation, 'cause'> {
  if (field === 'type') return { remedy: 'Trust the workspace with Manage Workspace Trust, and run the task again.' };
  if (field !== 'cluster') return { remedy: 'Correct it in tasks.json.', actions: [editTask(field)] };
  return {
    remedy: 'Correct it in tasks.json, or add that cluster.',
    actions: [editTask(field), { kind: 'addCluster' }],
  };
}

export const collectionProblems = {
  'task-invalid': ({ place, field, detail }: Said & { field: string }): Explanation => ({
    cause: quoting(`The task "${place}" cannot run, because of its "${field}"`, detail),
    ...taskRemedy(field),
  }),
  'task-unknown': ({ place, label, labels }: At & { label: string; labels: readonly string[] }): Explanation => ({
    cause: `There is no profiling task "${label}" in ${place}.`,
    remedy:
      labels.length > 0
        ? `Name one of these: ${someOf(
            labels.map((each) => `"${each}"`),
            10,
          )}.`
        : 'Add one to .vscode/tasks.json, as Profile Program… does.',
  }),
  'launcher-unmarked': ({
    place,
    launcher,
    isInCommand,
  }: At & { launcher: string; isInCommand?: true }): Explanation => ({
    cause: `On ${place}, this would profile ${launcher} and not your program.`,
    remedy: /\btorchrun$/.test(launcher) ? TORCHRUN_REMEDY : MARK_REMEDY,
    // Otherwise the launcher is in a script of the user's.
    actions: isInCommand ? [editTask('command')] : [],
  }),
  'launcher-sampled': ({ place, path, launcher }: At & { path: string; launcher: string }): Explanation => ({
    cause: `The result ${path} on ${place} has sampled only the launcher ${launcher}, and not the program that it started.`,
    remedy: MARK_REMEDY,
    actions: [editTask('command')],
  }),
  'job-script-unfit': ({
    place,
    detail,
    advice,
    isInCommand,
  }: Said & { advice: string; isInCommand?: true }): Explanation => ({
    cause: quoting(`The job script was not submitted on ${place}`, detail),
    remedy: advice,
    actions: isInCommand ? [editTask('command')] : [],
  }),
  'setup-failed': ({ place, detail }: Said): Explanation => ({
    cause: quoting(`A set-up line has ended the shell on ${place}, so nothing was collected`, detail),
    remedy: 'Correct the cluster\'s "setup" lines, or the file that one of them reads.',
    actions: [EDIT_CLUSTERS],
  }),
  'profiler-failed': ({ place, tool, detail }: Said & { tool: string }): Explanation => ({
    cause: quoting(`${tool} could not start on ${place}`, detail),
    remedy: "Follow the tool's advice, and check the arguments that the task gives it.",
    actions: [editTask('toolArgs')],
  }),
  'extraction-failed': ({ place, tool, detail }: Said & { tool: string }): Explanation => ({
    cause: quoting(`${tool} could not read the samples on ${place}`, detail),
    remedy: 'The samples are kept. Open the result, or run "report", to try again.',
  }),
  'build-failed': ({ place, detail }: Said & { tool: string }): Explanation => ({
    cause: quoting(`The build or "before" command failed on ${place}, so nothing was collected`, detail),
    remedy: 'Correct what its last lines name.',
    actions: [editTask('build')],
  }),
  'program-not-found': ({
    place,
    program,
    isJobScript,
  }: At & { program: string; isJobScript?: true }): Explanation => ({
    cause: isJobScript
      ? `The job script ${program} cannot be read on ${place}.`
      : `There is no program ${program} on ${place}.`,
    remedy: `Check the command and its directory.${isJobScript ? '' : ' A program in that directory needs ./ before its name.'}`,
    actions: [editTask('command')],
  }),
  'perf-forbidden': ({ place, tool, setting, detail }: Forbidden): Explanation => ({
    cause: quoting(`${place} does not let ${tool} sample your programs (perf_event_paranoid is ${setting})`, detail),
    ...askAdministrator(
      sysctlRequest(place, tool, 'kernel.perf_event_paranoid=2 or lower, and perf_event_open allowed'),
    ),
  }),
  'no-space': ({ place, detail }: Said): Explanation => ({
    cause: quoting(`A result cannot be written on ${place}`, detail),
    remedy:
      'Delete old results, or choose another place with Choose Results Directory… (or --results-directory, and --vtune-data-directory for VTune). The cluster\'s "stateDirectory" needs room too.',
    actions: [{ kind: 'chooseResultsDirectory' }],
  }),
  'profile-empty': ({ place, path }: At & { path: string }): Explanation => ({
    cause: `The result ${path} on ${place} has no samples.`,
    remedy:
      'Check that the program runs for more than a moment, that the mark is reached, and that the chosen ranks exist.',
    actions: [editTask('command')],
  }),
  'program-failed': ({ place, path, detail }: AtPath): Explanation => ({
    cause: quoting(`The result ${path} on ${place} is partial`, detail),
    remedy: 'It is kept, and can be viewed. Its output.log has what the program printed.',
  }),
  'collection-lost': ({ place, path, detail }: AtPath): Explanation => ({
    cause: quoting(`Nothing was collected into ${path} on ${place}`, detail),
    remedy: 'Collect it again.',
  }),
  'result-unreadable': ({ place, path, detail, fault, isDeleting }: Unreadable): Explanation => ({
    cause: quoting(
      isDeleting ? `${path} on ${place} was not deleted` : `The result ${path} on ${place} cannot be read`,
      detail,
    ),
    remedy: UNREADABLE_REMEDIES[fault],
    actions: UNREADABLE_ACTIONS[fault] ?? [],
  }),
  'source-unreadable': ({ place, path, detail }: AtPath): Explanation => ({
    cause: quoting(`No file in the workspace is a copy of ${path}, and it cannot be read on ${place}`, detail),
    remedy:
      'Open the folder that has it, or name your copy of its directory in the setting remoteProfiler.pathMappings.',
  }),
  'download-failed': ({ place, path, detail }: AtPath): Explanation => ({
    cause: quoting(`${path} was not downloaded whole from ${place}`, detail),
    remedy: 'Download it to the same folder again: that goes on where it stopped.',
  }),
} as const;
