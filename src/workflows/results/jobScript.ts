import { Problem } from '../../base/problem';
import type { Allocation } from '../../clusters/allocation';
import type { Cluster } from '../../clusters/cluster';
import { submitJobScript } from '../../clusters/jobScript';
import type { Run } from '../../clusters/run';
import { CAPTURE_COMMAND } from '../../supervisor/jobScriptFiles';
import loginBashSh from '../../supervisor/sh/loginBash.sh';
import publishSh from '../../supervisor/sh/publish.sh';
import { replaceSubmitter, submitterIn } from '../../tools/collect/command';
import type { Profiler, ProfileSpec } from '../../tools/collect/profiler';
import { collectPrograms, FIND_MARK_IN_FILE, jobScriptProgram } from '../../tools/collect/scripts';
import { Tenancy } from '../tenancy';
import { followToEnd } from './follow';
import { requestOf, requestWork, siteOf, type Work, type WorkOptions } from './work';

/** Profiles the job script that `spec` submits, in the job that it asks for, and follows it to its end. */
export async function runJobScript(
  cluster: Cluster,
  profiler: Profiler,
  spec: ProfileSpec,
  result: string,
  work: Omit<Work, 'programs'>,
  options: WorkOptions,
): Promise<void> {
  const { placement, progress, stop, overrides = { features: [], extraArguments: [] } } = options;
  const place = cluster.name;
  if ('job' in placement) {
    const advice = 'Leave --job out, or run the script in that job with "bash job.sh".';
    throw new Problem('job-script-unfit', { place, words: 'a submitted script gets a job of its own', advice });
  }

  async function requestRun(allocation: Allocation, found: string): Promise<Run> {
    const isMarked = found === 'marked';
    if (!isMarked && found !== '')
      throw new Problem('launcher-unmarked', { place, launcher: `the job script's ${found}` });
    const { files, script } = collectPrograms(siteOf(cluster), profiler, spec, result, { isMarked, isJobScript: true });
    const hasUserLines = [...cluster.config.setup, spec.build, spec.before, spec.after].some(Boolean);
    const more = {
      'job.sh': jobScriptProgram(publishSh + loginBashSh, hasUserLines),
      // The script runs up to its walltime as it does by hand, unless the tool needs time to finish.
      ...(profiler.endsQuickly && { patient: '' }),
    };
    await work.prepare?.(allocation);
    return requestWork(allocation, { files: { ...files, ...more }, script }, true);
  }

  progress.onStep('reserving');
  const submission = {
    line: replaceSubmitter(spec.command, CAPTURE_COMMAND),
    submitter: submitterIn(spec.command) ?? '',
    cwd: spec.cwd,
    defaults: { ...requestOf(cluster, options), node: undefined },
    overrides,
    search: FIND_MARK_IN_FILE,
    requestRun,
  };
  const run = await submitJobScript(cluster, submission, stop);
  const { allocation } = run;
  const tenancy = new Tenancy({ allocation, isNew: true }, () => true);
  try {
    await work.prepare?.(allocation);
    work.onScheduled?.(allocation.job);
    await followToEnd(run, tenancy, work, options);
  } finally {
    await tenancy.detach();
  }
}
