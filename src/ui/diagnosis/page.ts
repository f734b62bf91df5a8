import type { Diagnosis } from '../../app/diagnosis/diagnosis';
import { commandId } from '../kit/commandList';
import type { Page } from '../kit/webview';
import type { DiagnosisPage } from './messages';

/** The page's buttons are links to these commands. */
const BUTTONS = [
  [commandId('copyDiagnosisReport'), 'Copy Report'],
  [commandId('diagnoseAgain'), 'Run Again'],
  [commandId('diagnoseThisInJob'), 'Diagnose in a Job…'],
  [commandId('showLog'), 'Show Log'],
] as const;

const links = BUTTONS.map(([command, label]) => `<a class="button" href="command:${command}">${label}</a>`);

export const DIAGNOSIS_PAGE: Page = {
  styles: ['media/panel.css'],
  scripts: [{ path: 'dist/diagnosis.js' }],
  bodyClass: 'diagnosis',
  body: `<h1></h1><p role="status"></p><div class="actions">${links.join('')}</div><ol></ol>`,
  options: { enableCommandUris: BUTTONS.map(([command]) => command) },
};

export function pageFor({ cluster, checks, hasFailed }: Diagnosis, isDone: boolean): DiagnosisPage {
  const verdict = hasFailed ? 'Something is in the way.' : 'Nothing is in the way.';
  return {
    title: `Connection to ${cluster.name}`,
    status: `${isDone ? verdict : 'Checking…'} The report leaves out names, paths and secrets.`,
    rows: checks.all.map(({ title, state, message = '', problem }) => ({
      title,
      state,
      message,
      advice: problem && { remedy: problem.remedy, code: problem.code },
    })),
  };
}
