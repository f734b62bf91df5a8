import assert from 'node:assert/strict';
import fc from 'fast-check';
import { Problem } from '../../src/base/problem';
import { initialState, isOpening, isOver, reduce } from '../../src/app/gui/state';

const problem = new Problem('connection-lost', { place: 'alpha' });
const anyEvent = fc.constantFrom(
  ...['reserving', 'queued', 'starting', 'routing', 'checking'].map((phase) => ({ type: 'step', phase })),
  { type: 'learnt', facts: { job: '1' } },
  { type: 'healthy' },
  { type: 'healthy' },
  { type: 'unhealthy', problem },
  { type: 'failed', problem },
  { type: 'closed' },
);

describe("a GUI's state, under events in any order", () => {
  it('is ready only after the checks, never opens twice, and stays over', () => {
    const property = fc.property(fc.array(anyEvent, { maxLength: 12 }), (events) => {
      let state = initialState;
      for (const event of events) {
        const next = reduce(state, event);
        if (isOver(state)) assert.equal(next, state);
        if (!isOpening(state)) assert.ok(!isOpening(next));
        if (next.phase === 'ready') assert.match(state.phase, /checking|ready|lost/);
        assert.equal(next.problem !== undefined, next.phase === 'lost' || next.phase === 'failed');
        state = next;
      }
    });
    fc.assert(property, { seed: 2, numRuns: 2000 });
  });
});
