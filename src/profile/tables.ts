// A profile as the cluster has extracted it, with nothing interpreted. docs/result-format.md describes the rows.
import { posix } from 'node:path';

export interface Module {
  readonly path: string;
  readonly name: string;
  /** "lines" if they were found, or else why not: "plain" has none, "rebuilt", "missing" or "unread". */
  readonly state: string;
  /** An executable, and not a library. */
  readonly isProgram: boolean;
  readonly isInImage: boolean;
}

export interface SymbolNames {
  readonly raw: string;
  /** Demangled, without and with its parameters. */
  readonly name: string;
  readonly signature: string;
}

export interface SourceFile {
  readonly path: string;
  /** With its links followed. Empty if the cluster does not have it. */
  readonly realPath: string;
  /** "current", "absent", "newer" than its binary, or "saved" since the start with no copy kept. */
  readonly age: string;
  readonly texts: Map<number, LineText>;
}

/** What a line and its neighbours said then, with spaces evened out. The texts are empty when they are not known. */
export interface LineText {
  readonly text: string;
  readonly before: string;
  readonly after: string;
  /** How many of the file's lines had that text, and how many of those came before it. */
  readonly occurrences: number;
  readonly ordinal: number;
}

export interface Frame {
  readonly module: Module;
  readonly symbol: SymbolNames;
  readonly file: SourceFile | undefined;
  /** 0 when it is not known. */
  readonly line: number;
  readonly isInlined: boolean;
}

export interface Stack {
  readonly frame: Frame;
  readonly parent: Stack | undefined;
}

export interface Metric {
  /** "user", "kernel", "blocked", "preempted", "unseen", or the name of an event. */
  readonly name: string;
  readonly unit: string;
}

export interface Thread {
  /** 0 stands for all that had next to no time. */
  readonly id: number;
  readonly seconds: number;
  readonly asleepSeconds: number;
  readonly preemptedSeconds: number;
}

/** All that one thread has spent of one metric in one stack. */
export interface Sample {
  /** Undefined where several threads share it. */
  readonly thread: Thread | undefined;
  readonly stack: Stack | undefined;
  readonly metric: Metric;
  readonly value: number;
  /** When it was spent, which `spansOf` reads. */
  readonly spans: string;
}

/** One rank's run of one program. */
export interface Run {
  readonly rank: number;
  /** The number of ranks, or 0 where the launcher does not say. */
  readonly size: number;
  readonly node: string;
  /** Those that it could run on, as in 0-3,8. */
  readonly cpus: string;
  /** In seconds since 1970, or 0 for a recording that was made by hand. */
  readonly began: number;
  readonly wallSeconds: number;
  readonly bucketSeconds: number;
  /** How many samples the tool has taken, and of how many threads. */
  readonly ticks: number;
  readonly sampledThreads: number;
  readonly peakBytes: number | undefined;
  /** "dwarf", "fp" or "none". */
  readonly stacks: string;
  readonly threads: Thread[];
  readonly samples: Sample[];
}

/** How one source file was compiled. */
export interface Unit {
  readonly module: string;
  readonly name: string;
  readonly producer: string;
}

export interface Profile {
  /** The task's directory and the user's home, with their links followed. */
  readonly directory: string;
  readonly home: string;
  readonly metrics: readonly Metric[];
  readonly frames: readonly Frame[];
  readonly units: readonly Unit[];
  /** By rank. */
  readonly runs: readonly Run[];
  /** What the recordings lack, each with a detail. */
  readonly limits: ReadonlyMap<string, string>;
}

export const SECONDS = 'seconds';
export const UNKNOWN = '[unknown]';
/** Stands for frames that were left out to bound the profile's size. */
export const FOLDED = '[folded]';

const MICROSECOND = 1e-6;
const NO_MODULE: Module = { path: '', name: '', state: 'plain', isProgram: false, isInImage: false };
const NO_SYMBOL: SymbolNames = { raw: UNKNOWN, name: UNKNOWN, signature: UNKNOWN };

export const numberIn = (field: string | undefined): number => Number(field) || 0;

export function readLineText([ordinal, occurrences, before = '', text = '', after = '']: readonly string[]): LineText {
  return { text, before, after, ordinal: numberIn(ordinal), occurrences: numberIn(occurrences) };
}

function readMetric(field: string): Metric {
  if (!field.startsWith('event ')) return { name: field, unit: SECONDS };
  // As in cycles:u, cycles/call-graph=no/u, or cpu_core/cycles/u on a processor with two kinds of core.
  const name = field
    .replace(/^event (cpu\w*\/(?=[\w.-]+[/,:]))?/, '')
    .replace(/(:[a-zA-Z]{1,5}|[/,]((call-graph|period|freq)=[^/]*\/)?[a-zA-Z]*)$/, '');
  const [unit = 'events'] = /(page.|minor.|major.)?faults|cycles|instructions|(cache|branch).misses/.exec(name) ?? [];
  return { name, unit: unit.replace('-', ' ') };
}

