import { thisComputer } from '../../base/computer';
import { Emitter } from '../../base/emitter';
import type { Environment, Logger } from '../../base/environment';
import { Problem } from '../../base/problem';
import { digestOf } from '../../base/text';
import { releasePending } from '../../clusters/allocations/pendingReleases';
import type { ClusterConfig, ClusterContext } from '../../clusters/config/config';
import type { Poller } from '../../clusters/jobs/poller';
import type { Snapshot } from '../../clusters/jobs/snapshot';
import { readLoginEnvironment } from '../../clusters/login/environment';
import { ClusterLogin } from '../../clusters/login/login';
import { SharedLogin, type Trigger } from '../../clusters/login/trigger';
import { LoginNode } from '../../clusters/loginNode';
import { collectors } from '../../profilers';
import { isBatchSystem } from '../../schedulers';
import type { Connection } from '../../ssh/connection';
import { secretsOf, type ClusterSecrets } from '../state';

const loginSettings = ({ scheduler, loginSetup }: ClusterConfig): string => digestOf([scheduler, loginSetup]);

/** One of the user's clusters, whether or not it is connected. */
export class Cluster implements ClusterContext {
  private readonly changed = new Emitter();
  /** Fires when the connection, a hop on the way to it, or the allocations change. */
  readonly onDidChange = this.changed.on;
  readonly collectors = collectors;
  readonly login = new ClusterLogin(this, this.changed);

  private readonly connecting = new SharedLogin<LoginNode>();
  private reached: LoginNode | undefined;
  /** A digest of the settings that the login node's environment was read with. */
  private loginSettingsRead = '';

  constructor(
    public config: ClusterConfig,
    readonly environment: Environment,
    readonly computer = thisComputer(),
  ) {}

  get name(): string {
    return this.config.name;
  }

  get log(): Logger {
    return this.environment.log;
  }

  get memory(): ClusterSecrets {
    return secretsOf(this.environment, this.config);
  }

  get isConnected(): boolean {
    return this.reached?.isConnected ?? false;
  }

  /** As it was last reached, for work that must not log in. */
  get loginNode(): LoginNode {
    if (!this.reached) throw new Problem('connection-lost', { place: this.name });
    return this.reached;
  }

  /** Undefined while it is not connected. */
  get schedulerTitle(): string | undefined {
    return this.isConnected ? this.loginNode.scheduler.title : undefined;
  }

  /** False for a host that is known to run tools itself. */
  get hasScheduler(): boolean {
    return isBatchSystem(this.isConnected ? this.loginNode.scheduler.id : this.config.scheduler);
  }

  /** The last good list of its jobs. */
  get snapshot(): Snapshot | undefined {
    return this.reached?.poller.latest;
  }

  /** The last query about its jobs, if the scheduler did not answer it. */
  get pollFailure(): Poller['failure'] {
    return this.reached?.poller.failure;
  }

  /** Logs in and finds the scheduler, unless that is done. */
  async connect(signal: AbortSignal, trigger: Trigger = 'user'): Promise<LoginNode> {
    if (this.isConnected && this.loginSettingsRead === loginSettings(this.config) && !this.connecting.isUnderWay)
      return this.loginNode;
    return this.connecting.join(signal, trigger, async (shared) => {
      const loginNode = await this.readLoginNode(await this.login.open(shared, trigger), shared);
      await releasePending(loginNode, shared);
      return loginNode;
    });
  }

  /** For a command that is done, before it disconnects. `onWait` hears of the processes that still use its login. */
  awaitBorrowers(onWait: (borrowers: readonly string[]) => void, signal: AbortSignal): Promise<void> {
    return this.login.awaitBorrowers(onWait, signal);
  }

  disconnect(): void {
    this.login.close();
  }

  private async readLoginNode(connection: Connection, signal: AbortSignal): Promise<LoginNode> {
    const { config } = this;
    const environment = await readLoginEnvironment(connection, config, signal);
    connection.closed.throwIfAborted();
    this.reached ??= new LoginNode(this, this.login, environment, this.connect.bind(this), this.changed);
    this.reached.environment = environment;
    this.loginSettingsRead = loginSettings(config);
    this.log.info(`${this.name} uses ${environment.scheduler.title}`);
    this.changed.fire();
    return this.reached;
  }
}
