import { setMaxListeners } from 'node:events';
import { setImmediate as nextTurn } from 'node:timers/promises';

/** An AbortController whose signal may have any number of listeners without a warning from Node. */
export class Lifetime extends AbortController {
  constructor() {
    super();
    setMaxListeners(Infinity, this.signal);
  }
}

/** Calls `listener` when `signal` aborts, or at once if it has. Returns a way to stop listening. */
export function onAbort(signal: AbortSignal, listener: () => void): () => void {
  if (signal.aborted) listener();
  else signal.addEventListener('abort', listener, { once: true });
  return () => {
    signal.removeEventListener('abort', listener);
  };
}

/** Stops waiting when `signal` aborts. A value that arrives after that goes to `discard`. */
export function abortable<T>(work: PromiseLike<T>, signal: AbortSignal, discard?: (late: T) => void): Promise<T> {
  return new Promise((resolve, reject) => {
    const stopListening = onAbort(signal, () => {
      reject(signal.reason as Error);
    });
    Promise.resolve(work)
      .then((value) => {
        if (signal.aborted) discard?.(value);
        else resolve(value);
      }, reject)
      .finally(stopListening)
      .catch(reject);
  });
}

/** Runs `work` with a signal that aborts when any of `signals` does. */
export async function withAnySignal<T>(
  signals: readonly (AbortSignal | undefined)[],
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  // AbortSignal.any would do, but on Node 20 each call stays attached to a long-lived signal.
  const any = new AbortController();
  const listeners = signals
    .filter((signal) => signal !== undefined)
    .map((signal) =>
      onAbort(signal, () => {
        any.abort(signal.reason);
      }),
    );
  try {
    any.signal.throwIfAborted();
    return await work(any.signal);
  } finally {
    for (const stopListening of listeners) stopListening();
  }
}

/** A time limit that can stand still, for instance while the user is typing. */
export class TimeLimit {
  private readonly expiry = new AbortController();
  private timer: NodeJS.Timeout | undefined;
  private isOver = false;

  constructor(
    private seconds: number,
    private readonly toError: (seconds: number) => Error,
  ) {}

  /** Runs `work`, aborting it with the limit's error when time is up, or with `signal`. */
  async run<T>(signal: AbortSignal | undefined, work: (signal: AbortSignal) => Promise<T>): Promise<T> {
    this.restart();
    try {
      return await withAnySignal([signal, this.expiry.signal], (either) => abortable(work(either), either));
    } finally {
      this.isOver = true;
      clearTimeout(this.timer);
    }
  }

  async pausedDuring<T>(wait: Promise<T>): Promise<T> {
    clearTimeout(this.timer);
    try {
      return await wait;
    } finally {
      this.restart();
    }
  }

  /** Starts again, with a new length. */
  allow(seconds: number): void {
    this.seconds = seconds;
    this.restart();
  }

  restart(): void {
    clearTimeout(this.timer);
    if (this.isOver) return;
    this.timer = setTimeout(() => {
      this.expiry.abort(this.toError(this.seconds));
    }, this.seconds * 1000);
  }
}

const LONGEST_TURN_MS = 30;

/** Lets long blocking work give way to other events, among them the one that cancels it. */
export class Pacer {
  private turnStartedAt = performance.now();

  constructor(private readonly signal: AbortSignal) {}

  async pauseIfDue(): Promise<void> {
    if (performance.now() - this.turnStartedAt < LONGEST_TURN_MS) return;
    await nextTurn();
    this.signal.throwIfAborted();
    this.turnStartedAt = performance.now();
  }
}
