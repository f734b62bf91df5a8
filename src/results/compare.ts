import type { Summary } from './summary';

export interface Change {
  readonly name: string;
  readonly before: number;
  readonly after: number;
}

/** What has no name is told apart by its module. The rest is not, as two builds may differ in their program's. */
export const titleOf = ({ name, module }: { name: string; module: string }): string =>
  /^(\[unknown\]|func@)/.test(name) ? `${name} in ${module}` : name;

/** Waiting is left out: it changes with everything, and explains nothing. */
function secondsByName({ functions, kernels, ranges }: Summary): [string, number][] {
  return [
    ...functions.filter(({ isWaiting }) => !isWaiting).map((each): [string, number] => [titleOf(each), each.seconds]),
    ...kernels.map(({ name, nanoseconds }): [string, number] => [name, nanoseconds / 1e9]),
    ...ranges.map(({ name, nanoseconds }): [string, number] => [`${name} (range)`, nanoseconds / 1e9]),
  ];
}

/** The largest change first. It is in seconds, since a fix raises the share of everything that it leaves alone. */
export function compare(before: Summary, after: Summary): Change[] {
  const changes = new Map<string, Change>();
  for (const [side, summary] of [['after', after] as const, ['before', before] as const]) {
    for (const [name, seconds] of secondsByName(summary)) {
      const change = changes.get(name) ?? { name, before: 0, after: 0 };
      changes.set(name, { ...change, [side]: change[side] + seconds });
    }
  }
  const sizeOf = (change: Change): number => Math.abs(change.after - change.before);
  return [...changes.values()].sort((a, b) => sizeOf(b) - sizeOf(a));
}
