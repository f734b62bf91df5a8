import assert from 'node:assert/strict';
import { formatClock, formatTimeLeft, parseDuration } from '../../src/base/duration';
import { SharedTask } from '../../src/base/sharedTask';
import { lastLines, withoutLinks } from '../../src/base/text';
import { never } from '../support/environment';

describe('durations', () => {
  const readings = {
    '90m': 5400,
    '2h': 7200,
    '1.5H': 5400,
    ' 1h 30min ': 5400,
    '1:30:00': 5400,
    '1-00:00:00': 86400,
    '45s': 45,
  };
  for (const [text, seconds] of Object.entries(readings))
    it(`reads "${text}"`, () => assert.equal(parseDuration(text), seconds));

  it('refuses 1:30 with both readings', () => assert.throws(() => parseDuration('1:30'), /1h30m or 1m30s/));
  for (const text of ['', '90', '0m', '-1h', 'soon'])
    it(`refuses "${text}"`, () => assert.throws(() => parseDuration(text), /such as 90m/));

  it('writes more than a day in hours', () => assert.equal(formatClock(93784), '26:03:04'));
  it('rounds the time left down', () => {
    const left = [-5, 59, 3599, 21599].map((seconds) => formatTimeLeft(seconds * 1000, 0));
    assert.deepEqual(left, ['under 1m left', 'under 1m left', '59m left', '5h 59m left']);
  });
});

describe("a cluster's text in a message", () => {
  it('loses its colours and tokens', () => {
    const output = 'first\n\x1b[33mat https://h:1/?one-time-token=abc123\x1b[0m\r\n\nhttp://h:2/lab?a=1&token=def\n';
    assert.equal(lastLines(output, 2), 'at https://h:1/?one-time-token=…\nhttp://h:2/lab?a=1&token=…');
  });

  it('cannot become a link', () => assert.equal(withoutLinks('[fix](command:evil)'), '[fix] (command:evil)'));
});

describe('a shared task', () => {
  it('goes on for the callers who stay', async () => {
    const task = new SharedTask();
    const leaver = new AbortController();
    let finish, shared;
    const left = task.join(leaver.signal, (signal) => new Promise((resolve) => ([finish, shared] = [resolve, signal])));
    const stayed = task.join(never, () => assert.fail('started twice'));

    leaver.abort(new Error('left'));
    await assert.rejects(left, /left/);
    assert.equal(shared.aborted, false);
    finish(7);
    assert.equal(await stayed, 7);
  });

  it('is aborted when the last one leaves, and can then start afresh', async () => {
    const task = new SharedTask();
    const leaver = new AbortController();
    let shared;
    const left = task.join(leaver.signal, (signal) => new Promise(() => (shared = signal)));

    leaver.abort();
    await assert.rejects(left);
    assert.equal(shared.aborted, true);
    assert.equal(await task.join(never, async () => 8), 8);
  });
});
