import { catalogue } from './catalogue';
import { connectionProblems } from './catalogue/connection';
import type { At, Explanation, ProblemAction } from './catalogue/explanation';

type ProblemCode = keyof typeof catalogue;
type Facts<Code extends string> = Code extends ProblemCode ? Parameters<(typeof catalogue)[Code]>[0] : At;

/** A failure from the catalogue, or one of a profiler's own. Its message names the place and the cause. */
export class Problem<Code extends string = string> extends Error {
  override readonly name = 'Problem';
  readonly place: string;
  readonly remedy: string;
  readonly actions: readonly ProblemAction[];

  constructor(code: Code & ProblemCode, facts: Facts<Code>);
  constructor(code: Code, facts: At, explanation: Explanation);
  constructor(
    readonly code: Code,
    readonly facts: Facts<Code>,
    explanation = (catalogue[code as ProblemCode] as (facts: Facts<Code>) => Explanation)(facts),
  ) {
    const { cause, remedy, actions = [] } = explanation;
    super(cause);
    this.place = facts.place;
    this.remedy = remedy;
    this.actions = code in connectionProblems ? [...actions, { kind: 'diagnose' }] : actions;
  }
}

/** With no codes, any problem counts. */
export function isProblem(error: unknown): error is Problem;
export function isProblem<Code extends ProblemCode>(error: unknown, ...codes: Code[]): error is Problem<Code>;
export function isProblem(error: unknown, ...codes: string[]): boolean {
  return error instanceof Problem && (codes.length === 0 || codes.includes((error as Problem).code));
}

export const isConnectionProblem = ({ code }: Problem): boolean => code in connectionProblems;

/** The message, and below it the remedy and the code, for a terminal, a log or an agent. */
export const describeProblem = ({ message, remedy, code }: Pick<Problem, 'message' | 'remedy' | 'code'>): string =>
  `${message}\nTry: ${remedy} [${code}]`;

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function toProblem(error: unknown, place: string): Problem {
  return isProblem(error) ? error : new Problem('internal', { place, detail: messageOf(error) });
}

/** Whether only the user may try again. An automatic retry could lock them out, or teach them to click past a warning. */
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
