import { describeJob } from '../app/jobs/describe';
import type { WorkOptions } from '../app/profiling/work';
import { placementOf, type Context, type Flags } from './context';

/** A job that is made for the command line ends with its work. */
export function workOptions({ cluster, output, signal }: Context, flags: Flags, isQuiet = false): WorkOptions {
  let last = '';
  return {
    placement: placementOf(cluster, flags),
    keepsJob: false,
    stop: signal,
    detach: new AbortController().signal,
    progress: {
      onOutput: (text) => output.relay(text),
      onStep(state, { job, node, ...facts } = { job: '' }) {
        const words = state === 'queued' ? `job ${job} is ${describeJob({ state, ...facts })}` : state;
        // Once it is on its node, the run's own output announces each step to a person.
        if (words !== last && !isQuiet && (output.isJson || !node))
          output.line(
            { state, job: job === '' ? undefined : job, node, reason: facts.reason },
            `${cluster.name}: ${words}`,
          );
        last = words;
      },
    },
  };
}
