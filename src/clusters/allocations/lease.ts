import { randomBytes } from 'node:crypto';
import { messageOf } from '../../base/problem';
import { leaveScript, renewScript } from '../../supervisor/allocationFiles';
import type { Allocation } from './allocation';
import { release, releaseLater } from './release';

const LONGEST_RENEWAL_MS = 30_000;

export type Departure = 'released' | 'detached';

/** One client's use of an allocation. It keeps the job from ending itself, for as long as `isWanted` says so. */
export class Lease {
  private readonly client: string;
  private readonly timer: NodeJS.Timeout;
  private renewal: Promise<void>;
  private leaving: Promise<void> | undefined;

  constructor(
    readonly allocation: Allocation,
    isWanted: () => boolean,
  ) {
    this.client = `${allocation.loginNode.cluster.environment.clientName}-${randomBytes(4).toString('hex')}`;
    const renew = (): Promise<void> => this.tell(renewScript(allocation.path, this.client));
    this.renewal = renew();
    this.timer = setInterval(
      () => {
        if (isWanted()) this.renewal = renew();
      },
      Math.min(LONGEST_RENEWAL_MS, (allocation.record.idleSeconds * 1000) / 4),
    );
  }

  /** Leaves the job as it is. */
  detach(): Promise<void> {
    clearInterval(this.timer);
    this.leaving ??= this.renewal.then(() => this.tell(leaveScript(this.allocation.path, this.client)));
    return this.leaving;
  }

  /** Frees the node if this client made the job, or finds it `isUnwanted`, and nobody else is using it. */
  async leave(isUnwanted = false): Promise<Departure> {
    await this.detach();
    const { allocation, client } = this;
    const { loginNode, job, record, isNew } = allocation;
    if (!isNew && !isUnwanted) return 'detached';
    const departure = record.adopted === undefined ? 'released' : 'detached';
    // Cancelling a job that the scheduler is ending would put "cancelled" in its history, in place of the true reason.
    if (allocation.isOver) return departure;
    try {
      const { isBusy, isShared } = await allocation.otherUse(client);
      if (isBusy || isShared) return 'detached';
      await release(allocation);
      return departure;
    } catch (error) {
      throw await releaseLater(loginNode.cluster, job, { name: record.name, clients: client }, error);
    }
  }

  private async tell(script: string): Promise<void> {
    const { loginNode, job } = this.allocation;
    await loginNode.run(script).catch((error: unknown) => {
      loginNode.log.debug(`The lease of job ${job} was not updated. ${messageOf(error)}`);
    });
  }
}
