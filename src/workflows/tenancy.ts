import type { Allocation } from '../clusters/allocation';
import { Lease, otherUseOf } from '../clusters/lease';
import { releaseLater } from '../clusters/pendingReleases';
import { release } from '../clusters/release';
import type { Reservation } from '../clusters/reserve';

export type Departure = 'released' | 'detached';

/** One client's stay in an allocation: it keeps the job alive, and frees it on leaving if it was its own alone. */
export class Tenancy {
  readonly allocation: Allocation;
  private readonly lease: Lease;

  constructor(
    private readonly reservation: Reservation,
    isWanted: () => boolean,
  ) {
    this.allocation = reservation.allocation;
    this.lease = new Lease(this.allocation, isWanted);
  }

  /** Leaves the job as it is. */
  detach(): Promise<void> {
    return this.lease.giveUp();
  }

  /** With `isUnwanted`, a job that this client did not make is released as well. */
  async leave(isUnwanted = false): Promise<Departure> {
    await this.detach();
    if (!this.reservation.isNew && !isUnwanted) return 'detached';
    const { allocation, lease } = this;
    const { cluster, job, record } = allocation;
    // Cancelling a job that the scheduler is ending would put "cancelled" in its history, in place of the true reason.
    if (allocation.isOver) return record.adopted === undefined ? 'released' : 'detached';
    try {
      const { isBusy, isShared } = await otherUseOf(allocation, lease.client);
      if (isBusy || isShared) return 'detached';
      await release(allocation);
      return record.adopted === undefined ? 'released' : 'detached';
    } catch (error) {
      throw await releaseLater(cluster, job, { name: record.name, clients: lease.client }, error);
    }
  }
}
