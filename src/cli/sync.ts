import { resolve } from 'node:path';
import { Option, type Command } from 'commander';
import type { Task } from '../app/profiling/task';
import { formatCache, parseCache } from '../app/sync/cache';
import {
  describeCounts,
  describeProgress,
  LARGE_SYNC,
  printable,
  type Answer,
  type ConflictQuestion,
  type SyncFrontEnd,
} from '../app/sync/questions';
import { FolderSync } from '../app/sync/sync';
import { diff } from '../base/libraries';
import type { Context, Flags } from './context';
import { readLine, terminalPrompter } from './terminal';

const ANSWERS: Readonly<Record<string, Answer>> = {
  o: { choice: 'overwrite', isForAll: false },
  k: { choice: 'keep', isForAll: false },
  O: { choice: 'overwrite', isForAll: true },
  K: { choice: 'keep', isForAll: true },
};
const DIFF_TIME_LIMIT_MS = 5000;

/** These flags answer a sync's questions in advance, for scripts. */
export function addSyncFlags(command: Command): Command {
  const conflictHelp =
    'What --sync does with a file that has been changed on the cluster. Default: ask, or stop if there is no terminal.';
  return command
    .addOption(new Option('--on-conflict <choice>', conflictHelp).choices(['overwrite', 'keep']))
    .option('--allow-large-sync', `Let --sync send over ${LARGE_SYNC.megabytes} MB of new files without asking.`);
}

/** Sends the task's folder, if it has one, and resolves with the task as it is to be run. */
export async function withSync(context: Context, task: Task, flags: Flags): Promise<Task> {
  if (typeof task.sync !== 'string') return task;
  const { cluster, output, signal } = context;
  const folder = resolve(task.sync);
  const stored = cluster.memory.syncCache(folder, task.cwd);
  const sync = new FolderSync(folder, task.cwd, cluster.computer, parseCache(await stored.get()));

  const { synced, report, notes } = await sync.run(await cluster.connect(signal), {
    exclude: task.exclude,
    onConflict: flags.onConflict,
    frontEnd: terminalFrontEnd(context, flags),
    signal,
  });
  // Without it, the next sync only takes longer.
  await stored.set(formatCache(sync.cache)).catch(() => undefined);
  const { sent, deleted, overwritten, kept } = report;
  output.line({ state: 'synced', sent, deleted, overwritten, kept }, `${cluster.name}: ${describeCounts(report)}`);
  for (const note of notes) cluster.log.warn(note);
  return { ...task, synced };
}

function terminalFrontEnd({ cluster: { name: place }, output, signal }: Context, flags: Flags): SyncFrontEnd {
  return {
    settle: (question) => askAbout(question, place, signal),
    confirmLarge: async (question, detail) =>
      flags.allowLargeSync ?? terminalPrompter.confirm({ place, text: `${question} ${detail}`, yes: 'Send' }, signal),
    onProgress: (bytes, total) =>
      output.line({ state: 'syncing', bytes, total }, `${place}: ${describeProgress(bytes, total)}`),
  };
}

async function askAbout(question: ConflictQuestion, place: string, signal: AbortSignal): Promise<Answer | undefined> {
  const { path, text, count, readBoth } = question;
  const keys = [
    readBoth && 'd: show the difference',
    'o: overwrite',
    'k: keep',
    count > 1 && `O, K: the same for all ${count}`,
    'q: stop',
  ];
  for (;;) {
    const key = (await readLine(`${text}.\n${keys.filter(Boolean).join('; ')}? `, false, signal))?.trim() ?? 'q';
    if (key === 'q' || Object.hasOwn(ANSWERS, key)) return ANSWERS[key];
    if (key === 'd' && readBoth) process.stderr.write(differenceOf(printable(path), place, await readBoth()));
  }
}

function differenceOf(name: string, place: string, { here, there }: { here: string; there: string }): string {
  if (`${here}${there}`.includes('\0')) return `${name} is not text.\n`;
  const options = { timeout: DIFF_TIME_LIMIT_MS };
  const patch = diff().createTwoFilesPatch(name, name, there, here, `on ${place}`, 'here', options);
  // The cluster's text must not be able to drive the terminal.
  return patch?.replace(/[^\P{Cc}\t\n]/gu, '\uFFFD') ?? `The two versions of ${name} have little in common.\n`;
}
