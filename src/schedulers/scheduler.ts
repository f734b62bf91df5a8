import type { ComputeNode, Job, JobAddress, JobRequest, Preset, Queue } from '../base/batch';
import type { CommandOption } from '../base/commandLine';
import type { CommandResult } from '../base/host';

/** What the scheduler's history says of a job that is over. */
export interface Ending {
  readonly reason?: string | undefined;
  readonly joules?: number | undefined;
  /** Of its script. */
  readonly exitStatus?: number | undefined;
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
  /** For a detached command: a pattern for grep that finds the line in which it names its job. */
  readonly jobLine?: string;
}

export type Submission =
  | { readonly outcome: 'accepted'; readonly id: string; readonly destination?: string }
  /** A scheduler may report a failure and still make the job, which is then cancelled. */
  | { readonly outcome: 'refused'; readonly strayJob?: string }
  | { readonly outcome: 'unreachable' }
  /** The reply was lost, so the job may exist. */
  | { readonly outcome: 'uncertain' };

export type Variables = ReadonlyMap<string, string>;

/** The names of the environment variables that a scheduler's commands read. */
interface VariableNames {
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
  readonly options: readonly CommandOption[];
  readonly file?: string | undefined;
  readonly text?: string | undefined;
  /** The file that the job is named after. With none, the script is to be submitted as input. */
  readonly name?: string | undefined;
  readonly scriptArguments: readonly string[];
}

/** Why a script cannot be profiled, though the scheduler would take it. */
export interface Obstacle {
  readonly obstacle: string;
  readonly advice: string;
}

export const WINDOWS_LINE_ENDS: Obstacle = {
  obstacle: 'it has Windows line ends (CRLF), on which its job would fail',
  advice: 'Save it with LF line ends.',
};

type ScriptPlan =
  | {
      readonly directives: readonly string[];
      readonly options: readonly string[];
      /**
       * Lines of bash that run first in the job, and know `RP_ALLOCATION`. Where the scheduler would not start the script
       * by its #! line, they export `RP_INTERPRETER`: the quoted words that go before its path.
       */
      readonly header?: string;
      readonly destination?: string | undefined;
    }
  /** In the scheduler's own words. */
  | { readonly refusal: string }
  | Obstacle;

/** How a user's job script is submitted. The scheduler reads its directives itself. */
export interface JobScripts {
  readonly program: string;
  /** The endings that such scripts' names have, without the dot. */
  readonly extensions: readonly string[];
  /** The start of a directive, if a backslash at its end joins it to the next line. */
  readonly continuedDirective?: string;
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

interface JobIds {
  /** Finds an id in a submission's reply. It is also a pattern for grep -E. */
  readonly pattern: RegExp;
  /** The id as people write it. */
  shorten?(id: string): string;
  /** The id that the submission printed, for one that the list of jobs has added to. */
  asSubmitted?(id: string): string;
}

/** What our scripts need to know of the scheduler on a compute node. */
export interface InJob {
  /** The environment variable that holds the job's id. */
  readonly idVariable: string;
  /** The one that holds the node's name, where that may differ from the host's. */
  readonly nodeVariable?: string;
  /** A shell command that prints "left DURATION", and perhaps "used DURATION" to take off that. */
  timeQuery(hasDestination: boolean): string;
  /** A shell command that prints the joules that the job has used so far. */
  readonly energyQuery?: string;
  /** Bash that runs before a command of the user's, so that its launcher sees the whole job. */
  readonly prepare?: string;
}

/** Patterns for the words of `extraArguments` that say these things in the scheduler's own way. */
export interface OwnArguments {
  readonly tasks: RegExp;
  /** The number of nodes or of tasks. */
  readonly size: RegExp;
  readonly gpus: RegExp;
  /** The words without those that would win over a choice of nodes. */
  withoutShape?(words: readonly string[]): string[];
  /** The most nodes and time that the words ask for, where they say. Infinity stands for no limit that can be told. */
  extentOf(words: readonly string[]): Pick<JobRequest, 'nodes' | 'walltimeSeconds'>;
}

/** Builds a scheduler's commands and reads their output. It runs nothing itself. */
export interface Scheduler {
  readonly id: string;
  readonly title: string;
  /** A shell command that succeeds where this scheduler is in use, even while its server is down. */
  readonly detection: string;
  /** Of several that are found, the lowest is used. */
  readonly detectionOrder: number;
  readonly jobIds: JobIds;
  readonly inJob?: InJob;
  readonly ownArguments?: OwnArguments;
  /** Requests that Reserve… offers to start from. */
  readonly presets: readonly Preset[];
  /** The commands that `readCommand` reads. */
  readonly submitCommands: readonly string[];
  /** Its own words for a job that is refused because the user has too many. */
  readonly jobLimitRefusal?: RegExp;
  readonly variables?: VariableNames;
  readonly destinations?: Destinations;
  readonly jobScripts?: JobScripts;
  /** All of the user's jobs that are not over, and perhaps those that ended a moment ago. */
  readonly jobs: Query<Job[]>;
  readonly nodes: Query<ComputeNode[]>;
  readonly queues: Query<Queue[]>;
  /** The accounts that the user may charge. */
  readonly accounts?: Query<string[]>;

  ending?(job: JobAddress): Query<Ending>;

  launch(name: string, request: JobRequest): Launch;
  parseSubmission(result: CommandResult): Submission;
  /** The request that the words of a user's own command make. Throws a reason if they make none. */
  readCommand(words: readonly string[]): JobRequest;
  /** Whether the request keeps other users' jobs off its nodes. */
  isExclusive(request: JobRequest): boolean;
  /** The start of a command line that runs a program in a job from the login node, where the scheduler has one. */
  stepCommand?(job: JobAddress, node: string | undefined, purpose: 'tunnel' | 'terminal' | 'supervisor'): string[];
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
