import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { withAnySignal } from '../../base/abort';
import { Problem } from '../../base/problem';
import { isUnderWay, type Result } from '../../profile/result';
import { interruptScript } from '../../supervisor/runFiles';
import type { Cluster } from '../clusters/cluster';
import { mayGoOnAfter } from '../profiling/collection';
import { findSavedTask } from '../profiling/savedTasks';
import { findResult } from '../results/store';
import type { WindowSyncs } from '../sync/windowSyncs';
import { RecordFolder, userDirectory } from '../userFiles';
import { AgentJobs } from './jobs';
import { KEPT_MS, type Ledger } from './ledger';
import { AgentRun, runRecordSchema, type RunRecord } from './run';
import { readAgentTask } from './task';
import { clusterNamed, connectUnattended, type Workbench } from './workbench';

/** Time to summarise what a stopped run has, within the minute that an MCP client waits for a reply. */
const STOP_PATIENCE_SECONDS = 40;
const LOOK_AGAIN_MS = 5000;

export interface RunChoices {
  readonly repeat?: number | undefined;
  readonly walltime?: number | undefined;
}

/** It has a `result` unless `run` is still under way, or has ended with none. */
export interface RunStatus {
  readonly cluster: Cluster;
  readonly record: RunRecord;
  readonly run: AgentRun | undefined;
  readonly result?: Result;
}

/** The runs that agents have started. Those of other processes are known by their records. */
export class AgentRuns {
  private readonly started = new Map<string, AgentRun>();
  private readonly records: RecordFolder<RunRecord>;
  private readonly jobs: AgentJobs;
  private readonly closing = new AbortController();

  constructor(
    ledger: Ledger,
    private readonly syncs: WindowSyncs,
    directory = userDirectory(),
  ) {
    this.jobs = new AgentJobs(ledger);
    this.records = new RecordFolder(join(directory, 'agent-runs'), runRecordSchema);
  }

  /** Resolves as soon as it is settled which job the run gets. */
  async start(workbench: Workbench, label: string, choices: RunChoices, signal: AbortSignal): Promise<AgentRun> {
    const { repeat, walltime: walltimeSeconds } = choices;
    await workbench.saveEditors?.();
    const saved = await findSavedTask(workbench.folders, label);
    const { cluster: name, task } = await readAgentTask(saved, repeat === undefined ? {} : { repeat });
    const cluster = clusterNamed(workbench, name);
    this.assertNotUnderWay(label);
    const loginNode = await connectUnattended(cluster, signal);
    const plan = await this.jobs.plan(workbench, loginNode, { label, task, walltimeSeconds }, signal);
    await this.forgetOld();

    // The user may have taken a while to answer.
    signal.throwIfAborted();
    this.assertNotUnderWay(label);
    const run = new AgentRun(cluster, label, task, plan, {
      syncs: this.syncs,
      detach: this.closing.signal,
      release: (allocation, result) => this.jobs.release(loginNode, allocation, result, this.closing.signal),
      save: async (record) => {
        await this.records.put(record.handle, record);
        workbench.onResultsChange?.(cluster);
      },
    });
    this.started.set(run.record.handle, run);
    void run.ended.then(() => workbench.onResultsChange?.(cluster));
    return run;
  }

  /** `run` is undefined for one that this process does not follow: only its result on the cluster tells how it is. */
  async find(handle: string): Promise<{ record: RunRecord; run: AgentRun | undefined }> {
    const run = this.started.get(handle);
    const record = run?.record ?? (await this.records.get(handle));
    if (!record) throw new Problem('run-unknown', { place: handle });
    const isOutOfSight = run?.problem && mayGoOnAfter(run.problem) && record.result !== undefined;
    return { record, run: isOutOfSight ? undefined : run };
  }

  /** Waits up to `seconds` for its end. */
  async status(workbench: Workbench, handle: string, seconds: number, signal: AbortSignal): Promise<RunStatus> {
    const giveUpAt = Date.now() + 1000 * seconds;
    const followed = (await this.find(handle)).run;
    if (followed) await awaitEnd(followed, seconds, signal);
    const { record, run } = await this.find(handle);
    const cluster = clusterNamed(workbench, record.cluster);
    if (record.result === undefined || run?.isUnderWay === true || run?.problem) return { cluster, record, run };

    for (;;) {
      const result = await findResult(await connectUnattended(cluster, signal), record.result, signal);
      if (!isUnderWay(result) || Date.now() + LOOK_AGAIN_MS > giveUpAt) return { cluster, record, run, result };
      await delay(LOOK_AGAIN_MS, undefined, { signal });
    }
  }

  /** Resolves with what has become of its job. */
  async stop(workbench: Workbench, handle: string, keepsJob: boolean, signal: AbortSignal): Promise<string> {
    let seen = await this.status(workbench, handle, 0, signal);
    const { cluster, record } = seen;
    if (seen.run) seen.run.stop();
    else if (record.runDirectory !== undefined && seen.result && isUnderWay(seen.result))
      await cluster.loginNode.run(interruptScript(record.runDirectory), signal);
    // One whose job has yet to start has nothing to finish.
    if (seen.result?.state !== 'queued') seen = await this.status(workbench, handle, STOP_PATIENCE_SECONDS, signal);
    if (seen.run?.isUnderWay === true || seen.result?.state === 'running')
      return 'The run is still stopping. Call stop_run again to release its job.';

    const { allocation, result } = seen.record;
    if (allocation === undefined) return 'The run has ended before it had a job.';
    if (keepsJob) return 'Its job is kept for the next run.';
    return this.jobs.release(await connectUnattended(cluster, signal), allocation, result, signal);
  }

  /** The runs go on in their jobs. Resolves once this process no longer counts as using those. */
  async close(): Promise<void> {
    this.closing.abort();
    await Promise.all([...this.started.values()].map(({ ended }) => ended));
  }

  private assertNotUnderWay(label: string): void {
    const rival = [...this.started.values()].find((run) => run.label === label && run.isUnderWay);
    if (rival) throw new Problem('run-under-way', { place: label, run: rival.record.handle });
  }

  private async forgetOld(): Promise<void> {
    for (const { handle, startedAt } of await this.records.list())
      if (Date.now() - startedAt > KEPT_MS) await this.records.remove(handle);
  }
}

async function awaitEnd(run: AgentRun, seconds: number, signal: AbortSignal): Promise<void> {
  const over = new AbortController();
  await withAnySignal([signal, over.signal], (either) =>
    Promise.race([run.ended, delay(1000 * seconds, undefined, { signal: either })]).finally(() => over.abort()),
  );
}
