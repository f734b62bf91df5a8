// Words for how a collection, a job or a rank has ended.

/** Why a collection was interrupted, by the word in its status. */
const CAUSES = new Map([
  ['user', 'it was stopped'],
  ['released', 'its job was stopped'],
  ['walltime', 'its job reached its walltime'],
  ['full', 'the disk that holds it is full, or over its quota'],
]);

/** Linux's numbers, since the cluster's may not be this computer's. */
const SIGNALS =
  'HUP INT QUIT ILL TRAP ABRT BUS FPE KILL USR1 SEGV USR2 PIPE ALRM TERM STKFLT CHLD CONT STOP TSTP TTIN TTOU URG XCPU XFSZ'.split(
    ' ',
  );

/** As a shell has it: a status above 128 stands for a signal. */
export function describeStatus(status: number): string {
  const signal = SIGNALS[status - 129];
  return `ended with status ${status}${signal ? ` (SIG${signal})` : ''}`;
}

/** Undefined where only the scheduler can tell. */
export const describeCause = (cause: string): string | undefined => CAUSES.get(cause);

/** A scheduler's reasons start with "it" or "its", which stands for the job. */
export const describeJobEnd = (reason: string): string =>
  reason === '' ? 'its job has ended, and the scheduler no longer says why' : `its job has ended, as ${reason}`;

/** "rank 3", or "ranks 0, 2 and 4-7". */
export function describeRanks(ranks: readonly number[]): string {
  const runs = ranks.flatMap((rank, index) => {
    if (ranks[index - 1] === rank - 1) return [];
    const length = ranks.slice(index).findIndex((each, offset) => each !== rank + offset);
    const last = rank + (length < 0 ? ranks.length - index : length) - 1;
    return last - rank > 3
      ? `${rank}-${last}`
      : Array.from({ length: last - rank + 1 }, (_, offset) => String(rank + offset));
  });
  return `${ranks.length > 1 ? 'ranks' : 'rank'} ${runs.join(', ').replace(/, (?=[^,]*$)/, ' and ')}`;
}
