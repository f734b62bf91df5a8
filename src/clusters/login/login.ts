import { onAbort } from '../../base/abort';
import type { Emitter } from '../../base/emitter';
import { silentPrompter, type Prompter } from '../../base/environment';
import { Problem } from '../../base/problem';
import { resolveChain } from '../../ssh/config/chain';
import { connect, connectLocally, isThisComputer, type HopReport } from '../../ssh/connect';
import type { Connection } from '../../ssh/connection';
import { Keyring } from '../../ssh/keys/keyring';
import type { ConnectOptions } from '../../ssh/login';
import type { ClusterContext } from '../config/config';
import { SharedLogin, type Trigger } from './trigger';

const COSTLY_LOGIN_PATIENCE_SECONDS = 120;

/** The single SSH login to a cluster that everything in this window shares. */
export class ClusterLogin {
  /** The hops that the latest login has reached. */
  reachedHops: readonly HopReport[] = [];
  private readonly keyring = new Keyring();
  private readonly loggingIn = new SharedLogin<Connection>();
  /** Kept even if the node turns out to be of no use, since it may have cost a one-time code. */
  private connection: Connection | undefined;
  private hasPrompted = false;

  constructor(
    private readonly cluster: ClusterContext,
    private readonly changed: Emitter,
  ) {}

  async open(signal: AbortSignal, trigger: Trigger = 'user'): Promise<Connection> {
    if (this.connection) return this.connection;
    // Merely trying could send a push to the user's phone, or count as a failed login.
    if (trigger === 'background' && (this.hasPrompted || (await this.cluster.memory.loginPrompts.get()))) {
      throw new Problem('login-needed', { place: this.cluster.config.name });
    }
    return this.loggingIn.join(
      signal,
      trigger,
      async (shared) => this.connection ?? this.walkChain(this.connectOptions(shared, trigger)),
    );
  }

  connectOptions(signal: AbortSignal, trigger: Trigger): ConnectOptions {
    const { computer, environment } = this.cluster;
    const isQuiet = trigger === 'background';
    return {
      keyring: this.keyring,
      computer,
      log: environment.log,
      prompter: isQuiet ? silentPrompter : environment.prompter,
      isQuiet,
      extraPatienceSeconds: () => (this.hasPrompted ? COSTLY_LOGIN_PATIENCE_SECONDS : 0),
      signal,
    };
  }

  close(): void {
    this.connection?.close();
  }

  private async walkChain(options: ConnectOptions): Promise<Connection> {
    const prompter: Prompter = {
      confirm: (...question) => options.prompter.confirm(...question),
      ask: (...question) => {
        this.hasPrompted = true;
        return options.prompter.ask(...question);
      },
    };
    const { config, computer } = this.cluster;
    this.reachedHops = [];
    if (!options.isQuiet) this.hasPrompted = false;
    const hops = await resolveChain(config.host, computer, options.signal);
    const localHop = (await isThisComputer(config.host, computer)) && hops.at(-1);
    const connection = localHop
      ? connectLocally(localHop, computer)
      : await connect(hops, { ...options, prompter }, (report) => {
          this.reachedHops = [...this.reachedHops, report];
          this.changed.fire();
        });

    this.connection = connection;
    onAbort(connection.closed, () => {
      options.log.info(`Disconnected from ${this.cluster.config.name}`);
      this.connection = undefined;
      this.changed.fire();
    });
    await this.cluster.memory.loginPrompts.set(this.hasPrompted);
    return connection;
  }
}
