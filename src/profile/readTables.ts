// Reads a summary's tables. docs/result-format.md describes the rows.
import { posix } from 'node:path';
import { getOrAdd } from '../base/collections';
import { SamplesBuilder } from './samplesBuilder';
import { CPU_SECONDS, MEMORY_BOUND_TIME, SECONDS, SPIN_TIME, UNKNOWN } from './tables';
import type { Frame, LineText, Metric, Module, Profile, Run, SourceFile, Stack, SymbolNames, Unit } from './tables';

const MICROSECOND = 1e-6;
const [SPACE, ZERO] = [32, 48];
const NO_MODULE: Module = { path: '', name: '', state: 'plain', isProgram: false, isInImage: false };
const NO_SYMBOL: SymbolNames = { raw: UNKNOWN, name: UNKNOWN, signature: UNKNOWN };

const PARTS_OF_TIME = new Map([
  ['event spin-time', SPIN_TIME],
  ['event memory-bound-time', MEMORY_BOUND_TIME],
]);

/** Finds a summary's rows of one kind. The kind is each row's first field. */
export type RowsOf = (kind: string) => string[][];

export const numberIn = (field: string | undefined): number => Number(field) || 0;

export function readLineText([ordinal, occurrences, before = '', text = '', after = '']: readonly string[]): LineText {
  return { text, before, after, ordinal: numberIn(ordinal), occurrences: numberIn(occurrences) };
}

export const textOf = ({ texts }: SourceFile, line: number): LineText =>
  readLineText(texts.get(line)?.split('\t') ?? []);

function readMetric(field: string): Metric {
  if (!field.startsWith('event ')) return { name: field, unit: SECONDS };
  const part = PARTS_OF_TIME.get(field);
  if (part !== undefined) return { name: part, unit: CPU_SECONDS };
  // As in cycles:u, cycles/call-graph=no/u, or cpu_core/cycles/u on a processor with two kinds of core.
  const name = field
    .replace(/^event (cpu\w*\/(?=[\w.-]+[/,:]))?/, '')
    .replace(/(:[a-zA-Z]{1,5}|[/,]((call-graph|period|freq)=[^/]*\/)?[a-zA-Z]*)$/, '');
  const [unit = 'events'] = /(page.|minor.|major.)?faults|cycles|instructions|(cache|branch).misses/.exec(name) ?? [];
  return { name, unit: unit.replace('-', ' ') };
}

function readRun(row: readonly string[]): Omit<Run, 'samples'> {
  const [, rank, size, node = '', cpus = '', began, wall, bucket, ticks, threads, peak, stacks = ''] = row;
  return {
    rank: numberIn(rank),
    size: numberIn(size),
    node,
    cpus,
    began: numberIn(began),
    stacks,
    wallSeconds: numberIn(wall) * MICROSECOND,
    bucketSeconds: numberIn(bucket) * MICROSECOND,
    ticks: numberIn(ticks),
    sampledThreads: numberIn(threads),
    peakBytes: numberIn(peak) * 1024 || undefined,
    threads: [],
  };
}

/** Goes through the whole numbers in a text. Most of a summary is these, and splitting it takes several times as long. */
class NumberReader {
  position = 0;

  constructor(private readonly text: string) {}

  /** The first field of the row at `start`, after which the numbers are read. */
  word(start: number): string {
    this.position = start;
    this.next();
    return this.text.slice(start, this.position - 1);
  }

  next(): number {
    const { text } = this;
    let { position } = this;
    let number = 0;
    for (let code; (code = text.charCodeAt(position++)) > SPACE;) if (code >= ZERO) number = number * 10 + code - ZERO;
    this.position = position;
    return number;
  }
}

