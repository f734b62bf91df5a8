// What stands out in a profile. Each finding gives its evidence, and none rests on a handful of samples.
import { posix } from 'node:path';
import { addTo, getOrAdd, largest, sumOf } from '../base/collections';
import { counted } from '../base/words';
import { formatSeconds, formatShare, placeOf, titleOfCall } from './format';
import { shortName } from './names';
import { sourceLineOf, symbolOf, type FunctionKey, type LineKey, type Place } from './places';
import type { Selection } from './selection';
import { lineIn, workOf, type Finding, type SourceLine, type Summary, type Time } from './summary';
import { hasTimeline, isCpuTime, isTime, MEMORY_BOUND_TIME, SPIN_TIME, type Module, type Profile } from './tables';

const LEAST_SAMPLES = 30;
const IMBALANCE = 0.2;
const NOTABLE_SHARE = 0.1;
const KERNEL_SHARE = 0.15;
const LARGE_SHARE = 0.25;
const LEAST_BLOCKED_SECONDS = 0.3;
const LEAST_CORES = 4;
/** A core can finish four or more instructions in a cycle, so more than a cycle for each is slow. */
const HIGH_CPI = 1;

interface Evidence extends Pick<Summary, 'seconds' | 'ranks' | 'mpiCalls' | 'regions'> {
  /** Most rules get no further than their threshold, and never need the lines. */
  readonly lines: () => Summary['lines'];
  readonly time: Time;
  readonly profile: Profile;
  readonly selection: Selection;
  /** The time that one sample stands for. */
  readonly tick: number;
}

/** The wall time without the time in which other work had the cores, so that a busy node hides no finding. */
const runningSecondsOf = ({ wallSeconds, activities }: Time): number => wallSeconds - activities.preempted;

/** Whether an excess over `mean` is more than counting so few samples could make. */
const isBeyondNoise = (excess: number, mean: number, tick: number): boolean =>
  excess > tick * Math.max(LEAST_SAMPLES, 4 * Math.sqrt(mean / tick));

/** How much longer the slowest rank works than the mean one. */
const excessOf = (ranks: Summary['ranks']): number =>
  ranks[0] ? workOf(ranks[0]) - sumOf(ranks, workOf) / ranks.length : 0;

export function rankImbalance({ ranks, lines, tick }: Pick<Evidence, 'ranks' | 'lines' | 'tick'>): Finding | undefined {
  const [slowest] = ranks;
  const mean = sumOf(ranks, workOf) / ranks.length;
  const excess = excessOf(ranks);
  if (!slowest || !(excess > IMBALANCE * mean) || !isBeyondNoise(excess, mean, tick)) return undefined;
  const itsLines = lines().filter(
    (line) => line.slowestRank === slowest.rank && line.max > 0 && line.waitingSeconds < line.seconds / 2,
  );
  const line = largest(itsLines, ({ max, mean }) => max - mean);
  const figures = `it works for ${formatSeconds(workOf(slowest))}, against a mean of ${formatSeconds(mean)}`;
  const where = line ? ` Its largest excess is at ${placeOf(line)}.` : '';
  return { kind: 'rank-imbalance', text: `Rank ${slowest.rank} is the slowest: ${figures}.${where}`, ...lineIn(line) };
}

/** The rank that comes last to a call waits least in it, so what the others spend beyond that is lost to imbalance. */
function phaseImbalance({ seconds, ranks, mpiCalls, tick }: Evidence): Finding | undefined {
  const calls = mpiCalls
    .filter((call) => call.waitingSeconds > call.seconds / 2 && !/^MPI_(Init|Finalize)/.test(call.name))
    .sort((a, b) => b.mean - b.min - (a.mean - a.min));
  const lost = sumOf(calls, ({ mean, min }) => mean - min);
  // One rank's larger total explains only as much waiting as its excess.
  const unexplained = lost - excessOf(ranks);
  const mean = seconds / ranks.length;
  if (!(unexplained > NOTABLE_SHARE * mean) || !isBeyondNoise(unexplained, mean, tick)) return undefined;
  const worst = calls.slice(0, 2).filter(({ mean, min }) => mean - min > NOTABLE_SHARE * lost);
  const names = (worst.length > 0 ? worst : calls.slice(0, 1)).map(titleOfCall).join(' and ');
  const text = `The ranks wait for each other in turn, which loses ${formatShare(lost / mean)} of their time, most of it in ${names}.`;
  return { kind: 'phase-imbalance', text, ...lineIn(calls[0]) };
}

