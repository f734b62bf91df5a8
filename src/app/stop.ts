import { Allocation } from '../clusters/allocations/allocation';
import { release, releaseLater } from '../clusters/allocations/release';
import type { GuiTool } from '../webTools/guiTool';
import type { Cluster } from './clusters/cluster';
import type { ClusterFields } from './clusters/options';
import type { FrontEnd } from './frontEnd';
import type { GuiList } from './gui/guiList';
import type { GuiSession } from './gui/session';
import { runningTools } from './gui/tools';
import { allocationsOf, listAllocations, type ListedAllocation } from './jobs/listing';
import { programsInTerminals } from './jobs/terminal';

/**
 * What ending an allocation would cost, in sentences, beyond the one GUI that the user has in mind. It is read from
 * the job, since a window knows only what it has opened itself. `openTools` may not have been requested there yet.
 */
async function lossesOnStop(
  allocation: Allocation,
  openTools: readonly GuiTool[],
  signal: AbortSignal,
): Promise<string[]> {
  const [{ isBusy, isShared, hadTerminal }, running] = await Promise.all([
    allocation.otherUse(),
    runningTools(allocation, signal),
  ]);
  // On a full disk the node cannot be asked, and Stop must still work.
  const programs = hadTerminal ? await programsInTerminals(allocation, signal).catch(() => undefined) : [];
  const tools = [...new Map([...openTools, ...running].map(({ id, title }) => [id, title])).values()];
  return [
    isBusy && 'A collection is running in it, and would be cut short.',
    isShared && 'Another window or terminal is using it.',
    tools.length > 1 && `${tools.join(' and ')} run in it.`,
    programs === undefined && 'A program may be running in a terminal on its node.',
    !!programs?.length && `A terminal on its node is running ${programs.join(', ')}.`,
  ].filter((loss) => loss !== false);
}

/** A job, or a GUI that has none yet. */
export interface Stoppable {
  readonly cluster: Cluster;
  readonly title: string;
  readonly node: string | undefined;
  stop(): Promise<unknown>;
}

/** What Stop ends, and when it asks first. */
export class Stopper {
  constructor(
    private readonly guis: Pick<GuiList, 'sessions'>,
    private readonly frontEnd: FrontEnd,
  ) {}

  /** `name` is the allocation's. Resolves with false if the user would rather keep it. */
  stopJob(cluster: Cluster, { job, name }: Pick<ListedAllocation, 'job' | 'name'>): Promise<boolean> {
    const { frontEnd } = this;
    const sessions = this.guis.sessions.filter(({ state }) => state.allocationName === name);
    const isTheJob = (allocation: ListedAllocation): boolean => allocation.name === name;
    // What is known already is enough, so that Stop also works while the scheduler is down.
    const known = allocationsOf(cluster).find(isTheJob);
    const detachAll = (): void => sessions.forEach((session) => session.detach());

    return frontEnd.withProgress(cluster.name, `stopping job ${job}`, async (signal) => {
      try {
        const loginNode = await cluster.connect(signal);
        const live = known ?? (await listAllocations(cluster, signal)).find(isTheJob);
        const allocation = live && new Allocation(loginNode, live);
        const tools = sessions.map(({ tool }) => tool);
        const losses = allocation ? await lossesOnStop(allocation, tools, signal) : [];
        if (losses.length > 0 && !(await frontEnd.confirm(`Stop job ${job}?`, losses.join('\n'), 'Stop'))) return false;
        signal.throwIfAborted();
        detachAll();
        if (allocation) await release(allocation);
        return true;
      } catch (error) {
        if (signal.aborted) throw error;
        detachAll();
        throw await releaseLater(cluster, job, { name, clients: cluster.environment.clientName }, error);
      }
    });
  }

  async stopSession(session: GuiSession): Promise<void> {
    const { job, allocationName: name } = session.state;
    if (job === undefined || name === undefined) session.cancel();
    else await this.stopJob(session.cluster, { job, name });
  }

  /** Resolves with whether the user has agreed to each. */
  async stopAll(cluster: Cluster): Promise<boolean> {
    const allocations = await this.frontEnd.withProgress(cluster.name, 'listing jobs', (signal) =>
      listAllocations(cluster, signal),
    );
    for (const allocation of allocations) if (!(await this.stopJob(cluster, allocation))) return false;
    return true;
  }

  /** Jobs are found through the state directory, so one that stayed behind there would hold its node unseen. */
  async prepareFor(cluster: Cluster, change: ClusterFields): Promise<boolean> {
    return change.stateDirectory === undefined || this.stopAll(cluster);
  }

  stoppablesOn(cluster: Cluster): Stoppable[] {
    const byAllocation = new Map<unknown, Stoppable>();
    for (const allocation of allocationsOf(cluster)) {
      const { name, job, node } = allocation;
      byAllocation.set(name, { cluster, title: `Job ${job}`, node, stop: () => this.stopJob(cluster, allocation) });
    }
    for (const session of this.guis.sessions.filter((each) => each.cluster === cluster)) {
      const { job, node, allocationName } = session.state;
      const title = job === undefined ? session.tool.title : `Job ${job}`;
      byAllocation.set(allocationName ?? session, { cluster, title, node, stop: () => this.stopSession(session) });
    }
    return [...byAllocation.values()];
  }
}
