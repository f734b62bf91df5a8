import type { Result } from '../../profile/result';
import type { Cluster } from '../clusters/cluster';
import type { GuiList } from '../gui/guiList';
import type { LastRequests } from '../jobs/lastRequests';
import type { ResultList } from '../results/resultList';
import { collect } from './collection';
import type { Watching } from './follow';
import type { Task } from './task';
import type { WorkOptions } from './work';

/** Runs tasks for a front end that holds jobs from one to the next. */
export class TaskRunner {
  constructor(
    private readonly guis: GuiList,
    private readonly requests: LastRequests,
    private readonly results: ResultList,
  ) {}

  /** If the user stops watching, they are told of its end later. */
  async collect(cluster: Cluster, task: Task, watching: Watching): Promise<Result> {
    const { detach } = watching;
    const options = await this.workOptions(cluster, task, watching);
    const { loginNode } = cluster;
    const { progress, forget } = this.results.watchCollection(cluster, watching.progress, detach);
    try {
      const result = await collect(loginNode, task, { ...options, progress });
      // The last snapshot still has the job as collecting.
      loginNode.poller.snapshot(loginNode.connection.closed).catch(() => undefined);
      await forget();
      return result;
    } catch (error) {
      // One whose end has not been seen may still leave a result to tell of.
      if (!detach.aborted && cluster.isConnected) await forget();
      throw error;
    }
  }

  /** A job that is held and idle is used, and one that has to be made stays for the next task. */
  async workOptions(cluster: Cluster, { ownJob }: Task, watching: Watching): Promise<WorkOptions> {
    const loginNode = await cluster.connect(watching.stop);
    await loginNode.poller.snapshot(watching.stop);
    const request = this.requests.usualFor(cluster);
    const placement = ownJob ? { request } : this.guis.usualPlacement(cluster, true);
    return { ...watching, placement, request, ownJob, keepsJob: true };
  }
}
