// VTune samples either in user mode, which attaches to the program with ptrace, or with the processor's counters.
import { askAdministrator, editTask, sysctlRequest, type Explanation } from '../../base/catalogue/explanation';
import type { Complaint } from '../profiler';

/** The analyses that use user mode by default, each with the knob that chooses its mode, if it has one. */
const MODE_KNOBS = new Map([
  ['hotspots', 'sampling-mode'],
  ['threading', 'sampling-and-waits'],
  ['memory-consumption', undefined],
]);

/** `args` are all the arguments that VTune gets from the task. Where a knob is set twice, the last value counts. */
export function isUserMode(analysis: string, args: readonly string[]): boolean {
  const knob = MODE_KNOBS.get(analysis);
  if (knob === undefined) return MODE_KNOBS.has(analysis);
  return args.findLast((word) => word.includes(`${knob}=`))?.endsWith('=hw') !== true;
}

export function explainPtraceForbidden({ place, tool, detail }: Complaint): Explanation {
  // An earlier release stored only the scope.
  const [scope, analysis = 'hotspots', hardware] = detail.split(' ');
  const knob = MODE_KNOBS.get(analysis);
  const cause = `${place} does not let ${tool} attach to your programs (ptrace_scope is ${scope}).`;
  const request = sysctlRequest(place, tool, 'kernel.yama.ptrace_scope=0');
  if (knob === undefined)
    return { cause: `${cause} The ${analysis} analysis has no other way to collect.`, ...askAdministrator(request) };
  if (hardware === 'forbidden')
    return { cause: `${cause} It forbids hardware sampling too.`, ...askAdministrator(request) };
  const { remedy, actions = [] } = askAdministrator(request, `Set the knob ${knob}=hw. Or send`);
  return { cause, remedy, actions: [editTask('knobs'), ...actions] };
}
