// How busy a traced run has kept its GPUs.
import { devicesOf, overlapOf, secondsIn, spansOf, type Period, type TracedRun } from './trace';

/** One rank's use of one GPU. The work of other ranks on that GPU is not in it. */
export interface GpuUse {
  readonly rank: number;
  readonly device: number;
  /** The time that was traced, which the next three add up to. Work that overlaps counts once. */
  readonly seconds: number;
  readonly kernelSeconds: number;
  /** The time of copies while no kernel ran. */
  readonly copySeconds: number;
  readonly idleSeconds: number;
  /** The time from its first work to its last, and so without the program's start-up. */
  readonly activeSeconds: number;
  readonly activeIdleSeconds: number;
}

export function gpuUseOf(runs: readonly TracedRun[], period: Period = [0, Infinity]): GpuUse[] {
  return runs.flatMap((run) =>
    devicesOf(run).map((device) => {
      const work = spansOf(run, 'busy', device);
      const [seconds, busy] = [overlapOf(run, period), secondsIn(work, period)];
      const kernelSeconds = Math.min(busy, secondsIn(spansOf(run, 'kernels', device), period));
      const activeSeconds = overlapOf({ start: work[0]?.start ?? 0, end: work.at(-1)?.end ?? 0 }, period);
      return {
        rank: run.rank,
        device,
        seconds,
        kernelSeconds,
        copySeconds: busy - kernelSeconds,
        idleSeconds: Math.max(0, seconds - busy),
        activeSeconds,
        activeIdleSeconds: Math.max(0, activeSeconds - busy),
      };
    }),
  );
}
