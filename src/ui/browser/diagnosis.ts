// The diagnosis's page. Its words come from servers, so they are only ever set as text.
import type { CheckRow, DiagnosisPage } from '../diagnosis/messages';

declare function acquireVsCodeApi(): { postMessage(message: 'started'): void };

const MARKS = { running: '', ok: '✓', skipped: '–', warning: '!', failed: '✕' };

/** Strings among the children stay text. */
function element(tag: keyof HTMLElementTagNameMap, className: string, ...children: (Node | string)[]): HTMLElement {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

function row({ title, state, message, advice }: CheckRow): HTMLElement {
  const mark = element('span', state === 'running' ? 'spinner' : 'mark', MARKS[state]);
  const details = element('div', '', element('p', '', message));
  if (advice) details.append(element('p', '', `Try: ${advice.remedy} `, element('code', '', advice.code)));
  return element(
    'li',
    state,
    Object.assign(mark, { role: 'img', ariaLabel: state }),
    element('strong', '', title),
    details,
  );
}

window.addEventListener('message', ({ data: page }: MessageEvent<DiagnosisPage>) => {
  document.querySelector('h1')?.replaceChildren(page.title);
  document.querySelector('[role=status]')?.replaceChildren(page.status);
  document.querySelector('ol')?.replaceChildren(...page.rows.map(row));
});
acquireVsCodeApi().postMessage('started');
