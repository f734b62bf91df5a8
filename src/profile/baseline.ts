// Which earlier result a run is compared with, and what keeps two from being compared.
import { counted } from '../base/words';
import { isStudy, runsOf, type Conditions, type Result, type ResultRecord } from './result';
import type { Summary } from './summary';

type TaskKey = Pick<ResultRecord, 'tool' | 'command' | 'cwd' | 'vary'>;

/** One of the two results in a comparison, with its summary once that has been read. */
interface Side {
  readonly result: Result;
  readonly summary?: Summary;
}

const keyOf = ({ tool, command, cwd, vary }: TaskKey): string => JSON.stringify([tool, command, cwd, vary]);

/** The results of a task, in the order of `results`. The build line is ignored, since users compare builds. */
export function resultsOfTask(task: TaskKey | undefined, results: readonly Result[]): Result[] {
  const key = task && keyOf(task);
  return results.filter(({ record }) => record && keyOf(record) === key);
}

const canBeBaseline = (result: Result): boolean => result.hasSummary && runsOf(result).length > 0;

export const canBePinned = (result: Result): boolean =>
  result.record !== undefined && !result.position && !isStudy(result) && canBeBaseline(result);

/** The possible baselines of `result`, the best first: a pinned result, and then earlier ones from the newest. */
export function candidatesFor(result: Result, results: readonly Result[]): Result[] {
  if (isStudy(result) || result.position) return [];
  return resultsOfTask(result.record, results)
    .filter((other) => other.path !== result.path && canBeBaseline(other))
    .filter(({ isPinned, madeAt }) => isPinned === true || madeAt <= result.madeAt)
    .sort((a, b) => Number(b.isPinned) - Number(a.isPinned));
}

function describeProfiledRanks({ profiledRanks, ranks }: Pick<Conditions, 'profiledRanks' | 'ranks'>): string {
  return profiledRanks === ranks ? counted(ranks, 'rank') : `${profiledRanks} of ${ranks} ranks`;
}

/** A result of version 0.1 has no conditions, so there the ranks that have samples are counted. */
function ranksOf(sides: readonly Side[]): (string | undefined)[] {
  const haveConditions = sides.every(({ result }) => result.conditions);
  return sides.map(({ result: { conditions }, summary }) =>
    haveConditions && conditions ? describeProfiledRanks(conditions) : summary && counted(summary.ranks.length, 'rank'),
  );
}

function optionsOf(sides: readonly Side[], ignored: readonly string[]): string[][] {
  const options = sides.map(({ result }) => result.record?.options);
  if (options.includes(undefined)) return [];
  const names = new Set(options.flatMap((each) => Object.keys(each ?? {})));
  const describe = (name: string, value: unknown): string =>
    value === undefined ? `the default ${name}` : `${name} ${JSON.stringify(value)}`;
  return [...names]
    .filter((name) => !ignored.includes(name))
    .map((name) => options.map((each) => describe(name, each?.[name])));
}

/** What keeps two results from being compared, such as "4 ranks before, and 1 of 4 ranks now". */
export function differencesBetween(before: Side, after: Side): string[] {
  const sides = [before, after];
  const isSameTool = before.result.tool === after.result.tool;
  const ranks = ranksOf(sides);
  const pairs = [
    sides.map(({ result }) => result.tool),
    ranks,
    ...(isSameTool ? optionsOf(sides, ranks[0] === ranks[1] ? [] : ['ranks']) : []),
    sides.map(({ result }) => result.conditions?.nodeKind),
  ];
  const unfitSides = sides.flatMap(({ result }, index) => {
    const which = index === 0 ? 'the baseline' : 'this result';
    if (isStudy(result)) return `${which} is a study, whose points are compared one by one`;
    return canBeBaseline(result) ? [] : `${which} is ${result.state}`;
  });
  const differences = pairs.flatMap(([then, now]) =>
    then && now && then !== now ? `${then} before, and ${now} now` : [],
  );
  return [...unfitSides, ...differences];
}
