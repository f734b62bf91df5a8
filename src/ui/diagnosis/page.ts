import type { Diagnosis } from '../../workflows/diagnosis/diagnosis';
import type { DiagnosisPage } from './messages';

/** The page's buttons are links to these commands. */
export const ACTIONS = {
  'remoteProfiler.copyDiagnosisReport': 'Copy Report',
  'remoteProfiler.diagnoseAgain': 'Run Again',
  'remoteProfiler.diagnoseThisInJob': 'Diagnose in a Job…',
  'remoteProfiler.showLog': 'Show Log',
};

/** Set once, and filled by messages: when its HTML is replaced in quick succession, VS Code may keep showing an old one. */
export function diagnosisHtml(source: string, url: (path: string) => string): string {
  const links = Object.entries(ACTIONS).map(
    ([command, label]) => `<a class="button" href="command:${command}">${label}</a>`,
  );
  return `<!doctype html>
<html lang="en">
  <head>
    <meta charset="utf-8">
    <meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src ${source}; script-src ${source}">
    <link rel="stylesheet" href="${url('media/panel.css')}">
  </head>
  <body class="diagnosis">
    <h1></h1>
    <p role="status"></p>
    <div class="actions">${links.join('')}</div>
    <ol></ol>
    <script src="${url('dist/diagnosis.js')}"></script>
  </body>
</html>`;
}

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
