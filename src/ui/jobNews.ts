import * as vscode from 'vscode';
import { formatTimeLeft } from '../base/duration';
import type { Cluster } from '../clusters/cluster';
import { describeBlockage } from '../clusters/describe';
import type { LiveAllocation } from '../clusters/status';
import { ClusterWatch, type News } from '../clusters/watch';
import type { ClusterList } from './clusterList';
import type { GuiList } from './guiList';
import { plain } from './plainText';
import type { ClusterTree } from './tree/clusterTree';

/** Someone who has waited for less than this is still watching the progress notification. */
const SHORT_WAIT_MS = 20_000;

/** Keeps the sidebar's jobs fresh, from one window to the next, and says when one starts or is about to end. */
export class JobNews implements vscode.Disposable {
  private readonly watches = new Map<Cluster, ClusterWatch>();
  private readonly saved = new WeakMap<ClusterWatch, string>();
  private readonly listeners: vscode.Disposable;

  constructor(
    private readonly clusters: ClusterList,
    private readonly guis: GuiList,
    private readonly tree: ClusterTree,
  ) {
    this.listeners = vscode.Disposable.from(
      // Afterwards, so that the watches have seen the same change.
      clusters.onDidChange(() => queueMicrotask(() => this.followList())),
      tree.view.onDidChangeVisibility(() => this.watches.forEach((watch) => watch.wake())),
    );
    this.followList();
  }

  dispose(): void {
    this.listeners.dispose();
    for (const watch of this.watches.values()) watch.dispose();
  }

  private followList(): void {
    for (const cluster of this.clusters.all.filter((each) => !this.watches.has(each))) {
      const onNews = (allocation: LiveAllocation, news: News): void => this.announce(cluster, allocation, news);
      const lastKnown = this.clusters.lastKnown(cluster);
      this.watches.set(
        cluster,
        new ClusterWatch(cluster, { isLooking: () => this.tree.view.visible, onNews }, lastKnown),
      );
    }
    for (const [cluster, watch] of this.watches) {
      if (!this.clusters.all.includes(cluster)) {
        watch.dispose();
        this.watches.delete(cluster);
      } else if (cluster.poller.latest && this.saved.get(watch) !== JSON.stringify(watch.lastKnown)) {
        this.saved.set(watch, JSON.stringify(watch.lastKnown));
        this.clusters.saveLastKnown(cluster, watch.lastKnown);
      }
    }
  }

  private announce(cluster: Cluster, allocation: LiveAllocation, news: News): void {
    const { job, node = 'its node', endsAt = 0, idleAt = 0, record } = allocation;
    const subject = `Job ${job} on ${cluster.name}`;
    const tell = (
      show: typeof vscode.window.showWarningMessage,
      text: string,
      actions: Record<string, string>,
    ): void => {
      void show(plain(text), ...Object.keys(actions)).then(
        (title) =>
          title && vscode.commands.executeCommand(`remoteProfiler.${actions[title] ?? ''}`, { cluster, allocation }),
      );
    };

    const { showInformationMessage, showWarningMessage } = vscode.window;
    if (news.kind === 'started') {
      const isOpening = this.guis.sessions.some(({ state }) => state.allocationName === record.name);
      if (isOpening && news.waitedMs < SHORT_WAIT_MS) return;
      tell(
        showInformationMessage,
        `${subject} has started on ${node}.`,
        isOpening ? {} : { 'Open GUI': 'openGui', 'Open Terminal': 'openTerminal' },
      );
    } else if (news.kind === 'blocked') {
      tell(showWarningMessage, describeBlockage(cluster.name, allocation), { Stop: 'stop' });
    } else if (news.kind === 'idle') {
      tell(showWarningMessage, `${subject} is idle, and will be released: ${formatTimeLeft(idleAt)}.`, {
        'Keep Until Walltime': 'keep',
      });
    } else {
      const actions = record.adopted === undefined ? { 'Reserve a Follow-on': 'reserveFollowOn' } : {};
      tell(showWarningMessage, `${subject} is near its walltime: ${formatTimeLeft(endsAt)}.`, actions);
    }
  }
}
