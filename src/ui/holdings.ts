import { formatTimeLeft } from '../base/duration';
import type { Cluster } from '../clusters/cluster';
import { describeJob } from '../clusters/describe';
import { liveAllocations, type LiveAllocation } from '../clusters/status';
import type { GuiSession } from '../workflows/guiSession';
import { describeState, type GuiState } from '../workflows/guiState';
import type { ClusterList } from './clusterList';
import type { GuiList } from './guiList';

/** Something that this window holds on a cluster: a GUI's session, or a job that has none. */
export interface Holding {
  readonly cluster: Cluster;
  readonly session?: GuiSession;
  readonly allocation?: LiveAllocation;
  readonly icon: string;
  /** For the status bar, after the cluster's name. */
  readonly brief: string;
  readonly description: string;
}

/** The most urgent first. */
export function listHoldings(clusters: ClusterList, guis: GuiList): Holding[] {
  const sessions = guis.sessions.toSorted((a, b) => urgency(b) - urgency(a));
  const isBare = ({ record, state, endsAt = Infinity }: LiveAllocation): boolean =>
    record.scheduler !== 'none' &&
    state !== 'ending' &&
    endsAt > Date.now() &&
    !sessions.some((session) => session.state.allocationName === record.name);
  const jobs = clusters.all.flatMap((cluster) => {
    const { latest } = cluster.poller;
    return (latest ? liveAllocations(latest) : []).filter(isBare).map((allocation) => ofJob(cluster, allocation));
  });
  return [...sessions.map(ofSession), ...jobs];
}

const urgency = ({ state }: GuiSession): number => (state.phase === 'lost' ? 2 : state.phase === 'ready' ? 0 : 1);

const whereAndHowLong = ({ node = '', endsAt }: Pick<GuiState, 'node' | 'endsAt'>): string =>
  endsAt === undefined ? node : `${node} · ${formatTimeLeft(endsAt)}`;

function ofJob(cluster: Cluster, allocation: LiveAllocation): Holding {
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
