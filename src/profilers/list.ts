import { ncu } from './ncu';
import { nsys } from './nsys';
import { perf } from './perf';
import type { Profiler } from './profiler';
import { vtune } from './vtune';

/** In the order in which they are offered. */
export const profilers: readonly Profiler[] = [perf, vtune, ncu, nsys];
