import { randomBytes } from 'node:crypto';
import { messageOf } from '../base/problem';
import { leaveScript, renewScript, usersScript } from '../supervisor/allocationFiles';
import type { Allocation } from './allocation';

const LONGEST_RENEWAL_MS = 30_000;

export interface OtherUse {
  /** A collection is running. */
  readonly isBusy: boolean;
  /** Another client is using it. */
  readonly isShared: boolean;
  /** A terminal has been opened in it, and something may still run there. */
  readonly hadTerminal: boolean;
}

/** What ending the allocation would take from others. `ownClients` do not count as others. */
export async function otherUseOf(
  { cluster, path }: Allocation,
  ownClients = cluster.environment.clientName,
): Promise<OtherUse> {
  const { stdout } = await cluster.run(usersScript(path, ownClients));
  return {
    isBusy: stdout.includes('busy'),
    isShared: stdout.includes('shared'),
    hadTerminal: stdout.includes('terminal'),
  };
}

/** Keeps an allocation from ending itself, for as long as `isWanted` says so. */
export class Lease {
  readonly client: string;
  private readonly timer: NodeJS.Timeout;
  private renewal: Promise<void>;
  private leaving: Promise<void> | undefined;

  constructor(
    private readonly allocation: Allocation,
    isWanted: () => boolean,
  ) {
    this.client = `${allocation.cluster.environment.clientName}-${randomBytes(4).toString('hex')}`;
    const renew = (): Promise<void> => this.tell(renewScript(allocation.path, this.client));
    this.renewal = renew();
    this.timer = setInterval(
      () => {
        if (isWanted()) this.renewal = renew();
      },
      Math.min(LONGEST_RENEWAL_MS, (allocation.record.idleSeconds * 1000) / 4),
    );
  }

  giveUp(): Promise<void> {
    clearInterval(this.timer);
    this.leaving ??= this.renewal.then(() => this.tell(leaveScript(this.allocation.path, this.client)));
    return this.leaving;
  }

  private async tell(script: string): Promise<void> {
    const { cluster, job } = this.allocation;
    await cluster.run(script).catch((error: unknown) => {
      cluster.environment.log.debug(`The lease of job ${job} was not updated. ${messageOf(error)}`);
    });
  }
}
