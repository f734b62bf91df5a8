// A series is a result of several trials: repeats of one command, or the points of a study.

export const MOST_REPEATS = 20;
export const MOST_POINTS = 16;

/** The variable of a study, with its value at each point. */
export interface Variation {
  readonly name: string;
  readonly values: readonly string[];
}

/** Reads NAME=A,B,C. The error that it throws says what is wrong. */
export function readVariation(text: string): Variation {
  const [, name, list = ''] = /^\s*([A-Za-z_]\w*)\s*=(.*)$/.exec(text) ?? [];
  if (name === undefined) throw new Error("expected a variable's name and its values, such as N=1,2,4");
  if (/^(RP_|REMOTE_PROFILER)/.test(name)) throw new Error(`${name} is one of Remote Profiler's own variables`);
  const values = list.split(',').map((value) => value.trim());
  if (values.includes('')) throw new Error('a value is empty');
  if (values.length < 2) throw new Error('expected at least two values, with commas between them');
  if (values.length > MOST_POINTS) throw new Error(`it has ${values.length} values, and the limit is ${MOST_POINTS}`);
  const twice = values.find((value, index) => values.indexOf(value) < index);
  if (twice !== undefined) throw new Error(`it has ${twice} twice. To run each point several times, use repeat`);
  return { name, values };
}

interface Plan {
  readonly repeat?: number | undefined;
  readonly vary?: Variation | undefined;
}

export const trialCountOf = ({ repeat = 1, vary }: Plan): number => repeat * (vary?.values.length ?? 1);

export const isSeries = (plan: Plan): boolean => trialCountOf(plan) > 1;

/** Where a trial stands in its series. */
export interface Position {
  /** The study's variable, with its value. Empty where nothing varies. */
  readonly parameters: Readonly<Record<string, string>>;
  /** From 1. */
  readonly round: number;
}

/** The points take turns, as in series.sh. */
export function positionOf(number: number, { vary }: Plan): Position {
  const points = vary?.values.length ?? 1;
  return {
    parameters: vary ? { [vary.name]: vary.values[(number - 1) % points] ?? '' } : {},
    round: Math.ceil(number / points),
  };
}

/** "N=4", or nothing. */
export const titleOfPoint = (parameters: Position['parameters'] = {}): string =>
  Object.entries(parameters)
    .map((pair) => pair.join('='))
    .join(' ');

/** "N=4", "run 2" or "N=4, run 2". */
export const titleOfTrial = ({ parameters, round }: Position, { repeat = 1 }: Plan = {}): string =>
  [titleOfPoint(parameters), repeat > 1 && `run ${round}`].filter(Boolean).join(', ');
