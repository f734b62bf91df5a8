import { SITE_DEFAULTS } from '../../base/batch';
import { Problem } from '../../base/problem';
import type { Allocation } from '../../clusters/allocations/allocation';
import { Lease } from '../../clusters/allocations/lease';
import type { Run } from '../../clusters/allocations/run';
import type { LoginNode } from '../../clusters/loginNode';
import { submitJobScript } from '../../clusters/ownJobs/jobScript';
import { usesOf } from '../../profilers/collection/command';
import { collectPrograms, FIND_MARK_IN_FILE, jobScriptProgram } from '../../profilers/collection/scripts';
import type { Profiler, ProfileSpec } from '../../profilers/profiler';
import { replaceSubmitter, submitterIn } from '../../schedulers/submitLine';
import { CAPTURE_COMMAND } from '../../supervisor/jobScriptFiles';
import loginBashSh from '../../supervisor/sh/loginBash.sh';
import publishSh from '../../supervisor/sh/publish.sh';
import { followToEnd, type Work } from './follow';
import { requestForWork, requestWork, siteOf, type WorkOptions } from './work';

/** Profiles the job script that `spec` submits, in the job that it asks for, and follows it to its end. */
export async function runJobScript(
  loginNode: LoginNode,
  profiler: Profiler,
  spec: ProfileSpec,
  result: string,
  work: Omit<Work, 'programs'>,
  options: WorkOptions,
): Promise<void> {
  const { placement, progress, stop, overrides = SITE_DEFAULTS } = options;
  const place = loginNode.name;
  if ('job' in placement) {
    const advice = 'Leave --job out, or run the script in that job with "bash job.sh".';
    throw new Problem('job-script-unfit', { place, detail: 'a submitted script gets a job of its own', advice });
  }
  if (spec.vary && usesOf(spec.vary).test(spec.command)) {
    const detail = `the line uses $${spec.vary.name}, but it submits one job for all the points`;
    const advice = `Ask for what the largest point needs, and use $${spec.vary.name} inside the script.`;
    throw new Problem('job-script-unfit', { place, detail, advice, isInCommand: true });
  }

  async function requestRun(allocation: Allocation, found: string): Promise<Run> {
    const isMarked = found === 'marked';
    if (!isMarked && found !== '')
      throw new Problem('launcher-unmarked', { place, launcher: `the job script's ${found}` });
    const { files, script } = collectPrograms(siteOf(loginNode), profiler, spec, result, {
      isMarked,
      isJobScript: true,
    });
    const hasUserLines = [...loginNode.config.setup, spec.build, spec.before, spec.after].some(Boolean);
    const more = {
      'job.sh': jobScriptProgram(publishSh + loginBashSh, hasUserLines),
      // The script runs up to its walltime as it does by hand, unless the tool needs time to finish.
      ...(profiler.endsQuickly && { patient: '' }),
    };
    return requestWork(allocation, { files: { ...files, ...more }, script }, true, await work.prepare?.(allocation));
  }

  progress.onStep('reserving');
  const submission = {
    line: replaceSubmitter(spec.command, CAPTURE_COMMAND),
    submitter: submitterIn(spec.command) ?? '',
    cwd: spec.cwd,
    defaults: { ...requestForWork(loginNode, options), node: undefined },
    overrides,
    search: FIND_MARK_IN_FILE,
    requestRun,
  };
  const run = await submitJobScript(loginNode, submission, stop);
  const { allocation } = run;
  const lease = new Lease(allocation, () => true);
  try {
    // Only now is the job's id known.
    const again = await work.prepare?.(allocation);
    again?.check(await loginNode.run(again.script));
    work.onScheduled?.(run);
    await followToEnd(run, lease, work, options);
  } finally {
    await lease.detach();
  }
}
