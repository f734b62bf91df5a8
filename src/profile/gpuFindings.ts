// What stands out in how a traced run has used its GPUs.
import { largest, sumOf } from '../base/collections';
import { formatSeconds, formatShare } from './format';
import { formatGpuSeconds } from './gpu';
import type { GpuUse } from './gpuUse';
import type { Finding } from './summary';
import { secondsIn, spansOf, type Trace } from './trace';

const LEAST_IDLE_SHARE = 0.3;
/** A gap is named if it has this share of the idle time. */
const LEAST_GAP_SHARE = 0.1;
/** A smaller share of the traced time is not worth a finding, however badly it is spent. */
const LEAST_LOSS = 0.02;

/** It also names the innermost NVTX range that covers most of the gap. */
function describeLongestGap({ runs }: Trace, { rank, device, activeIdleSeconds }: GpuUse): string[] {
  const gaps = runs
    .filter((run) => run.rank === rank)
    .flatMap((run) =>
      spansOf(run, 'busy', device).map((span, index, all) => ({
        run,
        from: all[index - 1]?.end ?? span.start,
        to: span.start,
      })),
    );
  const gap = largest(gaps, ({ from, to }) => to - from);
  if (!gap || gap.to - gap.from < LEAST_GAP_SHARE * activeIdleSeconds) return [];
  const { run, from, to } = gap;
  const around = run.lanes
    .filter(({ kind }) => kind === 'ranges')
    .flatMap(({ spans }) => spans.filter((span) => !span.isMixed && secondsIn([span], [from, to]) > (to - from) / 2));
  const range = largest(around, ({ start, end }) => start - end);
  return [
    `One gap, from ${formatSeconds(from)}, lasts ${formatGpuSeconds(to - from)}${range ? ` and lies mostly in the NVTX range ${range.name}` : ''}.`,
  ];
}

function idleGpu(trace: Trace, gpus: readonly GpuUse[]): Finding[] {
  const worst = largest(gpus, ({ activeIdleSeconds }) => activeIdleSeconds);
  if (!worst) return [];
  const { rank, device, seconds, activeSeconds, activeIdleSeconds: idle } = worst;
  if (idle <= LEAST_IDLE_SHARE * activeSeconds || idle < LEAST_LOSS * seconds) return [];
  const subject = gpus.length > 1 ? `Rank ${rank} left GPU ${device}` : 'The GPU was';
  const text = `${subject} idle for ${formatGpuSeconds(idle)}, which is ${formatShare(idle / activeSeconds)} of the time from its first work to its last.`;
  return [{ kind: 'gpu-idle', text: [text, ...describeLongestGap(trace, worst)].join(' ') }];
}

function slowCopies(gpus: readonly GpuUse[]): Finding[] {
  const [copies, kernels] = [sumOf(gpus, (gpu) => gpu.copySeconds), sumOf(gpus, (gpu) => gpu.kernelSeconds)];
  if (copies <= kernels || copies < LEAST_LOSS * sumOf(gpus, ({ seconds }) => seconds)) return [];
  const text = `Memory copies took ${formatGpuSeconds(copies)} while no kernel ran, and kernels only ${formatGpuSeconds(kernels)}.`;
  return [{ kind: 'gpu-copies', text }];
}

export const gpuFindingsOf = (trace: Trace, gpus: readonly GpuUse[]): Finding[] => [
  ...idleGpu(trace, gpus),
  ...slowCopies(gpus),
];
