import type { Emitter } from '../base/emitter';
import type { Logger } from '../base/environment';
import type { CommandResult } from '../base/host';
import { Problem } from '../base/problem';
import type { Scheduler } from '../schedulers/scheduler';
import type { Connection } from '../ssh/connection';
import type { ClusterConfig, ClusterContext } from './config/config';
import { Poller } from './jobs/poller';
import type { LoginEnvironment, LoginShell } from './login/environment';
import type { ClusterLogin } from './login/login';
import type { Trigger } from './login/trigger';

const GATE_SHUT = '/shut/';

/**
 * What connecting to a cluster gives. It outlasts a dropped connection: until `reconnect`, whatever needs the cluster
 * rejects with "connection-lost".
 */
export class LoginNode implements LoginShell {
  readonly poller: Poller;
  /** The names of allocations whose submission was cut off by a drop. If one turns up, it is this client's own. */
  readonly interruptedSubmissions = new Set<string>();
  /** By the name of an allocation that a terminal holds: resolves once that has closed, and its last words are saved. */
  readonly heldTerminals = new Map<string, Promise<unknown>>();

  constructor(
    readonly cluster: ClusterContext,
    readonly login: ClusterLogin,
    /** It is replaced at each new login. */
    public environment: LoginEnvironment,
    readonly reconnect: (signal: AbortSignal, trigger: Trigger) => Promise<unknown>,
    changed: Emitter,
  ) {
    this.poller = new Poller(this, changed);
  }

  get config(): ClusterConfig {
    return this.cluster.config;
  }

  get name(): string {
    return this.config.name;
  }

  get log(): Logger {
    return this.cluster.environment.log;
  }

  get scheduler(): Scheduler {
    return this.environment.scheduler;
  }

  get isConnected(): boolean {
    return !this.environment.connection.closed.aborted;
  }

  get connection(): Connection {
    if (!this.isConnected) throw new Problem('connection-lost', { place: this.name });
    return this.environment.connection;
  }

  destinationsOf(request = this.config.request): string | undefined {
    return this.scheduler.destinations?.of(request, this.environment.variables);
  }

  /** A view of this node that runs the script `gate` before each other script, and rejects if `gate` fails. */
  after(gate: string): LoginNode {
    const run = async (script: string, signal?: AbortSignal): Promise<CommandResult> => {
      const result = await this.run(`(${gate}\n) || { printf ${GATE_SHUT}; exit; }\n${script}`, signal);
      if (result.stdout === GATE_SHUT) throw new Error('What the script has waited for did not come');
      return result;
    };
    return Object.assign(Object.create(this) as LoginNode, { run });
  }

  async run(script: string, signal?: AbortSignal): Promise<CommandResult> {
    return this.connection.run(this.environment.preamble + script, signal && { signal });
  }
}
