// Charges a profile's samples to functions, lines and MPI calls.
import { addTo, getOrAdd } from '../base/collections';
import { activityOf, isWaiting, symbolOf, type FunctionKey, type LineKey, type Place, type Places } from './places';
import { RankSum } from './spread';
import type { Cost, FunctionTime, LineTime, MpiCall, Summary } from './summary';
import { readLineText, SECONDS, type Metric, type Profile, type Run, type Sample } from './tables';

export const KERNEL: FunctionKey = { name: '[kernel]', symbol: '[kernel]', module: '[kernel]' };
const MOST_CALLEES = 5;
/** Fewer samples of a counter would give a ratio that is noise. */
const LEAST_COUNTED_SHARE = 0.005;

export const isCpuTime = ({ name, unit }: Metric): boolean =>
  unit === SECONDS && (name === 'user' || name === 'kernel');

/** What is charged to one function, line or call. */
class Tally {
  readonly own = new RankSum();
  total = 0;
  self = 0;
  waiting = 0;
  inMpi = 0;
  inKernel = 0;
  isSymbol = false;
  readonly callees = new Map<string, number>();
  readonly counts = new Map<string, number>();
  /** The last stack that has added to its total. */
  visitor: Place | undefined;
}

export class Costs {
  private readonly functions = new Map<FunctionKey, Tally>();
  private readonly lines = new Map<LineKey, Tally>();
  private readonly calls = new Map<LineKey | undefined, Map<string, Tally>>();
  private readonly byPlace = new Map<Place, number>();
  private readonly counted = new Map<string, number>();
  /** Shares are of CPU time or, where no clock was sampled, of this event. */
  private readonly event: Metric | undefined;
  private sum = 0;

  constructor(
    profile: Profile,
    places: Places,
    private readonly ranks: number,
  ) {
    this.event = profile.metrics.some(isCpuTime) ? undefined : profile.metrics.find(({ unit }) => unit !== SECONDS);
    for (const run of profile.runs) for (const sample of run.samples) this.add(run, sample, places.of(sample.stack));
    for (const [place, value] of this.byPlace) this.addToCallers(place, value);
  }

  get tables(): Pick<Summary, 'functions' | 'lines' | 'mpiCalls'> {
    const heaviestFirst = (a: FunctionTime | LineTime, b: FunctionTime | LineTime): number =>
      b.share - a.share || b.totalShare - a.totalShare;
    const calls = [...this.calls].flatMap(([line, byName]) =>
      [...byName].map(([name, tally]) => this.callRow(name, line, tally)),
    );
    return {
      functions: [...this.functions].map(([key, tally]) => this.functionRow(key, tally)).sort(heaviestFirst),
      lines: [...this.lines].map(([key, tally]) => this.lineRow(key, tally)).sort(heaviestFirst),
      mpiCalls: calls.sort((a, b) => b.seconds - a.seconds),
    };
  }

  private add({ rank, size }: Run, sample: Sample, place: Place | undefined): void {
    const { metric, value } = sample;
    const isCharged = this.event ? metric === this.event : isCpuTime(metric);
    if (!isCharged && metric.unit === SECONDS) return;
    const isUnsampled = metric.name === 'kernel' || !place;
    const symbol = tallyIn(this.functions, isUnsampled ? KERNEL : symbolOf(place).function);
    const line = place?.line && tallyIn(this.lines, place.line);
    symbol.isSymbol = true;
    if (metric.unit !== SECONDS) {
      for (const counts of [this.counted, symbol.counts, line?.counts]) if (counts) addTo(counts, metric.name, value);
    }
    if (!isCharged) return;

    this.sum += value;
    const waiting = isWaiting(place, size) ? value : 0;
    symbol.own.add(rank, value);
    symbol.waiting += waiting;
    if (isUnsampled) symbol.total += value;
    (isUnsampled || !place.symbol ? symbol : tallyIn(this.functions, place.function)).self += value;
    if (!place) return;

    addTo(this.byPlace, place, value);
    if (line) {
      const callee = place.spentIn ?? (isUnsampled ? KERNEL.name : undefined);
      line.own.add(rank, value);
      line.waiting += waiting;
      if (callee !== undefined) addTo(line.callees, callee, value);
      if (activityOf(sample, place) === 'kernel') line.inKernel += value;
    }
    if (place.mpiCall !== undefined) {
      const call = tallyIn(
        getOrAdd(this.calls, place.line, () => new Map<string, Tally>()),
        place.mpiCall,
      );
      call.own.add(rank, value);
      call.waiting += waiting;
      symbol.inMpi += value;
    }
  }

  /** Each counts once, however often a recursion has it in the stack. */
  private addToCallers(place: Place, value: number): void {
    function addOnce(tally: Tally): void {
      if (tally.visitor !== place) tally.total += value;
      tally.visitor = place;
    }
    for (let caller: Place | undefined = place; caller; caller = caller.parent) {
      const tally = tallyIn(this.functions, caller.function);
      tally.isSymbol ||= !caller.symbol;
      addOnce(tally);
      if (caller.isOwn && caller.line) addOnce(tallyIn(this.lines, caller.line));
    }
  }

  private secondsOf(value: number): number {
    return this.event ? 0 : value;
  }

  private costOf({ own, total, counts }: Tally): Cost {
    return {
      seconds: this.secondsOf(own.total),
      share: own.total / this.sum || 0,
      totalSeconds: this.secondsOf(total),
      totalShare: total / this.sum || 0,
      ...(this.event ? new RankSum() : own).spreadOver(this.ranks),
      ...(counts.size > 0 && { counts: Object.fromEntries(counts) }),
    };
  }

  private functionRow(key: FunctionKey, tally: Tally): FunctionTime {
    const [cycles = 0, instructions] = [tally.counts.get('cycles'), tally.counts.get('instructions')];
    const hasRatio = instructions !== undefined && cycles > LEAST_COUNTED_SHARE * (this.counted.get('cycles') ?? 0);
    return {
      ...key,
      ...this.costOf(tally),
      selfSeconds: this.secondsOf(tally.self),
      mpiSeconds: this.secondsOf(tally.inMpi),
      isInlined: !tally.isSymbol,
      isWaiting: key !== KERNEL && tally.waiting > tally.own.total / 2,
      ...(hasRatio && { instructionsPerCycle: instructions / cycles }),
    };
  }

  private lineRow({ file, line }: LineKey, tally: Tally): LineTime {
    const callees = [...tally.callees].sort(([, a], [, b]) => b - a).slice(0, MOST_CALLEES);
    return {
      file: file.path,
      line,
      ...(file.texts.get(line) ?? readLineText([])),
      ...this.costOf(tally),
      spentIn: callees.map(([name, value]) => ({ name, seconds: this.secondsOf(value), share: value / this.sum })),
      kernelSeconds: this.secondsOf(tally.inKernel),
      waitingSeconds: this.secondsOf(tally.waiting),
      stallSamples: 0,
    };
  }

  private callRow(name: string, line: LineKey | undefined, tally: Tally): MpiCall {
    const { seconds, share, min, mean, max, slowestRank } = this.costOf(tally);
    const where = line && { file: line.file.path, line: line.line, text: line.file.texts.get(line.line)?.text ?? '' };
    return {
      name,
      ...where,
      seconds,
      share,
      waitingSeconds: this.secondsOf(tally.waiting),
      min,
      mean,
      max,
      slowestRank,
    };
  }
}

const newTally = (): Tally => new Tally();
const tallyIn = <Key>(tallies: Map<Key, Tally>, key: Key): Tally =>
  tallies.get(key) ?? getOrAdd(tallies, key, newTally);
