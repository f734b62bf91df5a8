// Writes a summary in format 2, from stacks that are given as text.
import { parseSummary } from '../../src/profile/read';

/**
 * A stack is its frames from the outermost, with ` > ` between them. A frame is `SYMBOL [MODULE] [FILE:LINE]`, and the
 * module is /work/solver/app unless it is named. An inlined frame starts with `inlined `. A sample is
 * [stack, seconds, metric, thread], taken at 1 kHz. A thread spends its samples one after the other. `later` rows follow
 * the tables, and so can refer to them.
 */
export function summaryText(ranks, { directory = '/work/solver', cpus = '0', rows = [], later = [] } = {}) {
  const lines = ['format\t2', `directory\t${directory}\t/home/me`, ...rows.map((row) => row.join('\t'))];
  const tables = new Map();
  function numberOf(kind, ...fields) {
    const table = tables.get(kind) ?? tables.set(kind, []).get(kind);
    const text = [kind, ...fields].join('\t');
    if (!table.includes(text)) lines.push(table[table.push(text) - 1]);
    return table.indexOf(text) + 1;
  }

  function frameOf(text) {
    const [symbol, ...words] = text.replace(/^inlined /, '').split(' ');
    const [file, line = 0] = words.find((word) => word.includes(':'))?.split(':') ?? [];
    const path = words.find((word) => !word.includes(':')) ?? '/work/solver/app';
    const isProgram = !path.includes('.so');
    const module = numberOf('module', path, isProgram ? 'lines' : 'plain', Number(isProgram), 0);
    const fullPath = file?.replace(/^(?!\/)/, '/work/solver/');
    return numberOf(
      'frame',
      module,
      numberOf('symbol', symbol),
      file ? numberOf('file', fullPath, fullPath, 'current') : 0,
      line,
      Number(text.startsWith('inlined ')),
    );
  }

  for (const [rank, samples] of ranks.entries()) {
    const filled = samples.map(([stack, seconds, metric = 'user', thread = 1]) => ({
      stack,
      time: metric.startsWith('event') ? seconds : Math.round(seconds * 1e6),
      metric,
      thread,
    }));
    const isTime = ({ metric }) => !metric.startsWith('event');
    const timeOf = (isWanted) =>
      filled
        .filter(isTime)
        .filter(isWanted)
        .reduce((sum, { time }) => sum + time, 0);
    const threads = Math.max(...filled.map(({ thread }) => thread));
    const [ticks, length] = [timeOf(({ metric }) => metric === 'user') / 1000, timeOf(({ thread }) => thread === 1)];
    lines.push(['run', rank, ranks.length, 'node', cpus, 1, length, 1000, ticks, threads, '', 'dwarf'].join('\t'));
    for (let id = 1; id <= threads; id++) lines.push(`thread\t${id}\t${timeOf(({ thread }) => thread === id)}\t0\t0`);
    for (const [index, { stack, time, metric, thread }] of filled.entries()) {
      const start = timeOf((other) => other.thread === thread && filled.indexOf(other) < index);
      const span = isTime({ metric })
        ? [Math.round(start / 1000), Math.round(time / 1000)]
        : [0, Math.round(length / 1000)];
      const number = stack.split(' > ').reduce((parent, frame) => numberOf('stack', frameOf(frame), parent), 0);
      lines.push(['sample', thread, number, numberOf('metric', metric), time, [...span, time].join(' ')].join('\t'));
    }
  }
  return `${[...lines, ...later.map((row) => row.join('\t'))].join('\n')}\nEND\n`;
}

export const summaryFrom = (ranks, options = {}) => parseSummary(summaryText(ranks, options), options.vendored);
