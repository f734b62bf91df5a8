import type { CommandResult } from '../base/host';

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
}

export type JobState = 'queued' | 'held' | 'running' | 'ended';

export interface Job {
  readonly id: string;
  readonly name: string;
  readonly state: JobState;
  /** The node that runs the job's script. */
  readonly node?: string | undefined;
  readonly secondsLeft?: number | undefined;
  /** Why it is waiting, or why it ended. */
  readonly reason?: string | undefined;
}

export type NodeState = 'free' | 'partial' | 'busy' | 'offline' | 'down' | 'unknown';

export interface ComputeNode {
  readonly name: string;
  readonly state: NodeState;
  readonly cpus: number;
  readonly features: readonly string[];
  /** The administrator's text. */
  readonly note?: string | undefined;
}

export interface Query<T> {
  readonly script: string;
  /** Undefined when the scheduler gave no usable answer, which is never the same as an empty one. */
  parse(result: CommandResult): T | undefined;
}

export type Submission =
  | { readonly outcome: 'accepted'; readonly id: string }
  | { readonly outcome: 'refused' | 'unreachable' }
  /** The reply was lost, so the job may exist. */
  | { readonly outcome: 'uncertain' };

/** Builds a scheduler's commands and reads their output. It runs nothing itself. */
export interface Scheduler {
  readonly id: string;
  readonly title: string;
  /** A shell command that succeeds where this scheduler is in use, even while its server is down. */
  readonly detection: string;
  /** All of the user's jobs, those that ended a moment ago included. */
  readonly jobs: Query<Job[]>;
  readonly nodes: Query<ComputeNode[]>;
  /** Reads the job's script from standard input. */
  submitCommand(name: string, request: JobRequest): string[];
  /** Whether the request keeps other users' jobs off its nodes. */
  isExclusive(request: JobRequest): boolean;
  parseSubmission(result: CommandResult): Submission;
  /** The start of a command line that runs a program in a job from the login node, where the scheduler has one. */
  stepCommand?(id: string, node: string, purpose: 'carrier' | 'terminal'): string[];
  cancelCommand(id: string): string[];
  /** True also when the job was gone already. */
  isCancelled(result: CommandResult): boolean;
}

/** A flag with its value, or nothing when there is no value. */
export function flag(name: string, value: string | number | undefined): string[] {
  return value === undefined || value === '' ? [] : [name, String(value)];
}
