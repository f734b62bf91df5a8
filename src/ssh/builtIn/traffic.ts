/** Long enough to last from one request of a page to its next, and short enough that a health check costs little. */
const CONTENDED_MS = 250;

/** More would be quicker on a long link, but a stalled reader holds it in memory. */
export const WINDOW_BYTES = 4 << 20;
/** While a reply is expected, a download may have as much on its way as it needs for this speed, within these limits. */
const CONTENDED = { bytesPerMs: 30_000, least: 1 << 19, most: 3 << 19 };

/** How much each of a login's channels may have on its way. A reply waits behind all of that. */
export class Traffic {
  private roundTripMs = Infinity;
  private latestSender: object | undefined;
  private latestAt = -Infinity;
  /** When a channel other than the latest sender last sent. */
  private earlierAt = -Infinity;

  noteSending(channel: object): void {
    if (channel !== this.latestSender) this.earlierAt = this.latestAt;
    this.latestSender = channel;
    this.latestAt = performance.now();
  }

  /** The server has taken this long to answer something. The quickest answer is the nearest to the link's round trip. */
  noteAnswer(milliseconds: number): void {
    this.roundTripMs = Math.min(this.roundTripMs, milliseconds);
  }

  windowOf(channel: object): number {
    const otherSentAt = channel === this.latestSender ? this.earlierAt : this.latestAt;
    if (performance.now() - otherSentAt >= CONTENDED_MS) return WINDOW_BYTES;
    const { bytesPerMs, least, most } = CONTENDED;
    return Math.max(least, Math.min(most, Math.round(this.roundTripMs * bytesPerMs)));
  }
}
