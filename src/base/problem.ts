import { catalogue } from './catalogue';
import { connectionProblems } from './catalogue/connection';
import type { Explanation } from './catalogue/explanation';

export type ProblemCode = keyof typeof catalogue;
type Facts<Code extends ProblemCode> = Parameters<(typeof catalogue)[Code]>[0];

/** A failure from the catalogue. Its message names the place and the cause. */
export class Problem<Code extends ProblemCode = ProblemCode> extends Error {
  override readonly name = 'Problem';
  readonly place: string;
  readonly remedy: string;

  constructor(
    readonly code: Code,
    readonly facts: Facts<Code>,
  ) {
    const explain = catalogue[code] as (facts: Facts<Code>) => Explanation;
    const { cause, remedy } = explain(facts);
    super(cause);
    this.place = facts.place;
    this.remedy = remedy;
  }
}

/** With no codes, any problem counts. */
export function isProblem<Code extends ProblemCode>(error: unknown, ...codes: Code[]): error is Problem<Code> {
  return error instanceof Problem && (codes.length === 0 || codes.includes((error as Problem<Code>).code));
}

export const isConnectionProblem = ({ code }: Problem): boolean => code in connectionProblems;

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function toProblem(error: unknown, place: string): Problem {
  return isProblem(error) ? error : new Problem('internal', { place, words: messageOf(error) });
}

/** Trying again unasked could lock the user out, or teach them to click past a warning. */
export const needsUser = (problem: Problem | undefined): boolean =>
  isProblem(
    problem,
    'login-needed',
    'login-timed-out',
    'auth-refused',
    'too-many-keys',
    'certificate-expired',
    'kerberos-needed',
    'node-denied',
    'no-route',
    'route-not-allowed',
    'host-key-changed',
    'host-key-revoked',
    'host-key-untrusted',
    'node-key-mismatch',
  );
