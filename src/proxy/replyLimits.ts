import type { TimeLimit } from '../base/abort';

/** Less than this, such as the trickle of an event stream, holds nothing up. */
const BUSY_BYTES = 64 * 1024;

/** Time limits for the tool's replies. A reply queues behind downloads and uploads, so those start each limit again. */
export class ReplyLimits {
  private readonly running = new Set<TimeLimit>();
  private bytes = 0;

  async run<T>(limit: TimeLimit, signal: AbortSignal, work: (signal: AbortSignal) => Promise<T>): Promise<T> {
    this.running.add(limit);
    try {
      return await limit.run(signal, work);
    } finally {
      this.running.delete(limit);
    }
  }

  /** A listener for the data of a body, in either direction. */
  readonly noteTransfer = ({ length }: Buffer): void => {
    this.bytes += length;
    if (this.bytes < BUSY_BYTES) return;
    this.bytes = 0;
    for (const limit of this.running) limit.restart();
  };
}
