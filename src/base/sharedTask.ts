import { abortable } from './abort';

interface Attempt<T> {
  readonly result: Promise<T>;
  readonly controller: AbortController;
  waiters: number;
}

/** Work that callers share while it is under way. It is aborted only when all of them have left. */
export class SharedTask<T> {
  private attempt: Attempt<T> | undefined;

  get isUnderWay(): boolean {
    return this.attempt !== undefined;
  }

  async join(signal: AbortSignal, start: (signal: AbortSignal) => Promise<T>): Promise<T> {
    signal.throwIfAborted();
    if (!this.attempt) {
      const controller = new AbortController();
      this.attempt = { controller, result: start(controller.signal), waiters: 0 };
    }
    const attempt = this.attempt;
    attempt.waiters += 1;
    try {
      return await abortable(attempt.result, signal);
    } finally {
      attempt.waiters -= 1;
      const isAbandoned = signal.aborted && attempt.waiters === 0;
      if (this.attempt === attempt && (isAbandoned || !signal.aborted)) this.attempt = undefined;
      if (isAbandoned) attempt.controller.abort(signal.reason);
    }
  }
}
