import type { Job, JobAddress } from '../../base/batch';
import { assignments } from '../../base/shell';
import { linesOf } from '../../base/text';
import { positive, type Ending, type Query } from '../scheduler';
import endingSh from './ending.sh';
import jobsSh from './jobs.sh';
import {
  namedValues,
  parseTime,
  partsOf,
  readElements,
  readRecords,
  textOf,
  TIME_LIMITS,
  type XmlElement,
} from './output';

/** What the list of jobs does not say itself. */
interface Context {
  readonly now: number;
  /** By QUEUE@HOST. */
  readonly queues: ReadonlyMap<string, ReadonlyMap<string, string>>;
  /** By the job's number. */
  readonly reasons: ReadonlyMap<string, string>;
}

export const jobs: Query<Job[]> = {
  script: jobsSh,
  parse({ stdout }) {
    const [listing = '', clock = '', limits = '', waiting] = partsOf(stdout);
    if (waiting === undefined) return undefined;
    const [now, user] = clock.trim().split(' ');
    const context = {
      now: Number(now),
      queues: new Map(
        readRecords(limits, 'qname').map((queue) => [
          `${queue.get('qname') ?? ''}@${queue.get('hostname') ?? ''}`,
          queue,
        ]),
      ),
      reasons: readReasons(waiting),
    };
    // Options in a sge_qstat file can add other users' jobs, and a job once for each of its nodes.
    const all = readElements(listing, 'job_info', 'job_list', (element) =>
      textOf(element, 'JB_owner') === user
        ? addressesOf(element).map((address) => toJob(element, address, context))
        : [],
    );
    return all && [...new Map(all.flat().map((job) => [job.id, job])).values()];
  },
};

function readReasons(text: string): Map<string, string> {
  return new Map(
    text.split(/^job_number:/m).flatMap((record) => {
      const [number = '', ...lines] = linesOf(record).map((line) => line.trim());
      // An error starts with its time, and with the user and process that met it.
      const reasons = lines.map((line) => line.replace(/^[\d/]+ [\d:.]+ \[\d+:\d+\]: (error: )?/, ''));
      return reasons.length > 0 ? [[number, reasons.join('; ')] as const] : [];
    }),
  );
}

/** Each range of an array's tasks is a job of its own: to qdel, "8.2,3" would mean task 8.2 and job 3. */
function addressesOf(element: XmlElement): JobAddress[] {
  const number = textOf(element, 'JB_job_number');
  const tasks = textOf(element, 'tasks');
  if (tasks === '') return [{ id: number }];
  // One task is written as qsub does, so that a job script's job is found by that reply.
  return tasks.split(',').map((range) => ({ id: `${number}.${range.replace(/^\d+$/, '$&-$&:1')}`, number }));
}

function toJob(element: XmlElement, address: JobAddress, { now, queues, reasons }: Context): Job {
  const { number = address.id } = address;
  const job = { ...address, name: textOf(element, 'JB_name') };
  const state = textOf(element, 'state');

  if (state.includes('d')) return { ...job, state: 'ended', reason: 'it was cancelled', isLeaving: true };
  // It stays in the queue until someone clears the error.
  if (state.includes('E'))
    return { ...job, state: 'queued', reason: reasons.get(number) ?? 'it is in an error state', isHopeless: true };
  if (!/[rtsST]/.test(state))
    return { ...job, state: state.includes('h') ? 'held' : 'queued', reason: reasons.get(number) };

  const instance = textOf(element, 'queue_name');
  const limits = [namedValues(element, 'hard_request'), queues.get(instance)].flatMap((values) =>
    TIME_LIMITS.flatMap((name) => parseTime(values?.get(name)) ?? []),
  );
  const secondsLeft = Math.min(...limits) - (now - Date.parse(`${textOf(element, 'JAT_start_time')}Z`) / 1000);
  return {
    ...job,
    state: 'running',
    node: instance.split('@')[1],
    cpus: positive(textOf(element, 'slots')),
    secondsLeft: Number.isFinite(secondsLeft) ? Math.max(0, Math.round(secondsLeft)) : undefined,
  };
}

/** The `failed` codes that say only that the script has ended, or that a signal has ended it. */
const RAN_TO_ITS_END = ['0', '100'];
const OVER_A_LIMIT = '37';
/** KILL, the notice before it, and the TERM that our scripts make of the notice. */
const STATUSES_WHEN_DELETED = ['137', '140', '143'];

export function ending({ id }: JobAddress): Query<Ending> {
  const [job = id, task] = id.split(/[.-]/);
  return {
    script: assignments({ job }) + endingSh,
    parse({ stdout }) {
      // A job has a record for each time that it was started.
      const record = readRecords(stdout, 'jobnumber').findLast((each) => !task || each.get('taskid') === task);
      const status = /^\d+/.exec(record?.get('exit_status') ?? '')?.[0];
      return record && status ? { reason: reasonIn(record, status), exitStatus: positive(status) } : undefined;
    },
  };
}

function reasonIn(record: ReadonlyMap<string, string>, status: string): string {
  const [failure = '', description = ''] = (record.get('failed') ?? '').split(/\s*:\s*/);
  if (failure === OVER_A_LIMIT) {
    // One code stands for time, CPU time and memory. A queue's own limit is not in the record.
    const limit = parseTime(/\bh_rt=([\d:]+)/.exec(record.get('category') ?? '')?.[1]);
    if (limit === undefined) return 'it reached its walltime, or its limit on memory or CPU time';
    return parseFloat(record.get('ru_wallclock') ?? '') >= limit - 1
      ? 'it reached its walltime'
      : 'it reached its limit on memory or CPU time';
  }
  if (!RAN_TO_ITS_END.includes(failure)) return `Grid Engine failed it with code ${failure} (${description})`;
  if (STATUSES_WHEN_DELETED.includes(status)) return 'it was cancelled';
  return status === '0' ? 'its script ended' : `it failed with status ${status}`;
}
