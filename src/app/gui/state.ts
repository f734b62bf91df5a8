import type { Job } from '../../base/batch';
import { formatStart } from '../../base/duration';
import type { Problem } from '../../base/problem';
import type { LiveAllocation } from '../../clusters/jobs/snapshot';

const OPENING_PHASES = ['connecting', 'reserving', 'queued', 'starting', 'routing', 'checking'] as const;

export type OpeningPhase = (typeof OPENING_PHASES)[number];
export type Phase = OpeningPhase | 'ready' | 'lost' | 'ended' | 'failed';

/** What has been learnt about the job so far. */
export interface JobFacts {
  readonly job?: string | undefined;
  readonly node?: string | undefined;
  readonly endsAt?: number | undefined;
  /** Why it is waiting. */
  readonly reason?: string | undefined;
  readonly startsAt?: number | undefined;
  readonly allocationName?: string | undefined;
  /** Why opening stands still, while the connection is being made again. */
  readonly interruption?: Problem | undefined;
  readonly caveat?: string | undefined;
  readonly route?: string | undefined;
}

export interface GuiState extends JobFacts {
  readonly phase: Phase;
  /** What went wrong, while the phase is lost or failed. */
  readonly problem?: Problem | undefined;
}

export type GuiEvent =
  | { readonly type: 'step'; readonly phase: OpeningPhase }
  | { readonly type: 'learnt'; readonly facts: JobFacts }
  | { readonly type: 'healthy' }
  | { readonly type: 'unhealthy' | 'failed'; readonly problem: Problem }
  | { readonly type: 'closed' };

export function waitingFacts({
  state,
  reason,
  startsAt,
}: Pick<Job | LiveAllocation, 'state' | 'reason' | 'startsAt'>): JobFacts {
  return { startsAt, reason: state === 'held' ? ['it is held', reason].filter(Boolean).join(': ') : reason };
}

export function newsOf(live: LiveAllocation): GuiEvent {
  return { type: 'learnt', facts: { node: live.node, endsAt: live.endsAt, ...waitingFacts(live) } };
}

export const initialState: GuiState = { phase: 'connecting' };

export const isOpening = ({ phase }: GuiState): boolean => (OPENING_PHASES as readonly Phase[]).includes(phase);
export const isOver = ({ phase }: GuiState): boolean => phase === 'ended' || phase === 'failed';

/** Returns the same object when nothing changes. A late event never revives a session that is over. */
export function reduce(state: GuiState, event: GuiEvent): GuiState {
  if (isOver(state)) return state;
  switch (event.type) {
    case 'step':
      return isOpening(state) && state.phase !== event.phase ? { ...state, phase: event.phase } : state;
    case 'learnt': {
      const isNews = Object.entries(event.facts).some(([name, value]) => state[name as keyof JobFacts] !== value);
      return isNews ? { ...state, ...event.facts } : state;
    }
    case 'healthy':
      return state.phase === 'checking' || state.phase === 'lost'
        ? { ...state, phase: 'ready', problem: undefined }
        : state;
    case 'unhealthy':
      return isOpening(state) || state.problem?.message === event.problem.message
        ? state
        : { ...state, phase: 'lost', problem: event.problem };
    case 'failed':
      return { ...state, phase: 'failed', problem: event.problem };
    case 'closed':
      return { ...state, phase: 'ended', problem: undefined };
  }
}

/** The state in a few words, to follow a cluster's name. */
export function describeState(state: GuiState, tool: string): string {
  const { phase, job = '', node = '', reason, startsAt } = state;
  if (state.interruption && isOpening(state)) return 'reconnecting';
  const outlook = [reason, startsAt && formatStart(startsAt)].filter(Boolean).join('; ');
  switch (phase) {
    case 'connecting':
      return 'connecting';
    case 'reserving':
      return 'reserving a node';
    case 'queued':
      return `waiting for job ${job} to start${outlook && ` (${outlook})`}`;
    case 'starting':
      return `starting ${tool} on ${node}`;
    case 'routing':
      return `building the tunnel to ${node}`;
    case 'checking':
      return `checking that ${tool} answers`;
    case 'ready':
      return `${tool} is ready on ${node}`;
    case 'lost':
      return `the tunnel to ${tool} on ${node} is lost`;
    case 'ended':
    case 'failed':
      return `${tool} is closed`;
  }
}
