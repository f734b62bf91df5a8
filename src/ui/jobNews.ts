import * as vscode from 'vscode';
import type { Cluster } from '../clusters/cluster';
import type { LiveAllocation } from '../clusters/status';
import { ClusterWatch } from '../clusters/watch';
import type { ClusterList } from './clusterList';
import type { GuiList } from './guiList';
import { plain } from './plainText';
import type { ClusterTree } from './tree/clusterTree';

/** Someone who has waited for less than this is still watching the progress notification. */
const SHORT_WAIT_MS = 20_000;

/** Keeps the sidebar's jobs fresh, and says when one starts. */
export class JobNews implements vscode.Disposable {
  private readonly watches = new Map<Cluster, ClusterWatch>();
  private readonly listeners: vscode.Disposable;

  constructor(
    private readonly clusters: ClusterList,
    private readonly guis: GuiList,
    private readonly tree: ClusterTree,
  ) {
    this.listeners = vscode.Disposable.from(
      clusters.onDidChange(() => this.followList()),
      tree.view.onDidChangeVisibility(() => this.watches.forEach((watch) => watch.wake())),
    );
    this.followList();
  }

  dispose(): void {
    this.listeners.dispose();
    for (const watch of this.watches.values()) watch.dispose();
  }

  private followList(): void {
    for (const [cluster, watch] of this.watches) {
      if (this.clusters.all.includes(cluster)) continue;
      watch.dispose();
      this.watches.delete(cluster);
    }
    for (const cluster of this.clusters.all.filter((each) => !this.watches.has(each))) {
      const onStart = (allocation: LiveAllocation, waitedMs: number): void =>
        this.announce(cluster, allocation, waitedMs);
      this.watches.set(cluster, new ClusterWatch(cluster, { isLooking: () => this.tree.view.visible, onStart }));
    }
  }

  private announce(cluster: Cluster, allocation: LiveAllocation, waitedMs: number): void {
    const { job, node = 'its node' } = allocation;
    const isOpening = this.guis.live.some((gui) => gui.cluster === cluster && gui.session.state.job === job);
    if (isOpening && waitedMs < SHORT_WAIT_MS) return;
    const actions = [
      { title: 'Open VTune', command: 'remoteProfiler.openGui' },
      { title: 'Open Terminal', command: 'remoteProfiler.openTerminal' },
    ];
    void vscode.window
      .showInformationMessage(
        plain(`Job ${job} on ${cluster.name} has started on ${node}.`),
        ...(isOpening ? [] : actions),
      )
      .then((action) => action && vscode.commands.executeCommand(action.command, { cluster, allocation }));
  }
}
