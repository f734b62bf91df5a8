import { counted, someOf } from '../words';
import { editTask, quoting, type At, type Explanation, type Said } from './explanation';

/** `path` is the task's `cwd`. */
interface Into extends At {
  readonly path: string;
}

const LEAVE_OUT = 'Leave out what the build does not need, in .gitignore or with "exclude"';

export const syncProblems = {
  'sync-conflict': ({ place, path, files }: Into & { files: readonly string[] }): Explanation => ({
    cause: `The sync has stopped, because it would lose work in ${path} on ${place}: ${someOf(files, 5)}.`,
    remedy:
      'Run the task in VS Code or in a terminal, and choose for each file. In a script, add --on-conflict overwrite or --on-conflict keep.',
  }),
  'sync-large': ({ place, path, files, megabytes }: Into & { files: number; megabytes: number }): Explanation => ({
    cause: `Nothing was sent to ${path} on ${place}: ${counted(files, 'new file')} with ${megabytes} MB need your consent.`,
    remedy: `${LEAVE_OUT}. To send it all from the command line, add --allow-large-sync.`,
    actions: [editTask('exclude')],
  }),
  'sync-too-many-files': ({ place, limit }: At & { limit: number }): Explanation => ({
    cause: `${place} has more than ${limit.toLocaleString('en')} files to sync.`,
    remedy: `${LEAVE_OUT}, or sync a folder further down.`,
    actions: [editTask('exclude')],
  }),
  'sync-unreadable': ({ place, detail }: Said): Explanation => ({
    cause: quoting(`${place} cannot be synced`, detail),
    remedy:
      'Check the folder that "sync" names. Save a file that has unsaved edits, and leave one that cannot be read out with "exclude".',
    actions: [editTask('sync')],
  }),
  'sync-into-home': ({ place, path }: Into): Explanation => ({
    cause: `Nothing was sent to ${path} on ${place}: a sync into your home directory could replace your start-up files or keys.`,
    remedy: 'Give the project a directory of its own in "cwd", such as ~/solver.',
    actions: [editTask('cwd')],
  }),
  'sync-no-space': ({ place, path, detail }: Into & Said): Explanation => ({
    cause: quoting(`There is no room for your files in ${path} on ${place}`, detail),
    remedy: 'Make room, or choose a "cwd" on scratch. No file there is left half written.',
    actions: [editTask('cwd')],
  }),
  'sync-failed': ({ place, path, detail }: Into & Said): Explanation => ({
    cause: quoting(`The sync to ${path} on ${place} did not finish`, detail),
    remedy: 'Correct what the message names, and start again. No file there is left half written.',
  }),
  'tasks-file-broken': ({ place, line, detail }: Said & { line: number }): Explanation => ({
    cause: `${place} has a mistake in line ${line}: ${detail}.`,
    remedy: 'Correct it, and run the command again. Profile Program… keeps the answers that you have given.',
  }),
  'task-not-saved': ({ place }: At): Explanation => ({
    cause: `The new task could not be saved in ${place}.`,
    remedy: 'Make that file writable, and run the command again. Your answers are kept.',
  }),
} as const;