function threadImbalance({ regions, time, tick }: Evidence): Finding | undefined {
  const uneven = regions.filter(
    ({ lostSeconds, meanSeconds }) =>
      lostSeconds > IMBALANCE * meanSeconds && isBeyondNoise(lostSeconds, meanSeconds, tick),
  );
  const region = largest(uneven, ({ lostSeconds }) => lostSeconds);
  const running = runningSecondsOf(time);
  if (!region || region.lostSeconds < (NOTABLE_SHARE / 2) * running) return undefined;
  const { name, threads, busiestSeconds, meanSeconds } = region;
  const figures = `works for ${formatSeconds(busiestSeconds)}, against a mean of ${formatSeconds(meanSeconds)}`;
  return {
    kind: 'thread-imbalance',
    text: `In ${name}, the busiest of ${threads} threads ${figures}.`,
    ...lineIn(region),
  };
}

/** Adds up the time by what `keyOf` makes of its places, and leaves out those for which it has nothing. */
function sumBy<Key>({ selection }: Evidence, keyOf: (place: Place) => Key | undefined): Map<Key, number> {
  const sums = new Map<Key, number>();
  const seconds = selection.byPlace(isTime);
  for (const place of selection.source.places.all) {
    const time = seconds[place.index];
    const key = time ? keyOf(place) : undefined;
    if (time && key !== undefined) addTo(sums, key, time);
  }
  return sums;
}

/** The innermost function of the user's that has over half of the kernel's time under it, and that time. */
function callerOfKernel({ selection }: Evidence, inKernel: number): { name: string; seconds: number } | undefined {
  const seconds = selection.byPlace(isTime);
  const sums = new Map<FunctionKey, number>();
  for (const place of selection.source.places.all) {
    const time = place.activity === 'kernel' ? seconds[place.index] : 0;
    for (let caller: Place | undefined = place; time && caller; caller = caller.parent)
      if (caller.isOwn && !caller.repeatsFunction) addTo(sums, caller.function, time);
  }
  // A function is entered into `sums` before its callers, so it wins a tie with them.
  const [innermost] = [...sums].filter(([, time]) => time > inKernel / 2).sort(([, a], [, b]) => a - b);
  return innermost && { name: shortName(innermost[0].name), seconds: innermost[1] };
}

function kernelTime(evidence: Evidence): Finding | undefined {
  const { seconds, time, lines, tick } = evidence;
  if (time.systemSeconds < KERNEL_SHARE * seconds) return undefined;
  const inKernel = sumBy(evidence, ({ activity }) => activity).get('kernel') ?? 0;
  if (inKernel < KERNEL_SHARE * seconds || !isBeyondNoise(inKernel, 0, tick)) return undefined;
  const line = largest(
    lines().filter(({ kernelSeconds }) => kernelSeconds > LARGE_SHARE * inKernel),
    ({ kernelSeconds }) => kernelSeconds,
  );
  const caller = line ? undefined : callerOfKernel(evidence, inKernel);
  const sentences = [
    `The kernel takes ${formatSeconds(inKernel)}, which is ${formatShare(inKernel / seconds)} of the CPU time, for system calls and page faults.`,
    line && `${formatSeconds(line.kernelSeconds)} of that is at ${placeOf(line)}.`,
    caller && `${formatSeconds(caller.seconds)} of that is in ${caller.name} and what it calls.`,
    'If the code makes no system calls, look for large arrays that it allocates again and again.',
  ];
  return { kind: 'kernel-time', text: sentences.filter(Boolean).join(' '), ...lineIn(line) };
}

/** No sample is taken of a sleeping thread, so the line is only that of the next one. */
function blockedTime(evidence: Evidence): Finding | undefined {
  const { time, ranks } = evidence;
  const running = runningSecondsOf(time);
  if (time.activities.blocked < NOTABLE_SHARE * running) return undefined;
  const byLine = sumBy<LineKey | ''>(evidence, ({ activity, mpiCall, line }) =>
    activity === 'blocked' && mpiCall === undefined ? (line ?? '') : undefined,
  );
  const blocked = sumOf(byLine.values(), Number);
  const mean = blocked / Math.max(1, ranks.length);
  if (mean < Math.max(LEAST_BLOCKED_SECONDS, NOTABLE_SHARE * running)) return undefined;
  const [key] = [...byLine].find(([, seconds]) => seconds > blocked / 2) ?? [];
  const line = key ? sourceLineOf(key) : undefined;
  // Beside much pre-empted time, the share of the wall time alone would not show why this is a finding.
  const ofRunning =
    time.activities.preempted > NOTABLE_SHARE * time.wallSeconds
      ? `, or ${formatShare(mean / running)} without the pre-empted time`
      : '';
  const figures = `${formatSeconds(mean)}, which is ${formatShare(mean / time.wallSeconds)} of the wall time${ofRunning}`;
  const where = line ? ` The wait ends shortly before ${placeOf(line)}.` : '';
  const text = `The program is blocked for ${figures}: it sleeps, or waits for a file or the network.${where}`;
  return { kind: 'blocked', text, ...lineIn(line) };
}

