import { onAbort } from '../../base/abort';
import type { Emitter } from '../../base/emitter';
import { silentPrompter, type Prompter, type Sharing } from '../../base/environment';
import { messageOf, Problem } from '../../base/problem';
import { resolveChain } from '../../ssh/config/chain';
import type { Hop } from '../../ssh/config/hop';
import { connect, connectLocally, isThisComputer, type HopReport } from '../../ssh/connect';
import type { Connection } from '../../ssh/connection';
import { Keyring } from '../../ssh/keys/keyring';
import type { ConnectOptions } from '../../ssh/login';
import { borrowLogin, type BorrowedLogin } from '../../ssh/sharing/borrow';
import { describeHolder } from '../../ssh/sharing/holder';
import { Lender } from '../../ssh/sharing/lender';
import type { ClusterContext } from '../config/config';
import { SharedLogin, type Trigger } from './trigger';

const COSTLY_LOGIN_PATIENCE_SECONDS = 120;

/** The single SSH login to a cluster that everything in this window shares. It may be borrowed from another process. */
export class ClusterLogin {
  /** The hops that the latest login has reached. */
  reachedHops: readonly HopReport[] = [];
  /** The window or command that the latest login was borrowed from, in words. */
  lender: string | undefined;
  private readonly keyring = new Keyring();
  private readonly loggingIn = new SharedLogin<Connection>();
  /** Kept even if the node turns out to be of no use, since it may have cost a one-time code. */
  private connection: Connection | undefined;
  private lending: Lender | undefined;
  private hasPrompted = false;

  constructor(
    private readonly cluster: ClusterContext,
    private readonly changed: Emitter,
  ) {}

  async open(signal: AbortSignal, trigger: Trigger = 'user'): Promise<Connection> {
    if (this.connection) return this.connection;
    return this.loggingIn.join(
      signal,
      trigger,
      async (shared) => this.connection ?? this.borrowOrLogIn(this.connectOptions(shared, trigger)),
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

  /** Lends the login no further, and resolves when closing it would break no borrower's work, or `signal` aborts. */
  async awaitBorrowers(onWait: (borrowers: readonly string[]) => void, signal: AbortSignal): Promise<void> {
    await this.lending?.drain((borrowers) => onWait(borrowers.map(describeHolder)), signal);
  }

  private async borrowOrLogIn(options: ConnectOptions): Promise<Connection> {
    const { config, computer, memory, environment } = this.cluster;
    let resolving: Promise<Hop[]> | undefined;
    const resolveHops = (): Promise<Hop[]> => (resolving ??= resolveChain(config.host, computer, options.signal));
    this.reachedHops = [];
    this.lender = undefined;

    const isLocal = await isThisComputer(config.host, computer);
    const sharing = isLocal ? undefined : environment.sharing;
    const borrowed = sharing && (await borrowLogin(resolveHops, sharing, options));
    if (borrowed) return this.keepBorrowed(borrowed);

    // Merely trying could send a push to the user's phone, or count as a failed login.
    if (options.isQuiet && (this.hasPrompted || (await memory.loginPrompts.get())))
      throw new Problem('login-needed', { place: config.name });
    this.hasPrompted = false;
    const hops = await resolveHops();
    const localHop = isLocal && hops.at(-1);
    const connection = localHop ? connectLocally(localHop, computer) : await this.walkChain(hops, options);
    this.keep(connection);
    await memory.loginPrompts.set(this.hasPrompted);
    if (sharing) await this.lend(connection, hops, sharing);
    return connection;
  }

  private walkChain(hops: readonly Hop[], options: ConnectOptions): Promise<Connection> {
    const prompter: Prompter = {
      confirm: (...question) => options.prompter.confirm(...question),
      ask: (...question) => {
        this.hasPrompted = true;
        return options.prompter.ask(...question);
      },
    };
    return connect(hops, { ...options, prompter }, (report) => {
      this.reachedHops = [...this.reachedHops, report];
      this.changed.fire();
    });
  }

  private async keepBorrowed({ connection, lender, reachedHops, hasPrompted }: BorrowedLogin): Promise<Connection> {
    this.lender = describeHolder(lender);
    this.reachedHops = reachedHops;
    this.hasPrompted = hasPrompted;
    this.keep(connection);
    this.changed.fire();
    // Only a prompt is remembered. A lender that had none may have an agent or an unlocked key that this process lacks.
    if (hasPrompted) await this.cluster.memory.loginPrompts.set(true);
    return connection;
  }

  private keep(connection: Connection): void {
    this.connection = connection;
    onAbort(connection.closed, () => {
      this.cluster.environment.log.info(`Disconnected from ${this.cluster.config.name}`);
      this.connection = undefined;
      this.changed.fire();
    });
  }

  private async lend(connection: Connection, hops: readonly Hop[], sharing: Sharing): Promise<void> {
    const { reachedHops, hasPrompted, keyring } = this;
    const { config, computer, environment } = this.cluster;
    const { log } = environment;
    // A command would have to wait for its borrowers before it exits, so it lends only a login that has cost a prompt.
    if (sharing.kind !== 'window' && !hasPrompted) return;
    try {
      this.lending = await Lender.start(
        { connection, hops, reachedHops, hasPrompted, keyring, log },
        sharing,
        computer,
      );
    } catch (error) {
      log.warn(`The login to ${config.name} is not lent to other windows and commands: ${messageOf(error)}`);
    }
  }
}
