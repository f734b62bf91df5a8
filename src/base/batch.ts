// The words of batch systems, which schedulers and front ends share.

/** What to reserve. Anything left out is the site's default. */
export interface JobRequest {
  readonly queue?: string | undefined;
  readonly account?: string | undefined;
  readonly walltimeSeconds?: number | undefined;
  readonly nodes?: number | undefined;
  /** Over all nodes. */
  readonly tasks?: number | undefined;
  /** On each node. */
  readonly gpus?: number | undefined;
  readonly features: readonly string[];
  readonly extraArguments: readonly string[];
  /** One node, by name. */
  readonly node?: string | undefined;
  /** For a queue that refuses batch jobs. When it is left out, such a refusal leads to an interactive job. */
  readonly isInteractive?: boolean | undefined;
}

export const SITE_DEFAULTS: JobRequest = { features: [], extraArguments: [] };

/** A request with a name. */
export interface Preset {
  readonly name: string;
  readonly request: JobRequest;
  /** The ssh alias of a site where this request works with no settings at all. */
  readonly alias?: string;
}

export type JobState = 'queued' | 'held' | 'running' | 'ended';

/** How the scheduler's commands name a job. */
export interface JobAddress {
  readonly id: string;
  /** Where a login node serves several clusters, the one that has the job: Slurm's -M, or the server of a PBS queue. */
  readonly destination?: string | undefined;
  /** Its own number, where `id` names it as a part of an array or of a heterogeneous job. */
  readonly number?: string | undefined;
}

export interface Job extends JobAddress {
  readonly name: string;
  readonly state: JobState;
  /** The first of its nodes. */
  readonly node?: string | undefined;
  /** Over all of its nodes, where the scheduler says. */
  readonly cpus?: number | undefined;
  /** The path of the script that was submitted, where the scheduler says. */
  readonly script?: string | undefined;
  readonly secondsLeft?: number | undefined;
  /** Why it is waiting, or why it ended. */
  readonly reason?: string | undefined;
  /** The scheduler's estimate, in milliseconds since 1970. */
  readonly startsAt?: number | undefined;
  /** It waits for something that the cluster will never have. */
  readonly isHopeless?: boolean;
  /** It waits for something that is out of service, such as a file system. */
  readonly isBlocked?: boolean;
  /** It has ended, but still holds its nodes and its place in the queue. */
  readonly isLeaving?: boolean;
  /** Of its script, once that has ended. */
  readonly exitStatus?: number | undefined;
}

export type NodeState = 'free' | 'partial' | 'busy' | 'offline' | 'down' | 'unknown';

export interface ComputeNode {
  readonly name: string;
  readonly state: NodeState;
  readonly cpus: number;
  readonly memoryMib?: number | undefined;
  readonly gpus: number;
  /** Each in the form in which a request can ask for it. */
  readonly features: readonly string[];
  /** Empty where nodes do not belong to queues. */
  readonly queues: readonly string[];
  /** The administrator's text. */
  readonly note?: string | undefined;
  readonly watts?: number | undefined;
  readonly averageWatts?: number | undefined;
}

export interface Queue {
  readonly name: string;
  readonly isDefault: boolean;
  /** Why a job that is sent to it would be refused, or would not start. */
  readonly obstacle?: string | undefined;
  readonly maxWalltimeSeconds?: number | undefined;
  readonly maxNodes?: number | undefined;
}
