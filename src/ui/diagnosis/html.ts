import type { Check, CheckState } from '../../workflows/diagnosis/checklist';
import type { Diagnosis } from '../../workflows/diagnosis/diagnosis';

/** The page runs no script. Its buttons are links to these commands. */
export const ACTIONS = {
  'remoteProfiler.copyDiagnosisReport': 'Copy Report',
  'remoteProfiler.diagnoseAgain': 'Run Again',
  'remoteProfiler.diagnoseThisInJob': 'Diagnose in a Job…',
  'remoteProfiler.showLog': 'Show Log',
};

const MARKS: Readonly<Record<CheckState, string>> = { running: '', ok: '✓', skipped: '–', warning: '!', failed: '✕' };

const escape = (text: string): string => text.replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);

export function diagnosisHtml(diagnosis: Diagnosis, isDone: boolean, styles: { source: string; url: string }): string {
  const links = Object.entries(ACTIONS).map(
    ([command, label]) => `<a class="button" href="command:${command}">${label}</a>`,
  );
  const verdict = diagnosis.hasFailed ? 'Something is in the way.' : 'Nothing is in the way.';
  return `<!doctype html>
<html lang="en">
  <head>
    <meta charset="utf-8">
    <meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src ${styles.source}">
    <link rel="stylesheet" href="${styles.url}">
  </head>
  <body class="diagnosis">
    <h1>Connection to ${escape(diagnosis.cluster.name)}</h1>
    <p role="status">${isDone ? verdict : 'Checking…'} The report leaves out names, paths and secrets.</p>
    <div class="actions">${links.join('')}</div>
    <ol>${diagnosis.checks.all.map(row).join('')}</ol>
  </body>
</html>`;
}

function row({ title, state, message = '', problem }: Check): string {
  const remedy = problem ? `<p>Try: ${escape(problem.remedy)} <code>${problem.code}</code></p>` : '';
  const mark = `<span class="${state === 'running' ? 'spinner' : 'mark'}" role="img" aria-label="${state}">${MARKS[state]}</span>`;
  return `<li class="${state}">${mark}<strong>${escape(title)}</strong><div><p>${escape(message)}</p>${remedy}</div></li>`;
}
