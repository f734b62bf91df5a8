// Opens and filters a result of 50,000 functions and 1,024 ranks, in real VS Code. Runs in the lab.
import { mkdirSync, writeFileSync } from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';
import { gzipSync } from 'node:zlib';
import { Editor } from '../support/editor';
import { homeOf, SITES } from '../support/lab';
import { resultView } from '../support/resultView';
import { largeSummary } from './largeProfile';
import { median } from './measure';

const TURNS = 7;

function layOut(name, summary) {
  const directory = `${homeOf(SITES.hpc)}/remote-profiler-results/${name}`;
  const record = { format: 1, tool: 'perf', command: `./${name}`, cwd: '~', job: '0', allocation: '' };
  mkdirSync(directory, { recursive: true });
  writeFileSync(`${directory}/result.json`, JSON.stringify(record));
  writeFileSync(`${directory}/status`, '0 10 0\n');
  writeFileSync(`${directory}/summary.tsv`, summary);
}

const CLICK_AND_TAB = `new Promise((resolve) => addEventListener('click', () => {
  const clicked = Date.now();
  new MutationObserver(() => document.querySelector('.tab') && resolve([clicked, Date.now()])).observe(document.body, { childList: true, subtree: true });
}, { capture: true, once: true }))`;
const FIRST_PAINT = `performance.timeOrigin + performance.getEntriesByName('first-contentful-paint')[0].startTime`;

/** Runs in the page: from a change of a field to the frame after the one that shows its outcome. */
const REDRAW = `([selector, value, event]) => new Promise((resolve) => {
  const field = document.querySelector(selector);
  const startedAt = performance.now();
  addEventListener('message', () => requestAnimationFrame(() => setTimeout(() => resolve(performance.now() - startedAt))), { once: true });
  field.value = value;
  field.dispatchEvent(new Event(event, { bubbles: true }));
})`;

async function main() {
  const summary = largeSummary();
  layOut('large', summary);
  console.log(`${(summary.length / 1e6).toFixed(0)} MB, or ${(gzipSync(summary).length / 1e6).toFixed(1)} MB packed`);
  const editor = new Editor();
  await editor.start({ 'remoteProfiler.clusters': [{ host: 'hpc' }] }, {});
  await editor.page.setViewportSize({ width: 1600, height: 1000 });

  /** The view's tab comes as soon as the summary has been read. Playwright's own waits are too coarse for this. */
  async function open() {
    await editor.command('Remote Profiler: Open Result');
    await editor.choice('large').waitFor();
    await delay(1500);
    const times = editor.page.evaluate(CLICK_AND_TAB);
    await editor.pick('large');
    const [clicked, read] = await times;
    await delay(3000);
    const drawn = await (await frameOfView()).evaluate(FIRST_PAINT);
    return { reading: read - clicked, view: drawn - read };
  }
  const frameOfView = async () => (await editor.panel.locator('main').elementHandle()).ownerFrame();
  const openings = [];
  for (let turn = 0; turn < TURNS; turn++) {
    if (turn > 0) await editor.command('View: Close All Editors');
    openings.push(await open());
  }
  const opening = (part) => median(openings.map((each) => each[part])).toFixed(0);
  console.log(`Downloaded and read in ${opening('reading')} ms, and then the view opened in ${opening('view')} ms`);
  await editor.screenshot('1024 ranks');

  const frame = await frameOfView();
  const filters = {
    range: (turn) => ['[type=number]', 1 + turn / 2, 'change'],
    ranks: (turn) => ['[placeholder=all]', `${turn + 1}-1000`, 'change'],
    search: (turn) => ['[type=search]', `step${turn + 1}`, 'input'],
  };
  for (const tab of ['Call tree', 'Bottom-up', 'Flame graph', 'Functions', 'Lines', 'Ranks', 'Threads']) {
    await resultView(editor).openTab(tab);
    const figures = [];
    for (const [name, argumentsOf] of Object.entries(filters)) {
      const redraw = (args) => delay(400).then(() => frame.evaluate(`(${REDRAW})(${JSON.stringify(args)})`));
      const times = [];
      for (let turn = 0; turn < TURNS; turn++) times.push(await redraw(argumentsOf(turn)));
      await redraw(argumentsOf(0).with(1, ''));
      figures.push(`${name} ${median(times).toFixed(0)} ms`);
    }
    console.log(`${tab}: ${figures.join(', ')}`);
  }
  await editor.stop();
}

void main();