function oversubscription({ seconds, time: { preemptedSeconds }, tick }: Evidence): Finding | undefined {
  if (preemptedSeconds < LARGE_SHARE * seconds || !isBeyondNoise(Math.min(seconds, preemptedSeconds), 0, tick))
    return undefined;
  const figures = `${formatSeconds(preemptedSeconds)} for a core, beside ${formatSeconds(seconds)} of CPU time`;
  return {
    kind: 'oversubscribed',
    text: `Threads wait ${figures}. There are more of them than cores, or other programs share those.`,
  };
}

function idleCores({ seconds, time, profile: { runs }, ranks, tick }: Evidence): Finding | undefined {
  // Ranks that were not profiled may have used the rest.
  if (runs.some(({ size }) => size > ranks.length) || !isBeyondNoise(seconds, 0, tick)) return undefined;
  const ranges = new Map<string, Set<string>>();
  for (const { node, cpus } of runs)
    for (const range of cpus.split(',')) getOrAdd(ranges, node, () => new Set()).add(range);
  const cores = sumOf(ranges.values(), (ofNode) => new Set([...ofNode].flatMap(cpusIn)).size);
  const used = (seconds + time.preemptedSeconds) / (time.wallSeconds - time.activities.blocked);
  if (cores < LEAST_CORES || !(used < 0.4 * cores)) return undefined;
  return {
    kind: 'idle-cores',
    text: `On average ${used.toFixed(1)} of the ${counted(cores, 'CPU')} that it may run on are busy.`,
  };
}

function cpusIn(range: string): number[] {
  const [, first, last = first] = /^(\d{1,5})(?:-(\d{1,5}))?$/.exec(range) ?? [];
  return first === undefined
    ? []
    : Array.from({ length: Number(last) - Number(first) + 1 }, (_, index) => Number(first) + index);
}

function noDebugInformation(evidence: Evidence): Finding | undefined {
  const { seconds, profile, tick } = evidence;
  const isBare = ({ isProgram, state }: Module): boolean => isProgram && state === 'plain';
  if (!profile.frames.some(({ module }) => isBare(module))) return undefined;
  const programOf = (place: Place | undefined): Module | undefined =>
    place && (isBare(place.frame.module) ? place.frame.module : programOf(place.parent));
  const byProgram = sumBy(evidence, (place) => (place.isSampled && !place.line ? programOf(place) : undefined));
  const [module, time = 0] = largest(byProgram, ([, each]) => each) ?? [];
  if (!module || time < NOTABLE_SHARE * seconds || !isBeyondNoise(time, 0, tick)) return undefined;
  const text = `${formatShare(time / seconds)} of the CPU time has no line, since ${module.name} has no debug information. Compile it with -g.`;
  return { kind: 'no-debug-info', text };
}

/** GCC records its options. A compiler that does not gives no evidence. */
const isUnoptimised = (producer: string): boolean =>
  producer.startsWith('GNU ') && producer.includes(' -g') && (producer.match(/ -O\S*/g)?.at(-1) ?? ' -O0') === ' -O0';

function noOptimisation(evidence: Evidence): Finding | undefined {
  const { seconds, profile, lines, tick } = evidence;
  const keyOf = (module: string, file: string): string => `${module}\t${posix.basename(file)}`;
  const units = new Set(
    profile.units.filter(({ producer }) => isUnoptimised(producer)).map(({ module, name }) => keyOf(module, name)),
  );
  for (const { module, name, producer } of profile.units)
    if (!isUnoptimised(producer)) units.delete(keyOf(module, name));
  if (units.size === 0) return undefined;
  const byFile = sumBy(evidence, (place) => {
    const { module } = symbolOf(place).frame;
    const file = place.line?.file.path;
    return place.isSampled && file !== undefined && units.has(keyOf(module.path, file)) ? file : undefined;
  });
  const time = sumOf(byFile.values(), Number);
  const [file] = largest(byFile, ([, each]) => each) ?? [];
  if (file === undefined || time < NOTABLE_SHARE * seconds || !isBeyondNoise(time, 0, tick)) return undefined;
  const text = `${formatShare(time / seconds)} of the CPU time is in code that was compiled without optimisation, such as ${posix.basename(file)}. Add -O2.`;
  return { kind: 'no-optimisation', text, ...lineIn(lines().find((line) => line.file === file)) };
}

