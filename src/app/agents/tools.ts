import { relative, resolve } from 'node:path';
import { isMistake, readFields, type Values } from '../../base/option';
import { describeProblem, isProblem, Problem, toProblem } from '../../base/problem';
import { redact } from '../../base/text';
import { isUnderWay } from '../../profile/result';
import { describeRequest } from '../jobs/describe';
import { savedTasksIn } from '../profiling/savedTasks';
import { describeIgnored } from '../profiling/task';
import { compareWithBaseline } from '../results/comparison';
import { outcomeOf } from '../results/outcome';
import { problemOf } from '../results/problems';
import { readReport, type Reading, type Report } from '../results/report';
import { findResult, listResults } from '../results/store';
import { readSetting } from '../settings';
import type { WindowSyncs } from '../sync/windowSyncs';
import { Ledger, roundHours } from './ledger';
import { LocalSources } from './localSources';
import { figure, hotLinesReply, outcomeReply, reportReply, resultReply, type Reply } from './replies';
import { AgentRuns, type RunStatus } from './runs';
import { readAgentTask } from './task';
import { AGENT_TOOLS, type AgentToolName } from './toolList';
import { clusterNamed, connectUnattended, type Workbench } from './workbench';

const MOST_RESULTS = 10;

interface Call {
  readonly workbench: Workbench;
  readonly ledger: Ledger;
  readonly runs: AgentRuns;
  readonly signal: AbortSignal;
}

type Input<Name extends AgentToolName> = Values<(typeof AGENT_TOOLS)[Name]['input']>;

const HANDLERS: { readonly [Name in AgentToolName]: (call: Call, input: Input<Name>) => Promise<Reply> } = {
  async list_clusters({ workbench, ledger }) {
    const left = readSetting(workbench.settings, 'agentNodeHours') - (await ledger.spent());
    return {
      clusters: workbench.clusters.map(({ name, config }) => ({
        name,
        request: redact(describeRequest(config.request)),
      })),
      nodeHoursLeft: roundHours(Math.max(0, left)),
    };
  },

  async list_tasks({ workbench }) {
    const tasks = (await savedTasksIn(workbench.folders)).map(async (saved) => {
      try {
        const { cluster, task } = await readAgentTask(saved);
        const { name } = clusterNamed(workbench, cluster);
        return { task: saved.label, cluster: name, tool: task.tool, command: redact(task.command), sends: task.sync };
      } catch (error) {
        if (!isProblem(error)) throw error;
        return { task: saved.label, cannotRun: error.message };
      }
    });
    if (tasks.length > 0) return { tasks: await Promise.all(tasks) };
    const example = { label: 'Profile', type: 'remoteProfiler', cluster: workbench.clusters[0]?.name, tool: 'perf' };
    return {
      note: 'There are none. Ask the user to run Profile Program…, or add one like this to .vscode/tasks.json.',
      example: { ...example, sync: true, cwd: '~/app', build: 'make', command: './app' },
    };
  },

  async list_results({ workbench, signal }, input) {
    const cluster = clusterNamed(workbench, input.cluster);
    const results = await listResults(await connectUnattended(cluster, signal), signal);
    if (results.length === 0) return { note: 'There are none yet.' };
    return {
      results: results.slice(0, MOST_RESULTS).map((result) => resultReply(result, cluster.name)),
      older: results.length > MOST_RESULTS ? results.length - MOST_RESULTS : undefined,
    };
  },

  async run_task({ workbench, runs, signal }, input) {
    const { record, task } = await runs.start(workbench, input.task, input, signal);
    return {
      run: record.handle,
      warnings: describeIgnored(task),
      next: 'Call get_run with this handle until the run has ended.',
    };
  },

  async get_run(call, { run, waitSeconds }) {
    return stateOf(call, await call.runs.status(call.workbench, run, waitSeconds, call.signal));
  },

  async read_report(call, input) {
    const report = await reportNamed(call, input.result, input.cluster);
    return reportReply(report, sourcesOf(call.workbench, report));
  },

  async read_hot_lines(call, { result, file, cluster }) {
    const report = await reportNamed(call, result, cluster);
    // On Windows, `relative` overlooks the case of a drive's letter.
    const isMeant = (path: string): boolean =>
      path === file || call.workbench.folders.some((folder) => relative(resolve(folder.path, file), path) === '');
    return hotLinesReply(report, sourcesOf(call.workbench, report), isMeant);
  },

  async compare_results(call, input) {
    const before = await reportNamed(call, input.before, input.cluster);
    const after = await reportNamed(call, input.after, input.cluster);
    return outcomeReply(outcomeOf(before, after), before.result, sourcesOf(call.workbench, after));
  },

  async stop_run({ workbench, runs, signal }, { run, keepJob = false }) {
    return { text: await runs.stop(workbench, run, keepJob, signal) };
  },
};

