import { randomBytes } from 'node:crypto';
import { Problem } from '../../base/problem';
import { lastLines } from '../../base/text';
import type { Allocation } from '../../clusters/allocations/allocation';
import { whyEnded } from '../../clusters/allocations/ending';
import type { Preparation } from '../../clusters/allocations/run';
import type { LoginNode } from '../../clusters/loginNode';
import { RESULT_FORMAT, type ResultRecord } from '../../profile/result';
import { recordingOptionsOf } from '../../profilers/collection/scripts';
import type { ProfileSpec } from '../../profilers/profiler';
import { discardResultScript, forgetEndScript, openResultScript } from '../../supervisor/resultFiles';
import { revisionOfFolder } from '../results/revision';
import { profilerFor, rootFor } from '../results/store';
import { excludedBy } from '../sync/ignoreRules';
import { subjectOf } from './command';

/** A result's directory. It is made before the run is requested, so that a run which nobody watches is listed however it ends. */
export class NewResult {
  readonly path: string;
  /** From here on, its run goes on without a client. */
  isScheduled = false;
  /** The nearest directory above it that was there before. */
  private existing: string | undefined;
  private allocation: Allocation | undefined;
  /** The git revision of the synced folder, read before the user can edit it further. Without a sync, the job reads that of `cwd`. */
  private readonly revision: Promise<Buffer | undefined> | undefined;

  constructor(
    private readonly loginNode: LoginNode,
    private readonly spec: ProfileSpec,
  ) {
    this.path = `${rootFor(loginNode, spec.tool)}/${newResultName(spec)}`;
    this.revision = spec.synced && revisionOfFolder(spec.synced.folder, excludedBy(spec.exclude));
  }

  /** Resolves with the script that writes the result's record for this allocation. */
  async assignTo(allocation: Allocation): Promise<Preparation> {
    const { loginNode, path, spec } = this;
    const { tool, command, cwd, synced, repeat, vary } = spec;
    const {
      job,
      record: { name },
    } = allocation;
    const options = recordingOptionsOf(profilerFor(loginNode, tool, path), spec);
    const record: ResultRecord = {
      format: RESULT_FORMAT,
      tool,
      command,
      cwd,
      job,
      allocation: name,
      synced,
      options,
      repeat,
      vary,
    };
    if (this.allocation && this.allocation.record.name !== name) await loginNode.run(forgetEndScript(path));
    this.allocation = allocation;
    return {
      script: openResultScript(path, record, await this.revision),
      check: ({ status, stdout, stderr }) => {
        this.existing ??= stdout.trim();
        if (status !== 0) throw new Problem('no-space', { place: loginNode.name, detail: lastLines(stderr, 2) });
      },
    };
  }

  /** Takes it away again, unless a rank has written to it. */
  async discard(): Promise<void> {
    if (this.existing !== undefined) await this.loginNode.run(discardResultScript(this.path, this.existing));
  }

  /** A run that was ended with its job does not know why. */
  async explain(problem: Problem<'job-ended'>, signal: AbortSignal): Promise<Problem> {
    const { loginNode, allocation } = this;
    if (problem.facts.detail !== '' || !allocation) return problem;
    const detail = (await whyEnded(loginNode, allocation.record.name, allocation.job, signal)) ?? '';
    return new Problem('job-ended', { ...problem.facts, detail });
  }
}

function newResultName({ tool, command }: ProfileSpec): string {
  const time = new Date()
    .toISOString()
    .replace(/[-:]|\..*/g, '')
    .replace('T', '-');
  return [time, subjectOf(command) ?? 'run', tool, randomBytes(2).toString('hex')].join('-');
}