interface Tally {
  readonly total: number;
  readonly seconds: number;
  /** The line that has most of it or, if none has much, the function. */
  readonly where: string;
  readonly line: SourceLine | undefined;
}

/** Adds up an event, and the CPU time, over the places that count. Undefined if the profile lacks the event. */
function tallyOf(
  { selection, profile }: Evidence,
  event: string,
  counts: (place: Place) => boolean,
): Tally | undefined {
  if (!profile.metrics.some(({ name }) => name === event)) return undefined;
  const [values, times] = [selection.byPlace(({ name }) => name === event), selection.byPlace(isCpuTime)];
  const places = selection.source.places.all.filter(counts);
  const [byLine, byFunction] = [new Map<LineKey, number>(), new Map<string, number>()];
  for (const { index, line, function: key } of places) {
    if (line) addTo(byLine, line, values[index] ?? 0);
    addTo(byFunction, key.name, values[index] ?? 0);
  }
  const total = sumOf(byFunction.values(), Number);
  const [key, onLine = 0] = largest(byLine, ([, value]) => value) ?? [];
  const [name = ''] = largest(byFunction, ([, value]) => value) ?? [];
  const line = key && onLine > NOTABLE_SHARE * total ? sourceLineOf(key) : undefined;
  return {
    total,
    seconds: sumOf(places, ({ index }) => times[index] ?? 0),
    where: line ? `at ${placeOf(line)}` : `in ${shortName(name)}`,
    line,
  };
}

function spinTime(evidence: Evidence): Finding | undefined {
  const { seconds, tick } = evidence;
  const spin = tallyOf(evidence, SPIN_TIME, () => true);
  if (!spin || spin.total < NOTABLE_SHARE * seconds || !isBeyondNoise(spin.total, 0, tick)) return undefined;
  const figures = `${formatSeconds(spin.total)}, which is ${formatShare(spin.total / seconds)} of the CPU time`;
  const text = `Threads spin for ${figures}, while they wait for others. The largest part is ${spin.where}.`;
  return { kind: 'spin-time', text, ...spin.line };
}

/** How a runtime's spinning uses the processor says nothing about the program. */
const isWork = ({ isWaiting }: Place): boolean => !isWaiting;

function memoryBound(evidence: Evidence): Finding | undefined {
  const bound = tallyOf(evidence, MEMORY_BOUND_TIME, isWork);
  if (!bound || !isBeyondNoise(bound.seconds, 0, evidence.tick)) return undefined;
  const reported = evidence.profile.memoryBoundShares;
  const most = reported.length > 0 ? Math.max(...reported) : bound.total / bound.seconds;
  if (most < LARGE_SHARE) return undefined;
  const figure =
    reported.length > 0
      ? `The run is ${[...new Set([Math.min(...reported), most].map(formatShare))].join(' to ')}`
      : `The work is about ${Math.round(100 * most)}%`;
  const text = `${figure} memory bound: that share of the processor's pipeline slots waits for loads and stores. The largest part is ${bound.where}.`;
  return { kind: 'memory-bound', text, ...bound.line };
}

function highCpi(evidence: Evidence): Finding | undefined {
  // perf samples its counters without stacks, so there the cycles of spinning cannot be told from those of work.
  if (hasTimeline(evidence.profile)) return undefined;
  const [cycles, instructions] = ['cycles', 'instructions'].map((event) => tallyOf(evidence, event, isWork));
  if (!cycles || !instructions?.total || !isBeyondNoise(cycles.seconds, 0, evidence.tick)) return undefined;
  const cpi = cycles.total / instructions.total;
  if (cpi <= HIGH_CPI) return undefined;
  const text = `The work takes ${cpi.toFixed(2)} cycles per instruction (CPI), so the processor is often stalled. The most cycles are ${cycles.where}.`;
  return { kind: 'high-cpi', text, ...cycles.line };
}

/** A finding that makes the other figures misleading comes first. */
const RULES = [
  noOptimisation,
  noDebugInformation,
  rankImbalance,
  phaseImbalance,
  threadImbalance,
  spinTime,
  memoryBound,
  highCpi,
  kernelTime,
  blockedTime,
  oversubscription,
  idleCores,
];

export const findingsOf = (evidence: Evidence): Finding[] => RULES.flatMap((rule) => rule(evidence) ?? []);
