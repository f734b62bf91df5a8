import assert from 'node:assert/strict';
import { Connection } from '../../src/ssh/connection';

/** The hop that the innermost login blames, when each has been silent for this long, outermost first. */
function blamed(...silences) {
  const chain = [];
  for (const [index, silentSeconds] of silences.entries()) {
    const position = { hop: { alias: 'host' }, place: `hop ${index + 1}`, depth: index + 1, previous: chain.at(-1) };
    chain.push(new Connection(position, { silentSeconds, ended: new AbortController().signal, close() {} }));
  }
  const { brokenPlace } = chain.at(-1);
  for (const connection of chain) connection.close();
  return brokenPlace;
}

describe('a silent link', () => {
  it('is blamed on the outermost hop that has gone silent', () => {
    assert.deepEqual([blamed(8, 9, 9), blamed(2, 8, 9), blamed(0, 2, 8)], ['hop 1', 'hop 2', 'hop 3']);
  });

  it('is blamed on no hop while one further out may be about to count as silent too', () => {
    assert.deepEqual([blamed(7, 8, 8), blamed(4, 8, 8), blamed(1, 5, 8)], [undefined, undefined, undefined]);
  });
});