async function stateOf(call: Call, { cluster, record, run, result }: RunStatus): Promise<Reply> {
  const next = 'Call get_run again.';
  if (!result) {
    if (!run) return { state: 'failed', error: 'It was given up before it had a job. Call run_task again.' };
    const { job, step, isQueued, problem, compilerErrors } = run;
    const reminder = job && 'If you will not run it again, call stop_run to release its job.';
    if (problem) return { state: 'failed', job, error: errorText(problem), compilerErrors, next: reminder };
    return { state: isQueued ? 'queued' : 'running', job, step, next };
  }
  const job = result.record?.job;
  if (isUnderWay(result)) return { state: result.state, job, next };

  const { report, baseline } = result.hasSummary
    ? await compareWithBaseline(cluster.loginNode, result, readingOf(call))
    : {};
  const problem = problemOf(result, report?.summary, record.cluster);
  return {
    state: problem ? (report ? 'partial' : 'failed') : 'done',
    job,
    result: result.path,
    wallSeconds: figure(result.wallSeconds),
    ...(problem && { error: errorText(problem), output: run?.lastOutput }),
    syncNotes: run?.sync?.notes,
    comparison:
      report && baseline && (await outcomeReply(baseline.outcome, baseline.result, sourcesOf(call.workbench, report))),
    next: report && 'Call read_report to see where the time goes, and stop_run when you are done measuring.',
  };
}

const readingOf = ({ workbench, signal }: Call): Reading => ({
  signal,
  vendored: readSetting(workbench.settings, 'vendoredCode'),
});

const sourcesOf = ({ folders, settings }: Workbench, report: Report): LocalSources =>
  new LocalSources(report, folders, readSetting(settings, 'pathMappings'));

/** `name` is a run's handle, or a path on the cluster. */
async function reportNamed(call: Call, name: string, clusterName: string | undefined): Promise<Report> {
  const { workbench, runs, signal } = call;
  const record = /^[/~]/.test(name) ? { cluster: clusterName, result: name } : (await runs.find(name)).record;
  if (record.result === undefined) throw new Problem('run-without-result', { place: name });
  const cluster = clusterNamed(workbench, record.cluster);
  const result = await findResult(await connectUnattended(cluster, signal), record.result, signal);
  if (isUnderWay(result)) throw new Problem('run-under-way', { place: result.path, run: 'its run' });
  if (result.hasSummary) return readReport(cluster.loginNode, result, readingOf(call));
  // Making a summary takes a job, which a tool that only reads must not reserve.
  throw (
    problemOf(result, undefined, cluster.name) ??
    new Problem('summary-missing', { place: cluster.name, path: result.path })
  );
}

const errorText = (problem: Problem): string => redact(describeProblem(problem));

/** The message is all that a model sees of a failure. */
export class ToolFailure extends Error {}

/** Answers the calls of agents' tools, for any front end. */
export class AgentTools {
  private readonly ledger = new Ledger();
  private readonly runs: AgentRuns;

  constructor(syncs: WindowSyncs) {
    this.runs = new AgentRuns(this.ledger, syncs);
  }

  /** Resolves with JSON, or rejects with a `ToolFailure`. */
  async call(name: AgentToolName, given: unknown, workbench: Workbench, signal: AbortSignal): Promise<string> {
    const { ledger, runs } = this;
    try {
      if (!workbench.isTrusted)
        throw new Problem('workspace-untrusted', { place: workbench.folders[0]?.path ?? 'This window' });
      const input = readFields(AGENT_TOOLS[name].input, given);
      if (isMistake(input)) throw new Problem('input-invalid', { place: name, ...input });
      const handle = HANDLERS[name] as (call: Call, input: unknown) => Promise<Reply>;
      const reply = await handle({ workbench, ledger, runs, signal }, input);
      return JSON.stringify(reply, (_key, value: unknown) =>
        Array.isArray(value) && value.length === 0 ? undefined : value,
      );
    } catch (error) {
      throw new ToolFailure(errorText(toProblem(error, 'this computer')));
    }
  }

  close(): Promise<void> {
    return this.runs.close();
  }
}
