import { titleOf, titleOfCall } from './format';
import { lineIn, workOf, type SourceLine, type Summary } from './summary';

export interface Change {
  readonly name: string;
  readonly before: number;
  readonly after: number;
  /** Its line or, where none is known, the name of its function. What only the earlier run has, has neither. */
  readonly source: SourceLine | string | undefined;
}

interface Row extends Pick<Change, 'name' | 'source'> {
  /** Rows with the same key are the same thing in two runs. */
  readonly key: string;
  readonly seconds: number;
}

/** Time in MPI goes by the call, whose line may have moved. A runtime's own functions explain nothing. */
function rowsOf({ functions, mpiCalls, ranks, kernels, ranges }: Summary, isBySymbol: boolean): Row[] {
  const named = (name: string, seconds: number, source?: string): Row => ({ key: name, name, seconds, source });
  const [slowest] = ranks;
  return [
    ...functions
      .filter(({ isWaiting, seconds, mpiSeconds }) => !isWaiting && seconds > mpiSeconds)
      .map((each) => ({
        key: titleOf(isBySymbol ? { ...each, name: each.symbol } : each),
        name: titleOf(each),
        seconds: each.seconds - each.mpiSeconds,
        source: lineIn(each) ?? each.name,
      })),
    ...mpiCalls.map((call) => ({
      key: `${call.name} ${call.text === '' ? call.line : call.text}`,
      name: titleOfCall(call),
      seconds: call.seconds,
      source: lineIn(call),
    })),
    ...(slowest && ranks.length > 1 ? [named('Work on the slowest rank', workOf(slowest))] : []),
    ...kernels.map(({ name, nanoseconds }) => named(name, nanoseconds / 1e9, name)),
    ...ranges.map(({ name, nanoseconds }) => named(`${name} (range)`, nanoseconds / 1e9, name)),
  ];
}

/** The largest change first. It is in seconds, since a fix raises the share of everything that it leaves alone. */
export function compare(before: Summary, after: Summary): Change[] {
  const changes = new Map<string, Change>();
  // A name has its parameters only in a run that has sampled an overload too.
  const isBySymbol = before.tables !== undefined && after.tables !== undefined;
  for (const [side, summary] of [['after', after] as const, ['before', before] as const]) {
    for (const { key, name, seconds, source } of rowsOf(summary, isBySymbol)) {
      const change = changes.get(key) ?? { name, before: 0, after: 0, source: side === 'after' ? source : undefined };
      changes.set(key, { ...change, [side]: change[side] + seconds });
    }
  }
  const sizeOf = (change: Change): number => Math.abs(change.after - change.before);
  return [...changes.values()].sort((a, b) => sizeOf(b) - sizeOf(a));
}
