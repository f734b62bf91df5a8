import * as list from './list';
import type { Problems, Profiler, Speciality } from './profiler';

const offerOrder = ({ isForGpus, speciality }: Profiler): number => (isForGpus ? 2 : speciality ? 1 : 0);

/** In the order in which they are offered: those for any program come first, and those for GPUs last. */
export const profilers: readonly Profiler[] = Object.values<Profiler>(list).sort(
  (a, b) => offerOrder(a) - offerOrder(b),
);

/** Undefined for one that only a newer version knows. */
export const profilerWithId = (id: string): Profiler | undefined => profilers.find((each) => each.id === id);

/** The profiler to suggest in the place of `tool`. Whoever has picked one for GPUs wants to see those. */
export function betterProfiler(
  tool: string,
  isSuited: (speciality: Speciality) => boolean,
): (Profiler & { speciality: Speciality }) | undefined {
  if (profilerWithId(tool)?.isForGpus) return undefined;
  return profilers.find(
    (other): other is Profiler & { speciality: Speciality } =>
      other.id !== tool && other.speciality !== undefined && isSuited(other.speciality),
  );
}

export const profilerProblems: Problems = Object.fromEntries(
  profilers.flatMap(({ problems = {} }) => Object.entries(problems)),
);

export const collectors = {
  samplers: profilers.flatMap(({ samplers = [] }) => samplers),
  finalisers: profilers.flatMap(({ finalisers = [] }) => finalisers),
  stopScripts: profilers.flatMap(({ stopScript }) => stopScript ?? []),
};
