import type { JobRequest } from '../../base/batch';
import { resolveChain } from '../../ssh/config/chain';
import type { Hop } from '../../ssh/config/hop';
import { isThisComputer } from '../../ssh/connect';
import type { Cluster } from '../clusters/cluster';
import { Checklist, failed, ok } from './checklist';
import { checkInJob } from './jobChecks';
import { checkHops, describeHop } from './loginChecks';
import { privateNames, writeReport } from './report';
import { checkRoutes } from './routeChecks';
import { checkStateDirectory, checkScheduler, checkShell, checkSoftware } from './siteChecks';

/** Checks each link between this computer and a compute node. It reserves nothing, unless it is given a request for that. */
export class Diagnosis {
  readonly checks: Checklist;
  private hops: readonly Hop[] = [];
  /** The compute nodes that have been seen. The report hides their names, also after the job has left the queue. */
  private readonly nodes = new Set<string>();

  constructor(
    readonly cluster: Cluster,
    signal: AbortSignal,
    readonly inJob?: JobRequest,
  ) {
    this.checks = new Checklist(cluster.name, signal);
  }

  get hasFailed(): boolean {
    return this.checks.all.some(({ state }) => state === 'failed');
  }

  /** The findings so far, fit to post in public. */
  get report(): string {
    return writeReport(
      this.checks.all,
      privateNames(this.cluster, this.hops, [...this.nodes]),
      this.cluster.computer.platform,
    );
  }

  /** Rejects only when it is cancelled. It stops early when a check that the later ones depend on fails. */
  async run(): Promise<void> {
    const { checks, cluster } = this;
    const isConfigured = await checks.run({ id: 'config', title: 'ssh config' }, async () => {
      if (await isThisComputer(cluster.config.host, cluster.computer)) return ok('it is this computer');
      this.hops = await resolveChain(cluster.config.host, cluster.computer, checks.signal);
      return ok(this.hops.map(describeHop).join(' → '));
    });
    if (!isConfigured || !(await checkHops(checks, cluster, this.hops)) || !(await checkShell(checks, cluster))) return;

    await checkStateDirectory(checks, cluster);
    const hasScheduler = await checkScheduler(checks, cluster);
    await checkSoftware(checks, cluster);
    if (!hasScheduler) return;
    const listener = cluster.onDidChange(() => {
      for (const { node } of cluster.snapshot?.jobs ?? []) if (node) this.nodes.add(node);
    });
    try {
      await (this.inJob ? checkInJob(checks, cluster.loginNode, this.inJob) : checkRoutes(checks, cluster.loginNode));
    } catch (error) {
      checks.set({ id: 'node', title: 'Compute node' }, failed(checks.problemOf(error)));
    } finally {
      listener.dispose();
    }
  }
}
