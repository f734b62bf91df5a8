import { Emitter } from '../../base/emitter';
import { toProblem, type Problem } from '../../base/problem';

/** A warning is a problem that may not be in the way. */
type CheckState = 'running' | 'ok' | 'skipped' | 'warning' | 'failed';

export interface Subject {
  /** For scripts, such as "hop:2". */
  readonly id: string;
  readonly title: string;
}

export interface Outcome {
  readonly state: CheckState;
  readonly message?: string | undefined;
  readonly problem?: Problem | undefined;
  /** The message holds no name of the user's or the site's, so a report keeps its paths and addresses. */
  readonly isAnonymous?: boolean;
}

export type Check = Subject & Outcome;

export const ok = (message: string): Outcome => ({ state: 'ok', message });
export const skipped = (message: string): Outcome => ({ state: 'skipped', message });
export const warning = (problem: Problem): Outcome => ({ state: 'warning', message: problem.message, problem });
export const failed = (problem: Problem): Outcome => ({ state: 'failed', message: problem.message, problem });

/** Checks in the order in which they were begun. */
export class Checklist {
  private readonly changed = new Emitter<Check>();
  readonly onDidChange = this.changed.on;
  private readonly checks = new Map<string, Check>();

  constructor(
    private readonly place: string,
    readonly signal: AbortSignal,
  ) {}

  get all(): Check[] {
    return [...this.checks.values()];
  }

  set(subject: Subject, outcome: Outcome): void {
    const known = this.checks.get(subject.id);
    if (known?.state === outcome.state && (known.state !== 'running' || known.message === outcome.message)) return;
    const check = { ...subject, ...outcome };
    this.checks.set(check.id, check);
    this.changed.fire(check);
  }

  /** Resolves with whether the check has passed. `onError` says how much a rejection matters. */
  async run(subject: Subject, work: () => Promise<Outcome>, onError = failed): Promise<boolean> {
    this.set(subject, { state: 'running' });
    const outcome = await work().catch((error: unknown) => onError(this.problemOf(error)));
    this.set(subject, outcome);
    return outcome.state === 'ok';
  }

  /** Throws when the diagnosis itself was cancelled, which is no finding. */
  problemOf(error: unknown): Problem {
    this.signal.throwIfAborted();
    return toProblem(error, this.place);
  }
}
