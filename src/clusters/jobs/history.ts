import type { Emitter } from '../../base/emitter';
import { isProblem, messageOf } from '../../base/problem';
import type { Ending } from '../../schedulers/scheduler';
import type { LoginShell } from '../login/environment';
import { endedAllocations, entryOf, isInJob, jobOf, type EndedAllocation, type Snapshot } from './snapshot';

/** How allocations have ended. The scheduler's history is asked once about each, and can hang, so no poll waits for it. */
export class History {
  /** By the allocation's name. */
  readonly endings = new Map<string, Ending>();
  private readonly asking = new Map<string, Promise<void>>();

  constructor(
    private readonly loginNode: LoginShell,
    private readonly changed: Emitter,
  ) {}

  /** Waits for the history's answer, if it is being asked. */
  async endingOf(name: string): Promise<Ending | undefined> {
    await this.asking.get(name);
    return this.endings.get(name);
  }

  learnFrom(snapshot: Snapshot): void {
    for (const ended of endedAllocations(snapshot)) {
      const { name, scheduler } = ended.record;
      // A job of the user's own may go on after its supervisor, and then has no ending yet.
      const goesOn = snapshot.jobs.some((job) => isInJob(ended, job) && job.state !== 'ended');
      if (scheduler !== this.loginNode.scheduler.id || goesOn || this.asking.has(name)) continue;

      const entry = entryOf(snapshot, name);
      const listed = entry && jobOf(entry, snapshot.jobs);
      // PBS forgets a job as soon as it has left, unless the site keeps a history.
      if (listed?.reason) this.endings.set(name, { reason: listed.reason, exitStatus: listed.exitStatus });
      if (!listed?.isLeaving) this.asking.set(name, this.ask(ended));
    }
  }

  private async ask({ job: id, destination, record: { name } }: EndedAllocation): Promise<void> {
    const query = this.loginNode.scheduler.ending?.({ id, destination });
    if (!query) return;
    try {
      const history = query.parse(await this.loginNode.run(query.script));
      const { reason = history?.reason, exitStatus = history?.exitStatus } = this.endings.get(name) ?? {};
      this.endings.set(name, { reason, exitStatus, joules: history?.joules });
      this.changed.fire();
    } catch (error) {
      if (isProblem(error, 'connection-lost')) this.asking.delete(name);
      this.loginNode.log.debug(`The history of job ${id} was not read. ${messageOf(error)}`);
    }
  }
}
