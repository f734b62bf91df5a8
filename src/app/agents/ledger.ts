// What agents have reserved. All windows and MCP servers of the user's count against the one limit.
import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import * as z from 'zod/mini';
import { Problem } from '../../base/problem';
import { RecordFolder, userDirectory } from '../userFiles';

const HOUR_MS = 3_600_000;
const LIMIT_PERIOD_MS = 24 * HOUR_MS;
/** A job may wait for days, and must still be known as an agent's when it runs. */
export const KEPT_MS = 30 * 24 * HOUR_MS;

const chargeSchema = z.object({
  format: z.literal(1),
  id: z.string(),
  host: z.string(),
  reservedAt: z.number(),
  nodes: z.number(),
  walltimeSeconds: z.number(),
  /** The allocation's name, once the scheduler has accepted its job. */
  allocation: z.optional(z.string()),
  /** When it was first known to be over. */
  endedAt: z.optional(z.number()),
});

type Charge = z.infer<typeof chargeSchema>;
export type Extent = Pick<Charge, 'nodes' | 'walltimeSeconds'>;

export const nodeHoursOf = ({ nodes, walltimeSeconds }: Extent): number => (nodes * walltimeSeconds) / 3600;

/** A job counts with its whole walltime until it is over, and then with the most that it can have used. */
function costOf({ nodes, walltimeSeconds, reservedAt, endedAt = Infinity }: Charge): number {
  return nodeHoursOf({ nodes, walltimeSeconds: Math.min(walltimeSeconds, Math.max(0, endedAt - reservedAt) / 1000) });
}

export const roundHours = (hours: number): number => Math.round(100 * hours) / 100;

export class Ledger {
  private readonly charges: RecordFolder<Charge>;

  constructor(
    directory = userDirectory(),
    private readonly now = Date.now,
  ) {
    this.charges = new RecordFolder(join(directory, 'agent-jobs'), chargeSchema);
  }

  async spent(): Promise<number> {
    const recent = (await this.charges.list()).filter(({ reservedAt }) => this.now() - reservedAt < LIMIT_PERIOD_MS);
    return recent.reduce((sum, charge) => sum + costOf(charge), 0);
  }

  async assertRoom(place: string, extent: Extent, limit: number, isCharged = false): Promise<void> {
    const cost = nodeHoursOf(extent);
    const left = limit - (await this.spent()) + (isCharged ? cost : 0);
    // Thirds of an hour do not add up exactly.
    if (cost <= left + 1e-9) return;
    throw new Problem('reservation-over-limit', {
      place,
      cost: roundHours(cost),
      left: roundHours(Math.max(0, left)),
      limit,
    });
  }

  /** It is written before the sum is checked, so of two that race for the last hours, at most one gets them. */
  async charge(place: string, host: string, extent: Extent, limit: number): Promise<Charge> {
    const charge: Charge = { format: 1, id: randomUUID(), host, reservedAt: this.now(), ...extent };
    await this.charges.put(charge.id, charge);
    try {
      await this.assertRoom(place, extent, limit, true);
      return charge;
    } catch (error) {
      await this.refund(charge);
      throw error;
    }
  }

  refund({ id }: Charge): Promise<void> {
    return this.charges.remove(id);
  }

  assign(charge: Charge, allocation: string): Promise<void> {
    return this.charges.put(charge.id, { ...charge, allocation });
  }

  /** The names of the allocations on `host` that agents have made, and that are not known to be over. */
  async allocationsOn(host: string): Promise<string[]> {
    return (await this.openOn(host)).flatMap(({ allocation }) => allocation ?? []);
  }

  /** Stops counting the time of the jobs that are over, and forgets old ones. */
  async settle(host: string, isOver: (allocation: string) => boolean): Promise<void> {
    for (const charge of await this.openOn(host)) {
      if (charge.allocation !== undefined && isOver(charge.allocation))
        await this.charges.put(charge.id, { ...charge, endedAt: this.now() });
    }
    for (const charge of await this.charges.list())
      if (this.now() - charge.reservedAt > KEPT_MS) await this.refund(charge);
  }

  private async openOn(host: string): Promise<Charge[]> {
    return (await this.charges.list()).filter((charge) => charge.host === host && charge.endedAt === undefined);
  }
}
