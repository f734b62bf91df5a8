import type { Cluster } from '../../app/clusters/cluster';
import type { ClusterList } from '../../app/clusters/clusterList';
import type { GuiList } from '../../app/gui/guiList';
import type { GuiSession } from '../../app/gui/session';
import { describeState, type GuiState } from '../../app/gui/state';
import { describeJob } from '../../app/jobs/describe';
import { allocationsOf, type ListedAllocation } from '../../app/jobs/listing';
import { formatTimeLeft } from '../../base/duration';

/** Something that this window holds on a cluster: a GUI's session, or a job that has none. */
interface Holding {
  readonly cluster: Cluster;
  readonly session?: GuiSession;
  readonly allocation?: ListedAllocation;
  readonly icon: string;
  /** For the status bar, after the cluster's name. */
  readonly brief: string;
  readonly description: string;
}

/** The most urgent first. */
export function listHoldings(clusters: ClusterList, guis: GuiList): Holding[] {
  const sessions = guis.sessions.toSorted((a, b) => urgency(b) - urgency(a));
  const isHeldWithoutGui = ({ name, isOnHost, state, endsAt = Infinity }: ListedAllocation): boolean =>
    !isOnHost &&
    state !== 'ending' &&
    endsAt > Date.now() &&
    !sessions.some((session) => session.state.allocationName === name);
  const jobs = clusters.all.flatMap((cluster) =>
    allocationsOf(cluster)
      .filter(isHeldWithoutGui)
      .map((allocation) => ofJob(cluster, allocation)),
  );
  return [...sessions.map(ofSession), ...jobs];
}

const urgency = ({ state }: GuiSession): number => (state.phase === 'lost' ? 2 : state.phase === 'ready' ? 0 : 1);

const whereAndHowLong = ({ node = '', endsAt }: Pick<GuiState, 'node' | 'endsAt'>): string =>
  endsAt === undefined ? node : `${node} · ${formatTimeLeft(endsAt)}`;

function ofJob(cluster: Cluster, allocation: ListedAllocation): Holding {
  const isRunning = allocation.state === 'running';
  return {
    cluster,
    allocation,
    icon: isRunning ? 'vm-running' : 'clock',
    brief: isRunning ? whereAndHowLong(allocation) : allocation.state,
    description: `job ${allocation.job}, with no GUI open: ${describeJob(allocation)}.`,
  };
}

function ofSession(session: GuiSession): Holding {
  const { cluster, state, tool } = session;
  const [icon, brief] = summarise(state);
  const health = state.phase === 'ready' ? ` The tunnel is healthy (job ${state.job ?? ''}).` : '';
  const description = `${describeState(state, tool.title)}.${state.problem ? ` ${state.problem.message}` : health}`;
  return { cluster, session, icon, brief, description };
}

function summarise(state: GuiState): [icon: string, brief: string] {
  if (state.interruption) return ['debug-disconnect', 'reconnecting'];
  switch (state.phase) {
    case 'ready':
      return ['pass', whereAndHowLong(state)];
    case 'lost':
      return ['debug-disconnect', 'tunnel lost'];
    case 'queued':
      return ['clock', 'queued'];
    default:
      return ['sync~spin', state.phase];
  }
}
