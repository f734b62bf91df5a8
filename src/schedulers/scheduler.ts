import type { CommandResult } from '../base/host';
import type { Option } from '../base/options';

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
  /** For a queue that refuses batch jobs. */
  readonly isInteractive?: true | undefined;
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

/** What the scheduler's history says of a job that is over. */
export interface Ending {
  readonly reason?: string | undefined;
  readonly joules?: number | undefined;
  /** Of its script. */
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

export interface Query<T> {
  readonly script: string;
  /** Undefined when the scheduler gave no usable answer, which is never the same as an empty one. */
  parse(result: CommandResult): T | undefined;
}

/** A command that starts a job's script. */
export interface Launch {
  readonly command: readonly string[];
  /**
   * A batch command reads the script and returns. The others are given its path and last as long as
   * the job: a detached one on its own, and one that needs a terminal only while the login lasts.
   */
  readonly mode: 'batch' | 'detached' | 'terminal';
  /** A shell command that cancels the job if its terminal hangs up. */
  readonly onHangUp?: string;
  /** Shell lines for the top of the job's script. */
  readonly header?: string;
}

export type Submission =
  | { readonly outcome: 'accepted'; readonly id: string; readonly destination?: string }
  | { readonly outcome: 'refused' | 'unreachable' }
  /** The reply was lost, so the job may exist. */
  | { readonly outcome: 'uncertain' };

export type Variables = ReadonlyMap<string, string>;

/** The names of the environment variables that a scheduler's commands read. */
export interface VariableNames {
  /** Those that say where its server is. They hold no secret. */
  readonly server: RegExp;
  /** Those that people set for their jobs, perhaps in a file that only a terminal reads. It is also a pattern for grep. */
  readonly inTerminal?: RegExp;
  /** Those that stand for options. They are meant for the user's commands, and not for our queries and steps. */
  readonly options?: RegExp;
  /** The options that would keep a submission from making one job and returning. */
  readonly unfitToSubmit?: RegExp;
}

/** For a scheduler whose login nodes may serve several clusters. */
export interface Destinations {
  /** Those that `request` may go to, with commas between them. Undefined means the login node's own. */
  of(request: JobRequest, variables: Variables): string | undefined;
  /** Like `Scheduler.jobs`, for those destinations. */
  jobs(destinations: string): Query<Job[]>;
  /** A shell line after which the lists of nodes and queues are those of the first of `destinations`. */
  select(destinations: string): string;
}

/** What the user's own sbatch or qsub was given. With neither `file` nor `text`, the script is its input. */
export interface ScriptCall {
  readonly options: readonly Option[];
  readonly file?: string | undefined;
  readonly text?: string | undefined;
  /** The file that the job is named after. With none, the script is to be submitted as input. */
  readonly name?: string | undefined;
  readonly scriptArguments: readonly string[];
}

export type ScriptPlan =
  | {
      readonly directives: readonly string[];
      readonly options: readonly string[];
      readonly destination?: string | undefined;
    }
  /** In the scheduler's own words. */
  | { readonly refusal: string }
  /** Why it cannot be profiled, though the scheduler would take it. */
  | { readonly obstacle: string; readonly advice: string };

/** How a user's job script is submitted. The scheduler reads its directives itself. */
export interface JobScripts {
  readonly program: string;
  /** Throws a reason for arguments that make no sense. */
  readCall(args: readonly string[]): ScriptCall;
  /** The arguments with which the program only says what it has read. */
  dryRun?(args: readonly string[]): string[];
  /** `defaults` fill in what the script leaves out, and `overrides` win over it. The call's own options win over all. */
  plan(
    call: ScriptCall,
    script: { readonly header: string; readonly hasCarriageReturns: boolean; readonly dryRun: string },
    defaults: JobRequest,
    overrides: JobRequest,
  ): ScriptPlan;
}

/** Builds a scheduler's commands and reads their output. It runs nothing itself. */
export interface Scheduler {
  readonly id: string;
  readonly title: string;
  /** A shell command that succeeds where this scheduler is in use, even while its server is down. */
  readonly detection: string;
  readonly variables?: VariableNames;
  readonly destinations?: Destinations;
  readonly jobScripts?: JobScripts;
  /** All of the user's jobs that are not over, and perhaps those that ended a moment ago. */
  readonly jobs: Query<Job[]>;
  readonly nodes: Query<ComputeNode[]>;
  readonly queues: Query<Queue[]>;
  /** The accounts that the user may charge. */
  readonly accounts?: Query<string[]>;
  /** A shell command for inside a job. It prints "left DURATION", and perhaps "used DURATION" to take off that. */
  timeQuery?(hasDestination: boolean): string;
  ending?(job: JobAddress): Query<Ending>;

  launch(name: string, request: JobRequest): Launch;
  parseSubmission(result: CommandResult): Submission;
  /** The request that the words of a user's own command make. Throws a reason if they make none. */
  readCommand(words: readonly string[]): JobRequest;
  /** Whether the request keeps other users' jobs off its nodes. */
  isExclusive(request: JobRequest): boolean;
  /** The start of a command line that runs a program in a job from the login node, where the scheduler has one. */
  stepCommand?(job: JobAddress, node: string | undefined, purpose: 'carrier' | 'terminal' | 'supervisor'): string[];
  cancelCommand(job: JobAddress): string[];
  /** True also when the job was gone already. */
  isCancelled(result: CommandResult): boolean;
}

/** A flag with its value, or nothing when there is no value. */
export function flag(name: string, value: string | number | undefined): string[] {
  return value === undefined || value === '' ? [] : [name, String(value)];
}

/** Zero, and words such as "n/a" or "UNLIMITED", are no reading. */
export function positive(text: string | undefined): number | undefined {
  const number = Number(text);
  return Number.isFinite(number) && number > 0 ? number : undefined;
}
