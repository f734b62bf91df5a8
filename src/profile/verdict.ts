// Says whether one set of times differs from another by more than their noise. docs/comparing.md has the method.
import { itemAt, sumOf } from '../base/collections';

export interface Verdict {
  readonly kind: 'faster' | 'slower' | 'same' | 'unsure';
  /** The relative change in time, such as -0.31. */
  readonly change: number;
  /** How far the true change may be from that. */
  readonly margin: number;
  /** The least relative change that these runs could show. */
  readonly noise: number;
}

/** The deviation that a lone run is taken to have. It leaves a change of under a fifth unclaimed. */
const ASSUMED_NOISE = 0.08;
/** A lone run beside repeats has their deviation, or at least this. */
const LEAST_LONE_NOISE = 0.03;
/** Repeats follow one another, and so share the machine's drift. This part of their variance does not average out. */
const DRIFT_SHARE = 0.25;
/** Another build or another day moves a time by this much, however steady the repeats are. */
const LEAST_CHANGE = 0.02;
/** "The same" is said within this much or, where no change at all fits the runs too, within twice as much. */
const MOST_FOR_SAME = 0.05;
/** Student's t at 95%, two-sided, for 1, 2, … degrees of freedom. */
const T_VALUES = [12.71, 4.3, 3.18, 2.78, 2.57, 2.45, 2.36, 2.31, 2.26, 2.23, 2.2, 2.18, 2.16, 2.14, 2.13, 2.12];
const NORMAL_VALUE = 1.96;

interface Estimate {
  readonly centre: number;
  /** The variance of a single run. */
  readonly variance: number;
  /** How many runs count. */
  readonly count: number;
}

export const meanOf = (values: readonly number[]): number => sumOf(values, Number) / values.length;

/** Yuen's estimate, on the logarithms. A fifth is trimmed from each end, so one disturbed run of five does no harm. */
function estimateOf(times: readonly number[]): Estimate {
  const sorted = times.map(Math.log).sort((a, b) => a - b);
  const trimmed = Math.floor(sorted.length / 5);
  const kept = sorted.slice(trimmed, sorted.length - trimmed);
  const winsorised = sorted.map((value) => Math.min(Math.max(value, itemAt(kept, 0)), itemAt(kept, kept.length - 1)));
  const mean = meanOf(winsorised);
  const squares = sumOf(winsorised, (value) => (value - mean) ** 2);
  return { centre: meanOf(kept), variance: squares / (kept.length - 1) || 0, count: kept.length };
}

/** The one time that stands for several. */
export const typicalOf = (times: readonly number[]): number =>
  times.length > 1 ? Math.exp(estimateOf(times).centre) : itemAt(times, 0);

/** The margin of error of the difference between the two centres. */
function marginOf(sides: readonly Estimate[]): number {
  const freedom = sumOf(sides, ({ count }) => count - 1);
  if (freedom === 0) return NORMAL_VALUE * Math.SQRT2 * ASSUMED_NOISE;
  const lone = Math.max(LEAST_LONE_NOISE ** 2, ...sides.map(({ variance }) => variance));
  const squaredError = sumOf(sides, ({ variance, count }) => (count > 1 ? variance * (1 / count + DRIFT_SHARE) : lone));
  return itemAt(T_VALUES, Math.min(freedom, T_VALUES.length) - 1) * Math.sqrt(squaredError);
}

/** Each list has at least one time, and all are above zero. */
export function judge(before: readonly number[], after: readonly number[]): Verdict {
  const sides = [estimateOf(before), estimateOf(after)] as const;
  const [difference, margin] = [sides[1].centre - sides[0].centre, marginOf(sides)];
  const figures = {
    change: Math.expm1(difference),
    margin: Math.exp(difference) * Math.sinh(margin),
    noise: Math.expm1(margin + LEAST_CHANGE),
  };
  if (Math.abs(difference) > margin + LEAST_CHANGE) return { kind: difference < 0 ? 'faster' : 'slower', ...figures };
  const most = Math.abs(difference) <= margin ? 2 * MOST_FOR_SAME : MOST_FOR_SAME;
  return { kind: Math.abs(figures.change) + figures.margin <= most ? 'same' : 'unsure', ...figures };
}

export const isChange = ({ kind }: Verdict): boolean => kind === 'faster' || kind === 'slower';
