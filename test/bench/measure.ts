export const percentile = (values: number[], share: number) =>
  values.toSorted((a, b) => a - b)[Math.ceil(values.length * share) - 1];

export const median = (values: number[]) => percentile(values, 0.5);

export async function timed(work: () => unknown) {
  const startedAt = performance.now();
  await work();
  return performance.now() - startedAt;
}

/** Runs the contestants in turn, so that a slow minute hits them all. Each gives its own figures, whose medians come back. */
export async function interleave(contestants: Record<string, () => Promise<Record<string, number>>>, rounds = 5) {
  const samples = {};
  for (let round = 0; round < rounds; round++) {
    for (const [name, run] of Object.entries(contestants)) {
      for (const [figure, value] of Object.entries(await run())) ((samples[name] ??= {})[figure] ??= []).push(value);
    }
  }
  const mediansOf = (figures) => Object.fromEntries(Object.entries(figures).map(([name, all]) => [name, median(all)]));
  return Object.fromEntries(Object.entries(samples).map(([name, figures]) => [name, mediansOf(figures)]));
}

export function report(measure: string, ours: number, against: string, theirs: number) {
  const format = (ms) => `${ms.toFixed(ms < 100 ? 1 : 0)} ms`;
  console.log(`  ${measure}: ${format(ours)}, ${against} ${format(theirs)}: ${(ours / theirs).toFixed(2)}×`);
}
