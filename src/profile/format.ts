import { posix } from 'node:path';
import { shortName } from './names';
import { KERNEL, type Activity } from './places';
import type { LineTime, MetricTotal, MpiCall, Time } from './summary';
import { ALL_TIME, CPU_SECONDS, CPU_TIME, SECONDS, type Metric } from './tables';

export const ACTIVITY_NAMES: Readonly<Record<Activity, string>> = {
  own: 'your code',
  libraries: 'libraries',
  mpi: 'MPI',
  openmp: 'OpenMP',
  kernel: 'kernel',
  blocked: 'blocked',
  preempted: 'pre-empted',
  unseen: 'unseen',
};

export const formatSeconds = (seconds: number): string => `${seconds.toFixed(Math.abs(seconds) < 10 ? 3 : 1)} s`;
export const formatShare = (share: number): string => `${(share * 100).toFixed(1)}%`;
export const formatCount = (count: number, unit: string): string => `${Math.round(count).toLocaleString('en')} ${unit}`;
export const formatMemory = (bytes: number): string => `${Math.round(bytes / 2 ** 20).toLocaleString('en')} MiB`;

export const placeOf = ({ file, line }: { file: string; line?: number | undefined }): string =>
  `${posix.basename(file)}:${line}`;

export const titleOfCall = ({ name, file, line }: MpiCall): string =>
  file === undefined ? name : `${name} at ${placeOf({ file, line })}`;

/** Only a function without a name gets its module added, since two builds may give their program different names. */
export const titleOf = ({ name, module }: { name: string; module: string }): string =>
  /^(\[unknown\]|func@)/.test(name) && module !== '' ? `${name} in ${module}` : name;

export function nameOfMetric({ name }: Metric): string {
  return name === CPU_TIME.name ? 'CPU time' : name === ALL_TIME.name ? 'time on and off the CPU' : name;
}

/** What a line's share is a share of. */
export const nameOfCost = (metric: Metric, { stallSamples }: LineTime): string =>
  stallSamples > 0 ? 'stall samples' : nameOfMetric(metric);

export const formatAmount = ({ unit }: Metric, amount: number): string =>
  unit === SECONDS || unit === CPU_SECONDS ? formatSeconds(amount) : formatCount(amount, unit);

/** What a row has cost, as it was measured. */
export function describeCost(metric: MetricTotal, row: { share: number; stallSamples?: number }): string {
  return row.stallSamples ? `${row.stallSamples} stall samples` : formatAmount(metric, row.share * metric.total);
}

/** "in dgemm_", if the line spends most of its time in one function that is not the user's. */
export function describeCallee({ spentIn: [callee], share }: LineTime): string | undefined {
  if (!callee || callee.share <= share / 2) return undefined;
  return callee.name === KERNEL ? 'in the kernel' : `in ${shortName(callee.name)}`;
}

/** "your code 62.0% · MPI 30.5% · …", without the tiny parts. */
export function describeActivities({ activities, wallSeconds }: Pick<Time, 'activities' | 'wallSeconds'>): string {
  return Object.entries(activities)
    .filter(([, seconds]) => seconds > 0.005 * wallSeconds)
    .sort(([, a], [, b]) => b - a)
    .map(([activity, seconds]) => `${ACTIVITY_NAMES[activity as Activity]} ${formatShare(seconds / wallSeconds)}`)
    .join(' · ');
}

export const nameOfThread = (id: number): string => (id === 0 ? 'Other threads' : `Thread ${id}`);
