import { randomBytes } from 'node:crypto';

export const newSecret = (): string => randomBytes(24).toString('hex');

/** Secrets that each stand for a value, once and for a short while. */
export class Tickets<T> {
  private readonly issued = new Map<string, { value: T; expiresAt: number }>();

  constructor(private readonly now: () => number = Date.now) {}

  issue(value: T, lifetimeMs: number): string {
    for (const [ticket, { expiresAt }] of this.issued) if (expiresAt < this.now()) this.issued.delete(ticket);
    const ticket = newSecret();
    this.issued.set(ticket, { value, expiresAt: this.now() + lifetimeMs });
    return ticket;
  }

  redeem(ticket: string): T | undefined {
    const found = this.issued.get(ticket);
    this.issued.delete(ticket);
    return found && found.expiresAt >= this.now() ? found.value : undefined;
  }
}
