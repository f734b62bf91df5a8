import { commandLine } from '../../base/shell';
import { linesOf } from '../../base/text';
import { positive, type Ending, type Job, type Query } from '../scheduler';
import { parseSlurmTime } from './time';

/** These hide jobs without a word when the user's start-up files set them. */
const UNSET_FILTERS =
  'unset SQUEUE_PARTITION SQUEUE_ACCOUNT SQUEUE_QOS SQUEUE_NAMES SQUEUE_STATES SQUEUE_USERS SQUEUE_LICENSES';

const END_REASONS = new Map([
  ['BOOT_FAIL', 'its node failed to boot'],
  ['CANCELLED', 'it was cancelled'],
  ['COMPLETED', 'its script ended'],
  ['COMPLETING', undefined],
  ['DEADLINE', 'it missed its deadline'],
  ['FAILED', 'it failed'],
  ['NODE_FAIL', 'its node failed'],
  ['OUT_OF_MEMORY', 'it ran out of memory'],
  ['PREEMPTED', 'it was pre-empted'],
  ['TIMEOUT', 'it reached its walltime'],
]);

/** Reasons that only a change to the request, or to the site's rules, would lift. */
const HOPELESS =
  /^(BadConstraints|DependencyNeverSatisfied|Invalid(Account|QOS)|PartitionTimeLimit)$|Max\w+PerJobLimit$/;

/** What accounting stores when it has no reading. */
const NO_VALUE = 2 ** 63;

export const jobs: Query<Job[]> = {
  script: `${UNSET_FILTERS}\nSLURM_TIME_FORMAT=%s squeue -h -a -t all -u "$(id -un)" -o '%i|%T|%r|%N|%L|%S|%j'`,
  // A time-out has been seen to exit with 0.
  parse: ({ status, stdout, stderr }) =>
    status === 0 && !/timed out|Unable to contact/.test(stderr) ? linesOf(stdout).flatMap(parseJob) : undefined,
};

export function ending(id: string): Query<Ending> {
  return {
    script: commandLine(['sacct', '-nPX', '-j', id, '-o', 'State,ConsumedEnergyRaw']),
    parse({ status, stdout }) {
      const [, state, energy] = /^([A-Z_]+)[^|]*\|(.*)$/m.exec(stdout) ?? [];
      if (status !== 0 || state === undefined) return undefined;
      const joules = positive(energy);
      return { reason: END_REASONS.get(state), joules: joules && joules < NO_VALUE ? joules : undefined };
    },
  };
}

function parseJob(line: string): Job[] {
  const [id, code, reason, nodeList = '', timeLeft = '', start, ...name] = line.split('|');
  if (!id || !code || reason === undefined || start === undefined) return [];

  const job = { id, name: name.join('|') };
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
