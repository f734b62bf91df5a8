import { onAbort } from '../base/abort';
import { Emitter } from '../base/emitter';
import { silentPrompter, type Environment, type Prompter } from '../base/environment';
import type { CommandResult } from '../base/host';
import { Problem } from '../base/problem';
import { SharedTask } from '../base/sharedTask';
import { detection, type DetectedScheduler } from '../schedulers';
import type { Scheduler } from '../schedulers/scheduler';
import { connect, type ConnectOptions } from '../ssh/connect';
import type { Connection } from '../ssh/connection';
import { Keyring } from '../ssh/keyring';
import type { ClusterConfig } from './config';
import { Poller } from './poller';

interface Login extends DetectedScheduler {
  readonly connection: Connection;
}

/** Whether the user has just asked for this, and so expects to be prompted. */
export type Initiative = 'user' | 'background';

/** One cluster, and the single login to it that everything in this window shares. */
export class Cluster {
  private readonly changed = new Emitter();
  /** Fires when the connection or the allocations change. */
  readonly onDidChange = this.changed.on;
  readonly poller = new Poller(this, this.changed);

  private readonly keyring = new Keyring();
  private readonly loggingIn = new SharedTask<void>();
  private login: Login | undefined;
  private hasPrompted = false;

  constructor(
    public config: ClusterConfig,
    readonly environment: Environment,
  ) {}

  get name(): string {
    return this.config.name;
  }

  get isConnected(): boolean {
    return this.login !== undefined;
  }

  get connection(): Connection {
    return this.currentLogin.connection;
  }

  get scheduler(): Scheduler {
    return this.currentLogin.scheduler;
  }

  async connect(signal: AbortSignal, initiative: Initiative = 'user'): Promise<void> {
    if (this.login) return;
    await this.loggingIn.join(signal, (shared) => this.logIn(this.connectOptions(shared, initiative)));
  }

  connectOptions(signal: AbortSignal, initiative: Initiative): ConnectOptions {
    // Merely trying could send a push to the user's phone, or count as a failed login.
    if (initiative === 'background' && this.hasPrompted) throw new Problem('login-needed', { place: this.name });

    const asker = initiative === 'user' ? this.environment.prompter : silentPrompter;
    const prompter: Prompter = {
      confirm: (...question) => asker.confirm(...question),
      ask: (...question) => {
        this.hasPrompted = true;
        return asker.ask(...question);
      },
    };
    return { keyring: this.keyring, prompter, log: this.environment.log, signal };
  }

  disconnect(): void {
    this.login?.connection.close();
  }

  /** Runs a script on the login node, where it can use the scheduler's commands. */
  async run(script: string, signal?: AbortSignal): Promise<CommandResult> {
    const { connection, preamble } = this.currentLogin;
    return connection.run(preamble + script, signal && { signal });
  }

  private get currentLogin(): Login {
    if (!this.login) throw new Problem('connection-lost', { place: this.name });
    return this.login;
  }

  private async logIn(options: ConnectOptions): Promise<void> {
    const connection = await connect(this.config.host, options);
    try {
      const query = detection(this.config.scheduler);
      const detected = query.parse(await connection.run(query.script, { signal: options.signal, inLoginShell: true }));
      if (!detected) throw new Problem('scheduler-missing', { place: this.name });
      this.login = { ...detected, connection };
    } catch (error) {
      connection.close();
      throw error;
    }

    options.log.info(`${this.name} uses ${this.login.scheduler.title}`);
    onAbort(connection.closed, () => {
      options.log.info(`Disconnected from ${this.name}`);
      this.login = undefined;
      this.changed.fire();
    });
    this.changed.fire();
  }
}