function readRun([
  ,
  rank,
  size,
  node = '',
  cpus = '',
  began,
  wall,
  bucket,
  ticks,
  threads,
  peak,
  stacks = '',
]: string[]): Run {
  return {
    ...{ rank: numberIn(rank), size: numberIn(size), node, cpus, began: numberIn(began), stacks },
    ...{ wallSeconds: numberIn(wall) * MICROSECOND, bucketSeconds: numberIn(bucket) * MICROSECOND },
    ...{ ticks: numberIn(ticks), sampledThreads: numberIn(threads), peakBytes: numberIn(peak) * 1024 || undefined },
    threads: [],
    samples: [],
  };
}

/** Reads the rows that it knows, and returns the others. A row refers to earlier ones by their number, from 1. */
export function readTables(lines: readonly string[]): { profile: Profile; otherRows: string[][] } {
  const [modules, symbols, files, frames]: [Module[], SymbolNames[], SourceFile[], Frame[]] = [[], [], [], []];
  const [stacks, metrics, units, runs]: [Stack[], Metric[], Unit[], Run[]] = [[], [], [], []];
  const limits = new Map<string, string>();
  const otherRows: string[][] = [];
  const at = <T>(table: readonly T[], field: string | undefined): T | undefined => table[Number(field) - 1];
  let [directory, home] = ['/', '/'];

  for (const line of lines) {
    const row = line.split('\t');
    const [kind, first = '', second = '', third = '', fourth = '', fifth = ''] = row;
    const run = runs.at(-1);
    if (kind === 'sample') {
      const metric = at(metrics, third);
      if (!run || !metric) continue;
      const value = numberIn(fourth) * (metric.unit === SECONDS ? MICROSECOND : 1);
      run.samples.push({ thread: at(run.threads, first), stack: at(stacks, second), metric, value, spans: fifth });
    } else if (kind === 'stack') {
      const frame = at(frames, first);
      if (frame) stacks.push({ frame, parent: at(stacks, second) });
    } else if (kind === 'frame') {
      const [module = NO_MODULE, symbol = NO_SYMBOL] = [at(modules, first), at(symbols, second)];
      frames.push({ module, symbol, file: at(files, third), line: numberIn(fourth), isInlined: fifth === '1' });
    } else if (kind === 'thread') {
      const [seconds = 0, asleepSeconds = 0, preemptedSeconds = 0] = row
        .slice(2)
        .map((time) => numberIn(time) * MICROSECOND);
      run?.threads.push({ id: numberIn(first), seconds, asleepSeconds, preemptedSeconds });
    } else if (kind === 'metric') {
      const metric = readMetric(first);
      metrics.push(metrics.find(({ name }) => name === metric.name) ?? metric);
    } else if (kind === 'symbol') symbols.push({ raw: first, name: second || first, signature: third || first });
    else if (kind === 'module')
      modules.push({
        path: first,
        name: posix.basename(first),
        state: second,
        isProgram: third === '1',
        isInImage: fourth === '1',
      });
    else if (kind === 'file')
      files.push({ path: posix.normalize(first), realPath: second, age: third, texts: new Map() });
    else if (kind === 'source') at(files, first)?.texts.set(numberIn(second), readLineText(row.slice(3)));
    else if (kind === 'unit') units.push({ module: first, name: second, producer: third });
    else if (kind === 'run') runs.push(readRun(row));
    else if (kind === 'limit') limits.set(first, second);
    else if (kind === 'directory') [directory, home] = [first, second];
    else otherRows.push(row);
  }
  runs.sort((a, b) => a.rank - b.rank);
  return { profile: { directory, home, metrics: [...new Set(metrics)], frames, units, runs, limits }, otherRows };
}

/** Calls `visit` for each stretch of time over which a part of the sample is spread, in seconds from its run's start. */
export function spansOf(
  { spans, value }: Sample,
  { bucketSeconds }: Run,
  visit: (from: number, to: number, part: number) => void,
): void {
  const numbers = spans.split(' ').map(numberIn);
  const total = numbers.reduce((sum, number, index) => (index % 3 === 2 ? sum + number : sum), 0);
  for (let index = 0; total > 0 && index + 2 < numbers.length; index += 3) {
    const [first = 0, count = 0, part = 0] = numbers.slice(index, index + 3);
    visit(first * bucketSeconds, (first + count) * bucketSeconds, (value * part) / total);
  }
}

/** From the innermost frame outwards. */
export function* framesOf(stack: Stack | undefined): Generator<Frame> {
  for (let each = stack; each; each = each.parent) yield each.frame;
}
