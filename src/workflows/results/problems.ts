import { Problem } from '../../base/problem';
import { describeJobEnd } from '../../results/ending';
import { isUnderWay, type Result } from '../../results/result';
import { describeRankTrouble, isEmpty, type Summary } from '../../results/summary';

const LAUNCHER_SECONDS = 0.1;
const LAUNCHER_SHARE = 0.05;

interface Context {
  readonly place: string;
  readonly tool: string;
  readonly job?: string | undefined;
  /** The last lines of the run's output. */
  readonly words: string;
  readonly localVersions?: readonly string[] | undefined;
}

/** The problem that a collection's script has refused with: a code, and perhaps a detail. */
export function refusalOf(refusal: string, { place, tool, job = '', words, localVersions = [] }: Context): Problem {
  const [code, ...rest] = refusal.trim().split(' ');
  const detail = rest.join(' ');
  switch (code) {
    case 'cancelled':
      return detail === '' || detail === 'user'
        ? new Problem(code, { place, step: 'preparing to collect' })
        : new Problem('job-ended', {
            place,
            job,
            words: detail === 'walltime' ? 'it reached its walltime' : '',
            isStillRunning: false,
          });
    case 'directory-missing':
      return new Problem(code, { place, path: detail });
    case 'build-failed':
    case 'setup-failed':
    case 'profiler-failed':
    case 'tool-not-found':
      return new Problem(code, { place, tool, words });
    case 'extraction-failed':
      return new Problem(code, { place, tool, words: detail });
    case 'program-not-found':
      return new Problem(code, { place, program: detail });
    case 'launcher-unmarked':
      return new Problem(code, { place, launcher: detail });
    case 'perf-forbidden':
    case 'ptrace-forbidden':
      return new Problem(code, { place, tool, setting: rest[0] ?? '', words: rest.slice(1).join(' ') });
    case 'no-space':
    case 'report-damaged':
      return new Problem(code, { place, words: detail });
    case 'nsight-mismatch':
      return new Problem(code, { place, remote: detail, local: localVersions.join(' or ') });
    case 'driver-missing':
    case 'counters-forbidden':
    case 'counters-busy':
    case 'profiler-locked':
    case 'no-kernels':
    case 'cuda-unused':
      return new Problem(code, { place });
    default:
      return new Problem('tool-exited', { place, tool, words, status: 1 });
  }
}

/** A launcher uses next to no CPU time while it waits for its ranks. */
function hasOnlyLauncher({ launcher, seconds }: Summary, wallSeconds = 0): boolean {
  return launcher !== undefined && (seconds < LAUNCHER_SECONDS || seconds < LAUNCHER_SHARE * wallSeconds);
}

/** What the user must hear about a result. `words` are the last lines of its log. */
export function flawOf(result: Result, summary: Summary | undefined, place: string, words = ''): Problem | undefined {
  const { path, tool, state, refusal, record, reason = describeJobEnd('') } = result;
  if (summary?.flaw) return refusalOf(summary.flaw, { place, tool, words });
  if (refusal !== undefined && !refusal.startsWith('cancelled'))
    return refusalOf(refusal, { place, tool, job: record?.job, words });
  if (state === 'failed') return new Problem('collection-lost', { place, path, words: reason });
  if (state === 'partial') {
    // Where it was interrupted, the ranks' statuses only say that again.
    const ranks = summary
      ? describeRankTrouble(result.exitStatus === undefined ? { ...summary, failedRanks: [] } : summary)
      : [];
    return new Problem('program-failed', { place, path, words: [`${reason}.`, ...ranks].join(' ') });
  }
  if (summary?.launcher !== undefined && hasOnlyLauncher(summary, result.wallSeconds))
    return new Problem('launcher-sampled', { place, path, launcher: summary.launcher });
  return summary && isEmpty(summary) ? new Problem('profile-empty', { place, path }) : undefined;
}

/** What the user must hear about its ranks, where its flaw does not say it. */
export const warningsOf = ({ state }: Result, summary: Summary): string[] =>
  state === 'partial' ? [] : describeRankTrouble(summary);

/** A few words on why a listed result is not whole. */
export function reasonOf(result: Result, place: string): string | undefined {
  if (result.refusal === undefined || result.refusal.startsWith('cancelled'))
    return isUnderWay(result) ? undefined : result.reason;
  return flawOf(result, undefined, place)?.message;
}
