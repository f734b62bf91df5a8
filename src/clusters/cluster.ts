import { onAbort } from '../base/abort';
import { thisComputer } from '../base/computer';
import { digestOf } from '../base/digest';
import { Emitter } from '../base/emitter';
import { silentPrompter, type Environment, type Prompter } from '../base/environment';
import type { CommandResult } from '../base/host';
import { Problem } from '../base/problem';
import { none } from '../schedulers/none';
import type { JobRequest, Scheduler } from '../schedulers/scheduler';
import { resolveChain } from '../ssh/config/chain';
import { connect, connectLocally, isThisComputer, type HopReport } from '../ssh/connect';
import type { Connection } from '../ssh/connection';
import { Keyring } from '../ssh/keys/keyring';
import type { ConnectOptions } from '../ssh/login';
import type { ClusterConfig } from './config';
import { SharedLogin, type Initiative } from './initiative';
import { readLoginEnvironment, type LoginEnvironment } from './loginEnvironment';
import { releasePending } from './pendingReleases';
import { Poller } from './poller';

/** A login, with what was found on the node that it led to. An alias may lead to another each time. */
export interface LoginNode extends LoginEnvironment {
  readonly connection: Connection;
  /** Of the allocations that run here. A cluster's login nodes share one; workstations with one home do not. */
  readonly key: string;
  /** Stands for the settings that it was surveyed with. */
  readonly settings: string;
}

const COSTLY_LOGIN_PATIENCE_SECONDS = 120;

const surveySettings = ({ scheduler, loginSetup }: ClusterConfig): string => digestOf([scheduler, loginSetup]);

/** One cluster, and the single login to it that everything in this window shares. */
export class Cluster {
  private readonly changed = new Emitter();
  /** Fires when the connection, a hop on the way to it, or the allocations change. */
  readonly onDidChange = this.changed.on;
  readonly poller = new Poller(this, this.changed);
  /** The hops that the latest login has reached. */
  reachedHops: readonly HopReport[] = [];

  private readonly keyring = new Keyring();
  private readonly loggingIn = new SharedLogin<Connection>();
  private readonly surveying = new SharedLogin<void>();
  /** Kept even if the node turns out to be of no use, since it may have cost a one-time code. */
  private login: Connection | undefined;
  private surveyed: LoginNode | undefined;
  private hasPrompted = false;

  constructor(
    public config: ClusterConfig,
    readonly environment: Environment,
    readonly computer = thisComputer(),
  ) {}

  get name(): string {
    return this.config.name;
  }

  get isConnected(): boolean {
    return this.surveyed !== undefined;
  }

  get loginNode(): LoginNode {
    if (!this.surveyed) throw new Problem('connection-lost', { place: this.name });
    return this.surveyed;
  }

  get connection(): Connection {
    return this.loginNode.connection;
  }

  get scheduler(): Scheduler {
    return this.loginNode.scheduler;
  }

  /** Where the login node serves several clusters, those that `request` may go to. */
  destinationsOf(request: JobRequest = this.config.request): string | undefined {
    return this.scheduler.destinations?.of(request, this.loginNode.variables);
  }

  /** Logs in and finds the scheduler, unless that is done. */
  async connect(signal: AbortSignal, initiative: Initiative = 'user'): Promise<void> {
    if (this.surveyed?.settings === surveySettings(this.config) && !this.surveying.isUnderWay) return;
    await this.surveying.join(signal, initiative, async (shared) => {
      await this.survey(await this.logIn(shared, initiative), shared);
      await releasePending(this, shared);
    });
  }

  async logIn(signal: AbortSignal, initiative: Initiative = 'user'): Promise<Connection> {
    if (this.login) return this.login;
    // Merely trying could send a push to the user's phone, or count as a failed login.
    if (
      initiative === 'background' &&
      (this.hasPrompted || (await this.environment.secrets.get(this.promptsKey)) === 'yes')
    ) {
      throw new Problem('login-needed', { place: this.name });
    }
    return this.loggingIn.join(
      signal,
      initiative,
      async (shared) => this.login ?? this.walkChain(this.connectOptions(shared, initiative)),
    );
  }

  connectOptions(signal: AbortSignal, initiative: Initiative): ConnectOptions {
    const { keyring, computer, environment } = this;
    const isQuiet = initiative === 'background';
    return {
      keyring,
      computer,
      log: environment.log,
      prompter: isQuiet ? silentPrompter : environment.prompter,
      isQuiet,
      extraPatienceSeconds: () => (this.hasPrompted ? COSTLY_LOGIN_PATIENCE_SECONDS : 0),
      signal,
    };
  }

  disconnect(): void {
    this.login?.close();
  }

  /** Runs a script on the login node, where it can use the scheduler's commands. */
  async run(script: string, signal?: AbortSignal): Promise<CommandResult> {
    const { connection, preamble } = this.loginNode;
    return connection.run(preamble + script, signal && { signal });
  }

  /** Whether the last login asked for anything, which a new window has to know before it tries one. */
  private get promptsKey(): string {
    return `login-prompts.v1:${this.config.host}`;
  }

  private async walkChain(options: ConnectOptions): Promise<Connection> {
    const prompter: Prompter = {
      confirm: (...question) => options.prompter.confirm(...question),
      ask: (...question) => {
        this.hasPrompted = true;
        return options.prompter.ask(...question);
      },
    };
    this.reachedHops = [];
    if (!options.isQuiet) this.hasPrompted = false;
    const hops = await resolveChain(this.config.host, this.computer, options.signal);
    const localHop = (await isThisComputer(this.config.host, this.computer)) && hops.at(-1);
    const connection = localHop
      ? connectLocally(localHop, this.computer)
      : await connect(hops, { ...options, prompter }, (report) => {
          this.reachedHops = [...this.reachedHops, report];
          this.changed.fire();
        });

    this.login = connection;
    onAbort(connection.closed, () => {
      options.log.info(`Disconnected from ${this.name}`);
      this.login = this.surveyed = undefined;
      this.changed.fire();
    });
    await this.environment.secrets.store(this.promptsKey, this.hasPrompted ? 'yes' : 'no');
    return connection;
  }

  private async survey(connection: Connection, signal: AbortSignal): Promise<void> {
    const { config } = this;
    const found = await readLoginEnvironment(connection, config, signal);
    connection.closed.throwIfAborted();

    const { scheduler, machine } = found;
    const key = digestOf([none.id, scheduler === none ? machine?.split(' ')[1] : scheduler.id]);
    this.surveyed = { ...found, connection, key, settings: surveySettings(config) };
    this.environment.log.info(`${this.name} uses ${scheduler.title}`);
    this.changed.fire();
  }
}