/** Reads the rows that it knows, and returns the others. A row refers to earlier ones by their number, from 1. */
export function readTables(text: string): { profile: Profile; otherRows: string[][] } {
  const [modules, symbols, files, frames]: [Module[], SymbolNames[], SourceFile[], Frame[]] = [[], [], [], []];
  const [stacks, metrics, units, runs]: [Stack[], Metric[], Unit[], Run[]] = [[], [], [], []];
  /** Several rows may name one metric. */
  const metricIndexes: number[] = [];
  const limits = new Map<string, string>();
  const memoryBoundShares: number[] = [];
  const otherRows: string[][] = [];
  const numbers = new NumberReader(text);
  let [directory, home] = ['/', '/'];

  const samples = new SamplesBuilder();
  let run: Omit<Run, 'samples'> | undefined;

  function readSample(end: number): void {
    const thread = numbers.next() - 1;
    const stack = numbers.next() - 1;
    const metric = metricIndexes[numbers.next() - 1];
    if (!run || metric === undefined) return;
    const unit = metrics[metric]?.unit;
    const value = numbers.next() * (unit === SECONDS || unit === CPU_SECONDS ? MICROSECOND : 1);
    while (numbers.position < end) samples.addSpan(numbers.next(), numbers.next(), numbers.next());
    samples.add(thread, stack < stacks.length ? stack : -1, metric, value);
  }

  function endRun(next?: typeof run): void {
    if (run) runs.push({ ...run, samples: samples.take() });
    run = next;
  }

  function readStack(): void {
    const frame = frames[numbers.next() - 1];
    const parent = numbers.next();
    if (frame) stacks.push({ index: stacks.length, frame, parent: parent > 0 ? stacks[parent - 1] : undefined });
  }

  function readFrame(): void {
    frames.push({
      index: frames.length,
      module: modules[numbers.next() - 1] ?? NO_MODULE,
      symbol: symbols[numbers.next() - 1] ?? NO_SYMBOL,
      file: files[numbers.next() - 1],
      line: numbers.next(),
      isInlined: numbers.next() === 1,
    });
  }

  function readSource(end: number): void {
    const file = files[numbers.next() - 1];
    const line = numbers.next();
    file?.texts.set(line, text.slice(numbers.position, end));
  }

  function readRow(row: string[]): void {
    const [kind, first = '', second = '', third = '', fourth = ''] = row;
    if (kind === 'symbol') symbols.push({ raw: first, name: second || first, signature: third || first });
    else if (kind === 'thread') {
      const [seconds = 0, asleepSeconds = 0, preemptedSeconds = 0] = row
        .slice(2)
        .map((time) => numberIn(time) * MICROSECOND);
      run?.threads.push({ id: numberIn(first), seconds, asleepSeconds, preemptedSeconds });
    } else if (kind === 'metric') {
      const metric = readMetric(first);
      const known = metrics.findIndex(({ name }) => name === metric.name);
      metricIndexes.push(known < 0 ? metrics.push(metric) - 1 : known);
    } else if (kind === 'module')
      modules.push({
        path: first,
        name: posix.basename(first),
        state: second,
        isProgram: third === '1',
        isInImage: fourth === '1',
      });
    else if (kind === 'file')
      files.push({ path: posix.normalize(first), realPath: second, age: third, texts: new Map() });
    else if (kind === 'unit') units.push({ module: first, name: second, producer: third });
    else if (kind === 'run') endRun(readRun(row));
    else if (kind === 'limit') limits.set(first, second);
    else if (kind === 'memory-bound') memoryBoundShares.push(numberIn(first) / 100);
    else if (kind === 'directory') [directory, home] = [first, second];
    else otherRows.push(row);
  }

  for (let start = 0, end; (end = text.indexOf('\n', start)) >= 0; start = end + 1) {
    const kind = numbers.word(start);
    if (kind === 'sample') readSample(end);
    else if (kind === 'stack') readStack();
    else if (kind === 'frame') readFrame();
    else if (kind === 'source') readSource(end);
    else readRow(text.slice(start, end).split('\t'));
  }
  endRun();
  runs.sort((a, b) => a.rank - b.rank);
  return {
    profile: { directory, home, metrics, files, frames, stacks, units, runs, memoryBoundShares, limits },
    otherRows,
  };
}

/** Format 1 keeps its stacks apart, in lines of SECONDS and ROOT;…;LEAF. They make one run, of which nothing else is known. */
export function readFoldedStacks(text: string): Profile {
  const stacks = new Map<string, Stack>();
  const samples = new SamplesBuilder();
  function stackOf(parent: Stack | undefined, name: string): Stack {
    const symbol = { raw: name, name, signature: name };
    const frame = { index: stacks.size, module: NO_MODULE, symbol, file: undefined, line: 0, isInlined: false };
    return getOrAdd(stacks, `${parent?.index} ${name}`, () => ({ index: stacks.size, frame, parent }));
  }
  for (const [seconds, names] of text.split('\n').map((line) => line.split('\t'))) {
    const stack = names?.split(';').reduce(stackOf, undefined);
    if (stack) samples.add(-1, stack.index, 0, numberIn(seconds));
  }
  return {
    ...readTables('metric\tuser\n').profile,
    frames: [...stacks.values()].map(({ frame }) => frame),
    stacks: [...stacks.values()],
    runs: [{ ...readRun([]), samples: samples.take() }],
  };
}
