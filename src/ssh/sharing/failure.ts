import { isProblem, messageOf, Problem } from '../../base/problem';
import { ChannelRefused } from '../transport';

/** The problems that a login can raise for one script or channel. */
const PROBLEM_CODES = [
  'connection-lost',
  'shell-unusable',
  'sessions-exhausted',
  'command-timed-out',
  'reply-too-large',
  'forwarding-prohibited',
] as const;
type LoginProblem = Problem<(typeof PROBLEM_CODES)[number]>;

/** An error of the lender's, on its way to the borrower. */
export type Failure = Pick<LoginProblem, 'code' | 'facts'> | { readonly message: string; readonly isRefusal: boolean };

export function toFailure(error: unknown): Failure {
  return isProblem(error, ...PROBLEM_CODES)
    ? { code: error.code, facts: error.facts }
    : { message: messageOf(error), isRefusal: error instanceof ChannelRefused };
}

/** `alias` is the borrower's name for the login node. The lender may have another. */
export function toError(failure: Failure, alias: string): Error {
  if ('message' in failure) return failure.isRefusal ? new ChannelRefused(failure.message) : new Error(failure.message);
  const { code, facts } = failure;
  return new Problem(code, code === 'connection-lost' ? facts : { ...facts, place: alias });
}
