// What a profile lacks, and why.
import { posix } from 'node:path';
import { addTo, largest, sumOf } from '../base/collections';
import { someOf } from '../base/words';
import { formatShare } from './format';
import { libraryThreadOf } from './places';
import type { Selection } from './selection';
import { FOLDED } from './tables';

const NOTABLE_SHARE = 0.02;

/** The note for each `limit` row. */
const LIMITS: Readonly<Record<string, (detail: string) => string>> = {
  stacks: () => 'This perf or kernel could not record call stacks, so time in libraries has no line of yours.',
  compression: () => 'This perf cannot compress, so it has taken fewer samples.',
  switches: () => 'Context switches were not recorded throughout, so time in the kernel and off the CPU is missing.',
  counters: () => "The node's hardware counters could not be used.",
  clock: () => 'No clock was sampled, so seconds are estimated from the rate of the samples.',
  buffer: () => 'perf could not keep up and has lost samples. Their time counts as unseen.',
  openblas: () =>
    "OpenBLAS's kernels hide their callers, so if several lines call OpenBLAS, those lines have too little time. The rest is on the line that leads to all of them, if there is one.",
  rate: (rate) => `To bound the recording's size, the rate was lowered during the run, to ${rate} Hz.`,
  attach: () =>
    "The tool could not attach to one of a script's programs, whose time counts as unseen. Put the mark just before each program.",
  behind: () =>
    'The tool could not keep up with its rate, so some time is unseen or counts on later lines. Lower the rate.',
  totals: () =>
    'VTune reports totals, so there is no timeline, and threads and the time off the CPU are not known. Open in VTune shows more.',
  callers: () =>
    "A function's time is shared out among its callers as on its whole node, so one rank's callers are an estimate. The lines that made the calls are not known, so time in libraries has no line of yours.",
  flat: () => 'VTune has reported no call stacks. With hardware sampling, set the knob enable-stack-collection=true.',
  lines: () => 'VTune has refused a report by source line, so lines are not known.',
  ranks: () =>
    'VTune has not told all the ranks of a node apart. The time that has no rank counts for the lowest one there.',
  elapsed: () => 'VTune has not reported the elapsed time, so the wall time is not known.',
  size: () => 'A recording has reached its largest size, so the rest of its run counts as unseen.',
};

const MODULE_STATES: Readonly<Record<string, string>> = {
  rebuilt: 'rebuilt since the run began, so functions and lines there are not known',
  missing:
    'not found after the run, so functions and lines there are not known. A file in a container can be missed if it is in use only briefly',
  unread:
    'not readable by readelf and addr2line on the node, so lines there are not known. Load a binutils that is as new as the compiler',
};

const FILE_AGES: Readonly<Record<string, string>> = {
  newer: 'newer than the program. If you have edited since the build, lines may be out of place',
  saved: 'saved since the run began, so lines there cannot be followed through edits',
};

function sentencesOn(
  names: Iterable<[state: string, name: string]>,
  texts: Readonly<Record<string, string>>,
): string[] {
  const all = [...names];
  return Object.entries(texts).flatMap(([state, text]) => {
    const list = [...new Set(all.filter(([each]) => each === state).map(([, name]) => name))];
    return list.length === 0 ? [] : `${someOf(list)} ${list.length > 1 ? 'were' : 'was'} ${text}.`;
  });
}

function sumAndLargest(values: ReadonlyMap<string, number>): [sum: number, name: string | undefined] {
  return [sumOf(values, ([, value]) => value), largest(values, ([, value]) => value)?.[0]];
}

/** The share of user-mode samples that have a line of the user's, and what keeps the others from it. */
export function notesOf(selection: Selection): { notes: string[]; ownShare: number } {
  const { places, profile } = selection.source;
  const { runs, limits, metrics } = profile;
  const sampled = metrics.find(({ name }) => name === 'user') ?? metrics[0];
  let [total, own, folded] = [0, 0, 0];
  const modules = new Map<string, [string, string]>();
  const libraryThreads = new Map<string, number>();
  const cutStacks = new Map<string, number>();
  const hasDwarf = runs.some(({ stacks }) => stacks === 'dwarf');
  const values = selection.byPlace((metric) => metric === sampled);
  for (const place of places.all) {
    const value = values[place.index];
    if (!value || !place.isSampled) continue;
    const { module, symbol } = place.frame;
    total += value;
    if (place.line) own += value;
    const library = libraryThreadOf(place);
    if (library !== undefined) addTo(libraryThreads, library, value);
    if (hasDwarf && !place.isWhole && module.state !== 'rebuilt') addTo(cutStacks, symbol.name, value);
    if (symbol.raw === FOLDED || (place.isOwn && !place.line)) folded += value;
    if (module.state in MODULE_STATES) modules.set(module.path, [module.state, module.name]);
  }

  const isNotable = (value: number): boolean =>
    value > NOTABLE_SHARE * total && sumOf(runs, ({ ticks }) => ticks) * (value / total) > 10;
  const [inLibraryThreads, library] = sumAndLargest(libraryThreads);
  const [cut, mostCut] = sumAndLargest(cutStacks);
  const notes = [
    ...[...limits].map(([limit, detail]) => (Object.hasOwn(LIMITS, limit) ? LIMITS[limit]?.(detail) : undefined)),
    ...sentencesOn(modules.values(), MODULE_STATES),
    ...sentencesOn(
      [...places.ownFiles].map(({ age, path }) => [age, posix.basename(path)]),
      FILE_AGES,
    ),
    runs.some(({ stacks }) => stacks === 'fp') &&
      'Stacks follow the frame pointer. A function that keeps none hides its caller, so its time may be on a line further up.',
    runs.some(({ stacks, size }) => stacks === 'interpreted' && size > 1) &&
      'Native frames were not recorded, so a rank that spins while it waits for the others counts as working, on the line that has called MPI.',
    isNotable(cut) &&
      `${formatShare(cut / total)} of the call stacks are cut short, chiefly in ${mostCut}. The lines and functions that led there have too little time.`,
    isNotable(folded) &&
      `${formatShare(folded / total)} of the samples are in your code, but at lines that are not known or were too light to keep.`,
    isNotable(inLibraryThreads) &&
      `${formatShare(inLibraryThreads / total)} of the samples have no line of yours, because they are in threads that a library runs, chiefly ${library}. That includes OpenMP workers that wait for the next region.`,
  ];
  return { notes: notes.filter((note) => typeof note === 'string'), ownShare: own / total || 0 };
}
