// The result's page. Names come from the user's program, so they are only ever set as text.
import type { FromResultPage, ResultPage, Table } from '../results/messages';
import { element } from './element';

declare function acquireVsCodeApi(): { postMessage(message: FromResultPage): void };

/** Only this many rows are made at a time, however many functions there are. */
const FIRST_ROWS = 8;
const FIRST_PARAGRAPHS = 3;
const MORE_ROWS = 200;

const extension = acquireVsCodeApi();

function button(label: string, onClick: () => void, className = ''): HTMLButtonElement {
  const made = element('button', className, label);
  made.addEventListener('click', onClick);
  return made;
}

function section({ title, headings, rows, hasLinks, isProse }: Table, filter: string): HTMLElement {
  const matching = [...rows.entries()].filter(([, [, name = '']]) => name.toLowerCase().includes(filter));
  const body = element('tbody', '');
  const more = button('', () => showRows(MORE_ROWS), 'link');

  function showRows(count: number): void {
    for (const [index, [share, name = '', ...figures]] of matching.slice(body.rows.length, body.rows.length + count)) {
      const label = hasLinks ? button(name, () => extension.postMessage({ type: 'openLine', index }), 'link') : name;
      const heading = Object.assign(element('th', '', label), { scope: 'row', title: name });
      heading.style.setProperty('--share', `${share * 100}%`);
      body.append(element('tr', '', heading, ...figures.map((figure) => element('td', '', figure))));
    }
    const left = matching.length - body.rows.length;
    more.textContent = `Show more (${left} left)`;
    more.hidden = left === 0;
  }

  showRows(isProse ? FIRST_PARAGRAPHS : FIRST_ROWS);
  const head = element(
    'thead',
    '',
    element('tr', '', ...headings.map((text) => Object.assign(element('th', '', text), { scope: 'col' }))),
  );
  const table = element('table', isProse ? 'prose' : '', head, body);
  const made = element('section', '', element('h2', '', title), table, more);
  return Object.assign(made, { hidden: matching.length === 0 });
}

function show({ title, facts, notes, actions, tables }: ResultPage): void {
  const sections = element('div', '');
  const filter = Object.assign(element('input', ''), {
    type: 'search',
    placeholder: 'Filter',
    ariaLabel: 'Filter functions and lines',
  });
  const fill = (): void =>
    sections.replaceChildren(...tables.map((table) => section(table, filter.value.trim().toLowerCase())));
  filter.addEventListener('input', fill);
  fill();

  const buttons = actions.map(({ action, label }) =>
    button(label, () => extension.postMessage({ type: 'action', action })),
  );
  document.body.replaceChildren(
    element('h1', '', title),
    element('p', 'facts', facts),
    ...notes.map((note) => element('p', 'note', note)),
    element('div', 'actions', ...buttons, filter),
    sections,
  );
}

window.addEventListener('message', ({ data }) => show(data as ResultPage));
extension.postMessage({ type: 'started' });
