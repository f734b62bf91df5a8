// An OpenMP worker's stack ends where its thread began. This leads it back to the line that started its region.
import { addTo, getOrAdd, sumOf } from '../base/collections';
import { isRegion } from './names';
import { framesOf, type Frame, type Profile, type Sample, type Stack, type SymbolNames } from './tables';

const WORKER_START = /gomp_thread_start|__kmp_launch_/;
const MOST_CALLERS = 8;

interface Region {
  readonly stack: Stack;
  readonly isInWorker: boolean;
}

function regionAt(stack: Stack): Region | undefined {
  if (!isRegion(stack.frame.symbol)) return undefined;
  const callers = [...framesOf(stack.parent)];
  const isInWorker =
    callers.some(({ symbol }) => WORKER_START.test(symbol.raw)) ||
    callers.every(({ module }) => module.path !== stack.frame.module.path);
  return { stack, isInWorker };
}

/** Where a region has several callers, the workers' time is shared out as the first thread's was. */
export function graftWorkers(profile: Profile): Profile {
  if (!profile.frames.some(({ symbol }) => isRegion(symbol))) return profile;
  const regions = new Map<Stack, Region | undefined>();
  function regionOf(stack: Stack | undefined): Region | undefined {
    if (!stack) return undefined;
    if (!regions.has(stack)) regions.set(stack, regionOf(stack.parent) ?? regionAt(stack));
    return regions.get(stack);
  }

  const callers = new Map<SymbolNames, Map<Stack, number>>();
  for (const { samples } of profile.runs) {
    for (const { stack, metric, value } of samples) {
      const region = regionOf(stack);
      if (region?.stack.parent && !region.isInWorker && (metric.name === 'user' || metric === profile.metrics[0]))
        addTo(
          getOrAdd(callers, region.stack.frame.symbol, () => new Map<Stack, number>()),
          region.stack.parent,
          value,
        );
    }
  }
  const heaviest = new Map(
    [...callers].map(([symbol, weights]) => [
      symbol,
      [...weights].sort(([, a], [, b]) => b - a).slice(0, MOST_CALLERS),
    ]),
  );

  const children = new Map<Stack, Map<Frame, Stack>>();
  function moved(stack: Stack, region: Stack, caller: Stack): Stack {
    const parent = stack === region || !stack.parent ? caller : moved(stack.parent, region, caller);
    const siblings = getOrAdd(children, parent, () => new Map<Frame, Stack>());
    return getOrAdd(siblings, stack.frame, () => ({ frame: stack.frame, parent }));
  }

  function graft(sample: Sample): Sample | Sample[] {
    const { stack, value } = sample;
    const region = regionOf(stack);
    const shares = region?.isInWorker ? heaviest.get(region.stack.frame.symbol) : undefined;
    if (!stack || !region || !shares) return sample;
    const total = sumOf(shares, ([, weight]) => weight);
    return shares.map(([caller, weight]) => ({
      ...sample,
      stack: moved(stack, region.stack, caller),
      value: (value * weight) / total || 0,
    }));
  }
  return { ...profile, runs: profile.runs.map((run) => ({ ...run, samples: run.samples.flatMap(graft) })) };
}
