import { Emitter } from '../../base/emitter';
import type { FrameHost } from '../../base/environment';
import { isProblem } from '../../base/problem';
import type { GuiTool } from '../../webTools/guiTool';
import type { Cluster } from '../clusters/cluster';
import { settingsDigest } from '../jobs/lastRequests';
import type { Placement } from '../jobs/placement';
import { GuiSession } from './session';
import { isOpening, isOver } from './state';
import { labelOf, vtuneViewerOn } from './tools';

export const titleOf = ({ name }: Cluster, tool: GuiTool): string => `${tool.title} on ${name}`;

/**
 * Whether the panels must turn to this session now. Once it has a route, its proxy needs the old session's port. And a
 * session that restarts the tool has ended the old server by the time it waits for its node.
 */
const isTakingOver = ({ state, tool }: GuiSession): boolean =>
  state.route !== undefined || (tool.needsRestart && state.phase === 'queued');

/** What a GUI needs of whatever shows its pages. */
export interface GuiViews {
  /** Rejects if no page could be shown here. */
  assertCanShow(): Promise<void>;
  /** Brings back views from before a reload whose titles are `isWanted`, one by one until `isDone`. */
  restoreHidden(isWanted: (title: string) => boolean, isDone: () => boolean): Promise<void>;
  isShowing(gui: Gui): boolean;
  frameHostFor(gui: Gui): FrameHost;
}

/** One tool on one cluster as the user sees it. Its panels outlast a session, and show the next one. */
export class Gui {
  private readonly changed = new Emitter();
  /** Fires when its session changes, or is replaced. */
  readonly onDidChange = this.changed.on;
  /** The one that the panels show. */
  session: GuiSession;
  /** Those that are being opened to take its place. Until one has, a failure leaves the panels as they are. */
  private successors: GuiSession[] = [];

  /** Stands for the request in the cluster's settings when each session began. */
  private readonly settingsDigests = new WeakMap<GuiSession, string>();

  /** `number` tells it from an earlier GUI whose tool has the same title. */
  constructor(
    readonly cluster: Cluster,
    tool: GuiTool,
    placement: Placement,
    private readonly views: GuiViews,
    private readonly number: number,
  ) {
    this.session = this.newSession(tool, placement);
  }

  get title(): string {
    return titleOf(this.cluster, this.session.tool) + (this.number > 1 ? ` (${this.number})` : '');
  }

  /** Those that are not over, oldest first. */
  get sessions(): GuiSession[] {
    return [this.session, ...this.successors].filter(({ state }) => !isOver(state));
  }

  /** Where to start it again, once it is over. Undefined where one click's usual request should decide. */
  get placementAgain(): Placement | undefined {
    const { cluster, tool, placement, state } = this.session;
    const hasNewerSettings = this.settingsDigests.get(this.session) !== settingsDigest(cluster);
    // A tool that has crashed leaves its node to be used again.
    if (state.allocationName !== undefined && isProblem(state.problem, 'tool-exited'))
      return { resume: state.allocationName };
    if (tool.id === vtuneViewerOn(cluster).id) return { onLoginNode: true };

    const hasEnded = state.phase === 'ended' || isProblem(state.problem, 'job-ended');
    if ('allocation' in placement || 'resume' in placement) return hasEnded ? undefined : placement;
    const hasFailed = isProblem(state.problem, 'submit-refused', 'job-unrunnable', 'cancelled');
    return 'request' in placement && (hasNewerSettings || hasFailed) ? undefined : placement;
  }

  /** A session that the panels turn to once it has reached its tool. The caller opens it. */
  addSuccessor(tool: GuiTool, placement: Placement): GuiSession {
    const session = this.newSession(tool, placement);
    this.successors.push(session);
    this.promoteSuccessor();
    return session;
  }

  /** Lets a view that is restored make the tool again. */
  saveTool(): Promise<void> {
    const { tool } = this.session;
    return this.cluster.memory.toolLabel(tool.id).set(labelOf(tool));
  }

  /** Leaves its jobs as they are. */
  detach(): void {
    for (const session of this.sessions.toReversed()) session.detach();
  }

  private newSession(tool: GuiTool, placement: Placement): GuiSession {
    const session = new GuiSession(this.cluster, tool, {
      placement,
      isWatched: () => this.views.isShowing(this),
      frameHost: this.views.frameHostFor(this),
    });
    session.onDidChange(() => this.promoteSuccessor());
    this.settingsDigests.set(session, settingsDigest(this.cluster));
    return session;
  }

  private promoteSuccessor(): void {
    this.successors = this.successors.filter(({ state }) => !isOver(state));
    const next = this.successors.findLast((each) => isOver(this.session.state) || isTakingOver(each));
    if (next) {
      const previous = this.session;
      this.session = next;
      this.successors = this.successors.filter((each) => each !== next);
      // One that is still opening is being withdrawn, and has its job to release first.
      if (!isOpening(previous.state)) previous.detach();
    }
    this.changed.fire();
  }
}
