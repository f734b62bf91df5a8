// A profile as the cluster has extracted it, with nothing interpreted.

export interface Module {
  readonly path: string;
  readonly name: string;
  /** "lines" if they were found, or else why not: "plain" has none, "rebuilt", "missing", "unread" or "unlisted". */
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
  /** By line, the fields that `textOf` reads. */
  readonly texts: Map<number, string>;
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
  /** Its position in the profile's frames. */
  readonly index: number;
  readonly module: Module;
  readonly symbol: SymbolNames;
  readonly file: SourceFile | undefined;
  /** 0 when it is not known. */
  readonly line: number;
  readonly isInlined: boolean;
}

export interface Stack {
  /** Its position in the profile's stacks, which is always after its parent's. */
  readonly index: number;
  readonly frame: Frame;
  readonly parent: Stack | undefined;
}

export interface Metric {
  /** "user", "kernel", "blocked", "preempted", "unseen", or the name of an event. */
  readonly name: string;
  readonly unit: string;
}

export interface Thread {
  /** 0 stands for all the threads that had next to no time. */
  readonly id: number;
  readonly seconds: number;
  readonly asleepSeconds: number;
  readonly preemptedSeconds: number;
}

/**
 * A sample is all that one thread has spent of one metric in one stack. A profile may have half a million, so each field
 * is a column of numbers. Those that refer to a thread, a stack or a metric hold its index, or -1 for none.
 */
export interface Samples {
  readonly length: number;
  /** -1 where several threads share it. */
  readonly thread: Int32Array;
  readonly stack: Int32Array;
  readonly metric: Int32Array;
  readonly value: Float64Array;
  /** When the samples were spent. A span is three numbers: a first bucket, how many, and its share of the sample. */
  readonly spans: Float32Array;
  /** A sample's spans end here, where those of the next one begin. */
  readonly spansEnd: Int32Array;
}

/** One rank's run of one program. */
export interface Run {
  readonly rank: number;
  /** The number of ranks, or 0 where the launcher does not say. */
  readonly size: number;
  readonly node: string;
  /** The CPUs that it could run on, as in 0-3,8. */
  readonly cpus: string;
  /** In seconds since 1970, or 0 for a recording that was made by hand. */
  readonly began: number;
  readonly wallSeconds: number;
  /** 0 where the tool gives only totals. */
  readonly bucketSeconds: number;
  /** How many samples the tool has taken, and of how many threads. */
  readonly ticks: number;
  readonly sampledThreads: number;
  readonly peakBytes: number | undefined;
  /** "dwarf", "fp" or "none"; "interpreted" or "native" for Python; "shared" where a function's time is shared out among its callers. */
  readonly stacks: string;
  readonly threads: Thread[];
  readonly samples: Samples;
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
  readonly files: readonly SourceFile[];
  readonly frames: readonly Frame[];
  readonly stacks: readonly Stack[];
  readonly units: readonly Unit[];
  /** By rank. */
  readonly runs: readonly Run[];
  /** The tool's own figures for its whole recordings. A sum over rows can be some points off them. */
  readonly memoryBoundShares: readonly number[];
  /** What the recordings lack, each with a detail. */
  readonly limits: ReadonlyMap<string, string>;
}

export const SECONDS = 'seconds';
/** These two are sums of a profile's own metrics. The second has the time that was blocked, pre-empted or unseen too. */
export const CPU_TIME: Metric = { name: 'time', unit: SECONDS };
export const ALL_TIME: Metric = { name: 'all time', unit: SECONDS };
/** The unit of a part of the CPU time. Such a metric is counted as an event is, so that no time is added up twice. */
export const CPU_SECONDS = 'CPU seconds';
export const SPIN_TIME = 'spin time';
/** CPU time, times the share of the processor's pipeline slots that were stalled on memory. */
export const MEMORY_BOUND_TIME = 'memory-bound time';
export const UNKNOWN = '[unknown]';
/** Stands for frames that were left out to bound the profile's size. */
export const FOLDED = '[folded]';

export const isTime = ({ unit }: Metric): boolean => unit === SECONDS;
export const isCpuTime = ({ name, unit }: Metric): boolean =>
  unit === SECONDS && (name === 'user' || name === 'kernel');

export const hasTimeline = ({ runs }: Profile): boolean => runs.some(({ bucketSeconds }) => bucketSeconds > 0);

/** From the innermost frame outwards. */
export function* framesOf(stack: Stack | undefined): Generator<Frame> {
  for (let each = stack; each; each = each.parent) yield each.frame;
}
