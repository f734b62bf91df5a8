import type { Command } from 'commander';
import { collect } from '../app/profiling/collection';
import { joinCommand } from '../app/profiling/command';
import { fieldsOf, findSavedTask, folderOnDisk, readSavedTask, taskProblem } from '../app/profiling/savedTasks';
import { describeIgnored, readTask, taskOptions, type Task } from '../app/profiling/task';
import { compareWithBaseline } from '../app/results/comparison';
import { problemOf } from '../app/results/problems';
import { readSetting } from '../app/settings';
import { isUsersCluster, readSharedSettings } from '../app/sharedSettings';
import { isMistake } from '../base/option';
import { printComparison, verdictOf } from './compare';
import { reportingProblems, withCluster, workOn, type Context, type Flags } from './context';
import { describeMistake, fieldsGiven } from './flags';
import { printReport } from './summary';
import { withSync } from './sync';
import { workOptions } from './work';

/** The task that a command's flags and words make. It warns of an option of another tool. */
export function taskOf(command: Command, words: readonly string[], fixed = {}): Task {
  const task = readTask({ ...fieldsGiven(command, taskOptions), command: joinCommand(words), ...fixed });
  if (isMistake(task)) command.error(`error: ${describeMistake(task, taskOptions)}`);
  for (const field of task.ignored) process.stderr.write(`warning: ${describeMistake(field, taskOptions)}\n`);
  return task;
}

/** The flags and words that are given override the task's fields, whose variables then need no value. */
async function savedTaskOf(
  command: Command,
  label: string,
  words: readonly string[],
  clusterName: string | undefined,
): Promise<{ cluster: string; task: Task }> {
  const saved = await findSavedTask([folderOnDisk(process.cwd())], label);
  const given = {
    ...fieldsGiven(command, taskOptions),
    ...(clusterName !== undefined && { cluster: clusterName }),
    ...(words.length > 0 && { command: joinCommand(words) }),
  };
  const kept = Object.entries(saved.entry).filter(([field]) => !(field in given));
  const fields = { ...fieldsOf({ ...saved, entry: Object.fromEntries(kept) }, process.env), ...given };
  const written = readTask(fields);
  if (isMistake(written) && written.field in given) command.error(`error: ${describeMistake(written, taskOptions)}`);
  const task = readSavedTask(saved, fields);
  for (const warning of describeIgnored(task)) process.stderr.write(`warning: ${warning}\n`);
  return { cluster: String(fields.cluster), task };
}

export async function runCollect(name: string | undefined, words: readonly string[], command: Command): Promise<void> {
  const flags = command.opts<Flags & { tool?: string }>();
  const { task: label } = flags;
  if (label === undefined) {
    if (name === undefined) command.error("error: missing required argument 'cluster'");
    if (flags.tool === undefined) command.error("error: required option '--tool <name>' not specified");
    if (words.length === 0) command.error("error: missing required argument 'command'");
    const task = taskOf(command, words);
    return withCluster(name, command, (context) => collectResult(context, task, flags));
  }

  return reportingProblems(command, async (output) => {
    const { cluster, task } = await savedTaskOf(command, label, words, name);
    const settings = await readSharedSettings();
    if (name === undefined && !(await isUsersCluster(settings, cluster))) {
      const detail = `you have no cluster or ssh alias "${cluster}"; to use another, put its name before --task`;
      throw taskProblem(label, { field: 'cluster', detail });
    }
    const vendored = flags.vendored ?? readSetting(settings, 'vendoredCode');
    await workOn(cluster, command, output, (context) => collectResult(context, task, { ...flags, vendored }));
  });
}

async function collectResult(context: Context, task: Task, flags: Flags): Promise<void> {
  const { cluster, output } = context;
  const usual = workOptions(context, flags);
  const detaching = new AbortController();
  function onScheduled(result: string, job: string): void {
    if (!flags.detach) return;
    output.line({ state: 'scheduled', job, result }, `Job ${job} will write ${result}`);
    detaching.abort();
  }

  try {
    const spec = await withSync(context, task, flags);
    const loginNode = await cluster.connect(context.signal);
    const result = await collect(loginNode, spec, {
      ...usual,
      ownJob: task.ownJob,
      overrides: context.typedRequest,
      detach: detaching.signal,
      progress: { ...usual.progress, onScheduled },
    });
    const reading = { signal: detaching.signal, vendored: flags.vendored ?? [] };
    const comparison = result.hasSummary ? await compareWithBaseline(loginNode, result, reading) : undefined;
    const report = comparison?.report;
    const problem = problemOf(result, report?.summary, cluster.name);
    if (report && !output.isJson) printReport(report, output);
    for (const warning of report?.warnings ?? []) cluster.log.warn(warning);
    if (problem) {
      output.line(
        { state: result.state === 'complete' ? 'empty' : 'partial', job: result.record?.job, result: result.path },
        result.path,
      );
      throw problem;
    }
    if (comparison && !output.isJson) printComparison(comparison, output);
    output.line(
      { state: 'done', job: result.record?.job, result: result.path, comparison: comparison && verdictOf(comparison) },
      `The result is ${result.path}`,
    );
  } catch (error) {
    if (!detaching.signal.aborted) throw error;
  }
}
