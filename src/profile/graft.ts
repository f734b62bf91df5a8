// An OpenMP worker's stack ends where its thread began. This leads it back to the line that started its region.
import { addTo, getOrAdd, heaviest, sumOf } from '../base/collections';
import { isRegion } from './names';
import { SamplesBuilder } from './samplesBuilder';
import { framesOf, type Frame, type Profile, type Samples, type Stack, type SymbolNames } from './tables';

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
    for (const [index, value] of samples.value.entries()) {
      const region = regionOf(profile.stacks[samples.stack[index] ?? -1]);
      const metric = samples.metric[index] ?? 0;
      if (region?.stack.parent && !region.isInWorker && (metric === 0 || profile.metrics[metric]?.name === 'user'))
        addTo(
          getOrAdd(callers, region.stack.frame.symbol, () => new Map<Stack, number>()),
          region.stack.parent,
          value,
        );
    }
  }
  const mainCallers = new Map(
    [...callers].map(([symbol, weights]) => [symbol, heaviest([...weights], ([, weight]) => weight, MOST_CALLERS)]),
  );

  const stacks = [...profile.stacks];
  const children = new Map<Stack, Map<Frame, Stack>>();
  function moved(stack: Stack, region: Stack, caller: Stack): Stack {
    const parent = stack === region || !stack.parent ? caller : moved(stack.parent, region, caller);
    const siblings = getOrAdd(children, parent, () => new Map<Frame, Stack>());
    return getOrAdd(siblings, stack.frame, () => {
      const child = { index: stacks.length, frame: stack.frame, parent };
      stacks.push(child);
      return child;
    });
  }

  const grafted = new SamplesBuilder();
  function graft({ thread, stack, metric, value, spans, spansEnd }: Samples): Samples {
    for (const [index, number] of stack.entries()) {
      function add(to: number, share: number): void {
        for (let at = spansEnd[index - 1] ?? 0; at < (spansEnd[index] ?? 0); at += 3)
          grafted.addSpan(spans[at] ?? 0, spans[at + 1] ?? 0, spans[at + 2] ?? 0);
        grafted.add(thread[index] ?? -1, to, metric[index] ?? 0, (value[index] ?? 0) * share);
      }
      const own = stacks[number];
      const region = regionOf(own);
      const shares = region?.isInWorker ? mainCallers.get(region.stack.frame.symbol) : undefined;
      if (own && region && shares) {
        const total = sumOf(shares, ([, weight]) => weight);
        for (const [caller, weight] of shares) add(moved(own, region.stack, caller).index, weight / total || 0);
      } else add(number, 1);
    }
    return grafted.take();
  }
  return { ...profile, stacks, runs: profile.runs.map((run) => ({ ...run, samples: graft(run.samples) })) };
}
