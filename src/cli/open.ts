import { createInterface } from 'node:readline';
import { GuiSession } from '../app/gui/session';
import { describeState, isOver, type GuiState } from '../app/gui/state';
import { toolFor } from '../app/gui/tools';
import { abortable } from '../base/abort';
import { formatTimeLeft } from '../base/duration';
import { needsUser, type Problem } from '../base/problem';
import { placementOf, type Context, type Flags } from './context';
import type { Output } from './output';

export async function open({ cluster, output, signal }: Context, flags: Flags): Promise<void> {
  const placement = placementOf(cluster, flags);
  const tool = toolFor(cluster, { ...flags, isViewer: flags.viewOnly });
  const session = new GuiSession(cluster, tool, {
    placement,
    isWatched: () => true,
    isExposureAgreed: true,
  });

  let printed = session.state;
  printState(session, output);
  const failure = new Promise<Problem | undefined>((resolve) => {
    session.onDidChange((state) => {
      if (isOver(state)) resolve(state.problem);
      else if (isWorthALine(state, printed)) printState(session, output);
      if (state.caveat && !printed.caveat) cluster.log.warn(state.caveat);
      printed = state;
    });
  });

  await session.open(signal);
  const stopListening = answerEnterKey(session, output, signal);
  const problem = await abortable(failure, signal).catch(() => undefined);
  stopListening();

  const { job, node } = session.state;
  if (problem) {
    await session.leave();
    throw problem;
  }
  const state = await session.leave();
  const text = state === 'released' ? `Released job ${job ?? ''}.` : `Left job ${job ?? ''} running.`;
  output.line({ state, job, node }, text);
}

function isWorthALine(state: GuiState, before: GuiState): boolean {
  return (
    state.phase !== before.phase ||
    state.problem !== before.problem ||
    state.interruption?.code !== before.interruption?.code ||
    (state.phase === 'queued' && Boolean(state.reason) && state.reason !== before.reason)
  );
}

function printState(session: GuiSession, output: Output): void {
  const {
    phase: state,
    job,
    node,
    route,
    reason,
    startsAt,
    endsAt,
    interruption,
    problem = interruption,
  } = session.state;
  const summary = `${session.cluster.name}: ${describeState(session.state, session.tool.title)}`;
  if (state === 'ready') {
    const url = session.entryUrl('tab');
    output.line({ state, job, node, route, url }, `${summary}${endsAt ? `, ${formatTimeLeft(endsAt)}` : ''}\n${url}`);
    output.hint('That link works once. Press Enter for another, or Ctrl+C to finish.');
  } else if (problem) {
    const { code, message, remedy } = problem;
    output.line({ state: 'lost', job, node, code, message, remedy }, `${summary}. ${message}`);
    output.hint(needsUser(problem) ? 'Press Enter to log in again.' : 'Trying again…');
  } else {
    output.line({ state, job, node, reason, startsAt: startsAt && new Date(startsAt).toISOString() }, summary);
  }
}

/** Enter prints a new link or, when the tunnel is lost, logs in again. Returns a way to stop. */
function answerEnterKey(session: GuiSession, output: Output, signal: AbortSignal): () => void {
  if (!process.stdin.isTTY) return () => undefined;
  let isStopped = false;
  let lines = listen();

  function listen(): ReturnType<typeof createInterface> {
    return createInterface({ input: process.stdin, terminal: false }).on('line', () => {
      if (session.state.phase === 'ready') printState(session, output);
      else void reconnect();
    });
  }

  async function reconnect(): Promise<void> {
    // The prompts need the terminal to themselves.
    lines.close();
    await session.reconnect(signal).catch(() => undefined);
    if (!isStopped) lines = listen();
  }

  return () => {
    isStopped = true;
    lines.close();
  };
}
