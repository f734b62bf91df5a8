import { catalogue } from '../../base/catalogue';
import { Problem } from '../../base/problem';
import { describeJobEnd } from '../../profile/ending';
import { isUnderWay, isWhole, shownRunOf, type Result } from '../../profile/result';
import { titleOfTrial } from '../../profile/series';
import { describeRankTrouble, isEmpty, type Summary } from '../../profile/summary';
import { profilerProblems, profilerWithId } from '../../profilers';
import { namesRunDirectory } from '../../supervisor/layout';

const LAUNCHER_SECONDS = 0.1;
const LAUNCHER_SHARE = 0.05;
/** What a collection prints as it begins a step. */
const STEP_LINE = /^== \w+$/gm;

interface Context {
  readonly place: string;
  readonly tool: string;
  readonly job?: string | undefined;
  /** The last lines of the run's output. */
  readonly output: string;
  readonly localReleases?: readonly string[] | undefined;
}

/** The problem that a collection's script has refused with: a code, and perhaps a detail. */
export function reportedProblem(
  refusal: string,
  { place, tool, job = '', output, localReleases = [] }: Context,
): Problem {
  const [code = '', ...rest] = refusal.trim().split(' ');
  const detail = rest.join(' ');
  switch (code) {
    case 'cancelled':
      return detail === '' || detail === 'user'
        ? new Problem(code, { place, step: 'preparing to collect' })
        : new Problem('job-ended', {
            place,
            job,
            detail: detail === 'walltime' ? 'it reached its walltime' : '',
            isStillRunning: false,
          });
    case 'directory-missing':
      return new Problem(code, { place, path: detail });
    case 'build-failed':
    case 'setup-failed':
    case 'profiler-failed':
      return new Problem(code, { place, tool, detail: output });
    case 'tool-not-found':
      return new Problem(code, {
        place,
        tool,
        detail: output.replace(STEP_LINE, '').trim(),
        installHint: profilerWithId(tool)?.installHint,
      });
    case 'extraction-failed':
      return new Problem(code, { place, tool, detail });
    case 'program-not-found':
      return new Problem(code, { place, program: detail });
    case 'launcher-unmarked':
      return new Problem(code, { place, launcher: detail });
    case 'perf-forbidden':
      return new Problem(code, { place, tool, setting: rest[0] ?? '', detail: rest.slice(1).join(' ') });
    case 'no-space':
      // Another results directory would not help a run that cannot write its own files.
      return namesRunDirectory(detail)
        ? new Problem(code, { place }, catalogue['state-unwritable']({ place, detail }))
        : new Problem(code, { place, detail });
    default: {
      const explain = profilerProblems[code];
      if (!explain) return new Problem('tool-exited', { place, tool, detail: output, status: 1 });
      const complaint = { place, tool, detail, localReleases };
      return new Problem(code, complaint, explain(complaint));
    }
  }
}

/** A launcher uses next to no CPU time while it waits for its ranks. */
function hasOnlyLauncher({ launcher, seconds }: Summary, wallSeconds = 0): boolean {
  return launcher !== undefined && (seconds < LAUNCHER_SECONDS || seconds < LAUNCHER_SHARE * wallSeconds);
}

function describeFailedTrials({ trials = [], record, reason }: Result, place: string): string[] {
  return trials.flatMap((trial) => {
    const why = reasonOf(trial, place);
    if (isWhole(trial) || !trial.position || why === undefined || why === reason) return [];
    return `In ${titleOfTrial(trial.position, record)}: ${why.replace(/[.:\s]*$/, '.')}`;
  });
}

/** What the user must hear about a result. `output` are the last lines of its log. */
export function problemOf(
  result: Result,
  summary: Summary | undefined,
  place: string,
  output = '',
): Problem | undefined {
  const { path, tool, state, refusal, record, reason = describeJobEnd('') } = result;
  if (summary?.complaint) return reportedProblem(summary.complaint, { place, tool, output });
  if (refusal !== undefined && !refusal.startsWith('cancelled'))
    return reportedProblem(refusal, { place, tool, job: record?.job, output });
  if (state === 'failed') return new Problem('collection-lost', { place, path, detail: reason });
  if (state === 'partial' && result.trials)
    return new Problem('program-failed', {
      place,
      path,
      detail: [`${reason}.`, ...describeFailedTrials(result, place)].join(' '),
    });
  if (state === 'partial') {
    // Where it was interrupted, the ranks' statuses only say that again.
    const failedRanks = result.exitStatus === undefined ? [] : (summary?.failedRanks ?? []);
    const { missingRanks = [], cutRanks = [] } = summary ?? {};
    const ranks = describeRankTrouble({ missingRanks, cutRanks, failedRanks });
    const isSaidByRanks = failedRanks.some(({ status }) => status === result.exitStatus);
    return new Problem('program-failed', {
      place,
      path,
      detail: [...(isSaidByRanks ? [] : [`${reason}.`]), ...ranks].join(' '),
    });
  }
  if (summary?.launcher !== undefined && hasOnlyLauncher(summary, shownRunOf(result).commandSeconds))
    return new Problem('launcher-sampled', { place, path, launcher: summary.launcher });
  return summary && isEmpty(summary) ? new Problem('profile-empty', { place, path }) : undefined;
}

/** What the user must hear about its ranks, where its problem does not say it. */
export const warningsOf = ({ state }: Result, summary: Summary): string[] =>
  state === 'partial' ? [] : describeRankTrouble(summary);

/** A few words on why a listed result is not whole. */
export function reasonOf(result: Result, place: string): string | undefined {
  if (result.refusal === undefined || result.refusal.startsWith('cancelled'))
    return isUnderWay(result) ? undefined : result.reason;
  return problemOf(result, undefined, place)?.message;
}
