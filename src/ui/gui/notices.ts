import { describeState, type GuiState } from '../../app/gui/state';
import { isConnectionProblem, isProblem, needsUser } from '../../base/problem';
import { sentence } from '../../base/words';
import type { Notice, PanelAction } from './messages';

/** How the page in the frame is doing. */
export type FrameState = 'loading' | 'up' | 'silent';

const LABELS: Readonly<Record<PanelAction, string>> = {
  reload: 'Reload',
  reconnect: 'Reconnect',
  startAgain: 'Start Again',
  diagnoseConnection: 'Diagnose',
  showLog: 'Show Log',
  showJobLog: 'Show Its Log',
  integratedBrowser: 'Open in Integrated Browser',
  systemBrowser: 'Open in Browser',
};

const buttonsFor = (...actions: PanelAction[]): Notice['actions'] =>
  actions.map((action) => ({ action, label: LABELS[action] }));

const endScreen = (title: string, detail: string, actions: Notice['actions']): Notice => ({
  layout: 'screen',
  isWaiting: false,
  title,
  detail,
  actions,
});

/** What the panel says over, or instead of, the tool's page. */
export function noticeFor(
  state: GuiState,
  tool: string,
  frame: FrameState,
  hasIntegratedBrowser: boolean,
): Notice | undefined {
  const { phase, problem } = state;
  const waiting = { layout: 'screen', isWaiting: true, detail: '', actions: [] } as const;
  const help: PanelAction[] = problem && isConnectionProblem(problem) ? ['diagnoseConnection', 'showLog'] : ['showLog'];

  if (phase === 'failed' && problem && isConnectionProblem(problem)) {
    const actions = [{ action: 'startAgain', label: LABELS.reconnect } as const, ...buttonsFor(...help)];
    return endScreen(`${tool} is not connected`, problem.message, actions);
  }
  if (isProblem(problem, 'tool-exited')) {
    const actions = [{ action: 'startAgain', label: 'Restart' } as const, ...buttonsFor('showJobLog')];
    return endScreen(`${tool} has stopped, but its node is still yours`, problem.message, actions);
  }
  if (phase === 'ended' || phase === 'failed') {
    const detail = problem ? `${problem.message}\n\n${problem.remedy}` : 'Your results are still on the cluster.';
    return endScreen(`${tool} has ended`, detail, buttonsFor('startAgain', ...help));
  }
  if (phase === 'lost') {
    return {
      layout: 'banner',
      isWaiting: !needsUser(problem),
      title: needsUser(problem) ? 'The tunnel is lost' : 'Reconnecting…',
      detail: problem?.message ?? '',
      actions: buttonsFor('reconnect', ...help),
    };
  }
  if (phase !== 'ready') return { ...waiting, title: `${sentence(describeState(state, tool))}…` };
  if (frame === 'loading') return { ...waiting, title: `Loading ${tool}…` };
  if (frame === 'up') return undefined;
  return {
    layout: 'banner',
    isWaiting: false,
    title: `${tool} has not appeared in this panel`,
    detail:
      'The tunnel is healthy, so it should work in a browser. The setting remoteProfiler.openIn makes that the default.',
    actions: hasIntegratedBrowser
      ? buttonsFor('integratedBrowser', 'systemBrowser', 'reload')
      : buttonsFor('systemBrowser', 'reload'),
  };
}
