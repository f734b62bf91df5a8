// Opens and filters a result of 50,000 functions and 1,024 ranks, in real VS Code. Runs in the lab.
import { mkdirSync, writeFileSync } from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';
import { gzipSync } from 'node:zlib';
import { Editor } from '../support/editor';
import { homeOf, SITES } from '../support/lab';
import { resultView } from '../support/resultView';
import { largeSummary } from './largeProfile';
import { median, timed } from './measure';

const TURNS = 7;

function layOut(name, summary) {
  const directory = `${homeOf(SITES.hpc)}/remote-profiler-results/${name}`;
  const record = { format: 1, tool: 'perf', command: `./${name}`, cwd: '~', job: '0', allocation: '' };
  mkdirSync(directory, { recursive: true });
  writeFileSync(`${directory}/result.json`, JSON.stringify(record));
  writeFileSync(`${directory}/status`, '0 10 0\n');
  writeFileSync(`${directory}/summary.tsv`, summary);
}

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
  layOut('tiny', 'format\t1\nrank\t0\t1\t0\t1\nfunction\t1\t1\t1\t0\t0\tapp\tf\nEND\n');
  console.log(`${(summary.length / 1e6).toFixed(0)} MB, or ${(gzipSync(summary).length / 1e6).toFixed(1)} MB packed`);
  const editor = new Editor();
  await editor.start({ 'remoteProfiler.clusters': [{ host: 'hpc' }] }, {});
  await editor.page.setViewportSize({ width: 1600, height: 1000 });

  async function open(name) {
    await editor.command('Remote Profiler: Open Result');
    await editor.choice(name).waitFor();
    await delay(1500);
    return timed(async () => {
      await editor.pick(name);
      await editor.panel.locator('h1', { hasText: name }).waitFor();
    });
  }
  const openings = [];
  for (let turn = 0; turn < TURNS; turn++) {
    await open('tiny');
    openings.push(await open('large'));
  }
  console.log(`From the click to the view, with the download: ${median(openings).toFixed(0)} ms`);
  await editor.screenshot('1024 ranks');

  const frame = await (await editor.panel.locator('main').elementHandle()).ownerFrame();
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
