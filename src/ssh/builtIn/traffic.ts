/** Long enough to last from one request of a page to its next, and short enough that a health check costs little. */
const CONTENDED_MS = 250;

/** Which of a login's channels have sent something lately. */
export class Traffic {
  private latestSender: object | undefined;
  private latestAt = -Infinity;
  /** When a channel other than the latest sender last sent. */
  private earlierAt = -Infinity;

  noteSending(channel: object): void {
    if (channel !== this.latestSender) this.earlierAt = this.latestAt;
    this.latestSender = channel;
    this.latestAt = performance.now();
  }

  /** Whether another channel is likely to be waiting for a reply. */
  hasRivalOf(channel: object): boolean {
    return performance.now() - (channel === this.latestSender ? this.earlierAt : this.latestAt) < CONTENDED_MS;
  }
}
