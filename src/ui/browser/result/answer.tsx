import type { VNode } from 'preact';
import { counted } from '../../../base/words';
import { isFiltered, type Statement, type View } from '../../../profile/view/model';
import type { Host } from './host';

/** Its link is where its text names the line, or else after it. */
function Item({ statement: { text, link }, host: { follow } }: { statement: Statement; host: Host }): VNode {
  if (!link) return <li>{text}</li>;
  const at = text.indexOf(link.label);
  const [before, after] = at < 0 ? [`${text} `, ''] : [text.slice(0, at), text.slice(at + link.label.length)];
  return (
    <li>
      {before}
      {follow ? (
        <button class="link" onClick={() => follow(link.to)}>
          {link.label}
        </button>
      ) : (
        link.label
      )}
      {after}
    </li>
  );
}

export function AnswerPart({ view: { answer, state }, host }: { view: View; host: Host }): VNode {
  const { breakdown, findings, notes } = answer;
  const items = (statements: readonly Statement[]): VNode[] =>
    statements.map((each) => <Item statement={each} host={host} />);
  return (
    <section aria-label="Answer">
      {breakdown && (
        <div class="breakdown">
          <h2>{breakdown.caption}</h2>
          <div class="bar" aria-hidden="true">
            {breakdown.parts.map(({ activity, name, share, figures }) => (
              <div
                key={activity}
                class={`activity ${activity}`}
                style={{ flexGrow: share }}
                title={`${name} ${figures}`}
              />
            ))}
          </div>
          <ul class="legend">
            {breakdown.parts.map(({ activity, name, figures }) => (
              <li key={activity}>
                <span class={`activity ${activity}`} />
                {name} <b>{figures}</b>
              </li>
            ))}
          </ul>
        </div>
      )}
      {findings.length > 0 && (
        <div class="findings">
          <h2>{isFiltered(state) ? 'Findings, for the whole run' : 'Findings'}</h2>
          <ul>{items(findings)}</ul>
        </div>
      )}
      {notes.length > 0 && (
        <details>
          <summary>{counted(notes.length, findings.length > 0 ? 'more note' : 'note')}</summary>
          <ul class="notes">{items(notes)}</ul>
        </details>
      )}
    </section>
  );
}
