import type { Job, JobAddress } from '../../base/batch';
import { commandLine } from '../../base/shell';
import { linesOf } from '../../base/text';
import { flag, positive, type Ending, type Query } from '../scheduler';
import { parseSlurmTime } from './time';

const END_REASONS = new Map([
  ['BOOT_FAIL', 'its node failed to boot'],
  ['CANCELLED', 'it was cancelled'],
  ['COMPLETED', 'its script ended'],
  ['DEADLINE', 'it missed its deadline'],
  ['FAILED', 'it failed'],
  ['NODE_FAIL', 'its node failed'],
  ['OUT_OF_MEMORY', 'it ran out of memory'],
  ['PREEMPTED', 'it was pre-empted'],
  ['TIMEOUT', 'it reached its walltime'],
]);

/** Reasons that only a change to the request, or to the site's rules, would lift. */
const HOPELESS =
  /^(BadConstraints|DependencyNeverSatisfied|Invalid(Account|QOS)|(Account|QOS)NotAllowed|PartitionTimeLimit|MaxMemPerLimit)$|^QOSMin|Max\w+Per(Job|Node)(Limit)?$/;

const FORMAT = '%i %A %C|%T|%r|%N|%L|%S|%j\t%o';
/** The accounting database is often slow when the controller is not. */
const SACCT_SECONDS = 10;

/** What accounting stores when it has no reading. */
const NO_VALUE = 2 ** 63;

export const clustersFlag = ({ destination }: Pick<JobAddress, 'destination'>): string[] =>
  flag('--clusters', destination);

export const jobs = jobsOn(undefined);

export function jobsOn(destination: string | undefined): Query<Job[]> {
  // Only with its heading does squeue always say which cluster the rows are from.
  const words = ['squeue', ...(destination ? clustersFlag({ destination }) : ['-h']), '-a', '-t', 'all', '-o', FORMAT];
  return {
    script: `SLURM_TIME_FORMAT=%s ${commandLine(words)} -u "$(id -un)"`,
    parse({ status, stdout, stderr }) {
      // A time-out has been seen to exit with 0.
      if (status !== 0 || /timed out|Unable to contact/.test(stderr)) return undefined;
      const [own = '', ...others] = stdout.split(/^CLUSTER: /m);
      const sections = others.map(linesOf);
      return [
        ...linesOf(own).flatMap(parseJob),
        ...sections.flatMap(([name, ...rows]) => rows.flatMap(parseJob).map((job) => ({ ...job, destination: name }))),
      ];
    },
  };
}

/** The controller knows how a job has ended for five minutes, also where there is no accounting. */
export function ending(job: JobAddress): Query<Ending> {
  const sacct = ['sacct', ...clustersFlag(job), '-nPX', '-j', job.id, '-o', 'State,ConsumedEnergyRaw,ExitCode'];
  return {
    script: [
      `${commandLine(['scontrol', ...clustersFlag(job), 'show', 'job', job.id])} | grep -m 1 ' ExitCode='`,
      `timeout -s KILL ${SACCT_SECONDS} ${commandLine(sacct)}`,
    ].join('\n'),
    parse({ stdout }) {
      const [, state = '', energy, accounted] = /^([A-Z_]+)[^|\n]*\|([^|\n]*)(?:\|(\d+))?/m.exec(stdout) ?? [];
      const joules = positive(energy);
      return {
        reason: END_REASONS.get(state),
        joules: joules && joules < NO_VALUE ? joules : undefined,
        exitStatus: positive(/ ExitCode=(\d+)/.exec(stdout)?.[1] ?? accounted),
      };
    },
  };
}

function parseJob(line: string): Job[] {
  const [ids = '', code, reason, nodeList = '', timeLeft = '', start, ...rest] = line.split('|');
  const [id = '', number = id, cpus] = ids.split(' ');
  if (!/^\d/.test(id) || !code || reason === undefined || start === undefined) return [];

  const [name = '', script] = rest.join('|').split('\t');
  const job = {
    id,
    name,
    ...(number !== id && { number }),
    ...(positive(cpus) && { cpus: Number(cpus) }),
    ...(script?.startsWith('/') && { script }),
  };
  if (code === 'COMPLETING') return [{ ...job, state: 'ended', isLeaving: true }];
  if (END_REASONS.has(code)) return [{ ...job, state: 'ended', reason: END_REASONS.get(code) }];
  if (code === 'RUNNING')
    return [{ ...job, state: 'running', node: firstOf(nodeList), secondsLeft: parseSlurmTime(timeLeft) }];

  // A state that is not known here counts as waiting, so that the job is never taken for gone.
  const startSeconds = positive(start);
  return [
    {
      ...job,
      state: /^JobHeld|held$/.test(reason) ? 'held' : 'queued',
      reason: reason === 'None' ? undefined : reason,
      startsAt: startSeconds && startSeconds * 1000,
      isHopeless: HOPELESS.test(reason),
    },
  ];
}

/** "cn[07-09,12],gpu1" starts with cn07. The batch host would be simpler, but a job from salloc has none. */
function firstOf(nodeList: string): string | undefined {
  return /^[^,]+/.exec(nodeList.replace(/\[(\d+)[\d,-]*\]/g, '$1'))?.[0];
}
