import { Problem } from '../../base/problem';
import type { Result } from '../../results/result';
import { isEmpty, type Summary } from '../../results/summary';

interface Context {
  readonly place: string;
  readonly tool: string;
  /** The last lines of the run's output. */
  readonly words: string;
  readonly localVersions?: readonly string[] | undefined;
}

/** The problem that a collection's script has refused with: a code, and perhaps a detail. */
export function refusalOf(refusal: string, { place, tool, words, localVersions = [] }: Context): Problem {
  const [code, ...rest] = refusal.trim().split(' ');
  const detail = rest.join(' ');
  switch (code) {
    case 'cancelled':
      return new Problem(code, { place, step: 'preparing to collect' });
    case 'directory-missing':
      return new Problem(code, { place, path: detail });
    case 'build-failed':
    case 'tool-not-found':
      return new Problem(code, { place, tool, words });
    case 'program-not-found':
      return new Problem(code, { place, program: detail });
    case 'launcher-unmarked':
      return new Problem(code, { place, launcher: `the launcher in ${detail}` });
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

/** What the user must hear about a result. */
export function flawOf(
  { path, tool, state, exitStatus }: Result,
  summary: Summary | undefined,
  place: string,
): Problem | undefined {
  if (summary?.flaw) return refusalOf(summary.flaw, { place, tool, words: '' });
  const ending = exitStatus === undefined ? 'it was stopped' : `the program ended with status ${exitStatus}`;
  if (state !== 'complete') return new Problem('program-failed', { place, path, words: ending });
  return summary && isEmpty(summary) ? new Problem('profile-empty', { place, path }) : undefined;
}
