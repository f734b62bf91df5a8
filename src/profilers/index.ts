import { profilers } from './list';
import type { Problems, Profiler } from './profiler';

/** Undefined for one that only a newer version knows. */
export const profilerWithId = (id: string): Profiler | undefined => profilers.find((each) => each.id === id);

export const profilerProblems: Problems = Object.fromEntries(
  profilers.flatMap(({ problems = {} }) => Object.entries(problems)),
);

export const collectors = {
  samplers: profilers.flatMap(({ samplers = [] }) => samplers),
  finalisers: profilers.flatMap(({ finalisers = [] }) => finalisers),
};
