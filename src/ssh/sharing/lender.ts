import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type Socket } from 'node:net';
import { onAbort } from '../../base/abort';
import type { Computer } from '../../base/computer';
import type { Sharing } from '../../base/environment';
import { listenPrivately, removeSocket } from './address';
import { toFailure } from './failure';
import { greetBorrower } from './handshake';
import { describeHolder, type Holder } from './holder';
import { Loan, type LentLogin } from './loan';
import { readMessage, writeMessage } from './messages';
import { chainOf, Offers } from './offers';
import type { BorrowRequest, Call, LoanTerms } from './protocol';

const HANDSHAKE_MS = 30_000;
const IDLE_CHECK_MS = 500;

/** Lets the user's other windows and commands use a login, for as long as it lasts. */
export class Lender {
  private readonly secret = randomBytes(32).toString('hex');
  private readonly server = createServer((socket) => void this.admit(socket));
  /** The sockets that no loan has taken over yet. */
  private readonly newSockets = new Set<Socket>();
  private readonly loans = new Map<number, Loan>();
  private lastLoanId = 0;
  private isDraining = false;

  private constructor(private readonly login: LentLogin) {}

  static async start(login: LentLogin, { directory, kind }: Sharing, computer: Computer): Promise<Lender> {
    const lender = new Lender(login);
    const { server, secret } = lender;
    const offers = new Offers(directory, computer);
    await offers.prepare();
    const address = await listenPrivately(server, directory, computer);
    // Running out of file descriptors costs one borrower, and must not end the process.
    server.on('error', () => undefined);
    function stop(): void {
      server.close();
      removeSocket(address, computer);
      for (const socket of lender.newSockets) socket.destroy();
    }

    try {
      const { hops, hasPrompted } = login;
      const holder = { kind, pid: process.pid };
      const offer = await offers.add({ chain: chainOf(hops), address, secret, lender: holder, hasPrompted });
      onAbort(login.connection.closed, () => offers.remove(offer));
    } catch (error) {
      stop();
      throw error;
    }
    onAbort(login.connection.closed, stop);
    return lender;
  }

  /**
   * Takes no more borrowers, and resolves when none needs the login or `signal` aborts. `onWait` hears of those that do.
   * The caller can then close the login without breaking anyone's work.
   */
  async drain(onWait: (borrowers: readonly Holder[]) => void, signal: AbortSignal): Promise<void> {
    this.isDraining = true;
    const needed = [...this.loans.values()].filter(({ isNeeded }) => isNeeded);
    if (needed.length === 0 || signal.aborted) return;
    onWait(needed.map(({ borrower }) => borrower));

    const timer = setInterval(() => {
      for (const loan of this.loans.values()) if (!loan.isNeeded) loan.end();
    }, IDLE_CHECK_MS);
    try {
      for (const { ended } of this.loans.values()) await once(ended, 'abort', { signal });
    } catch {
      // The user will not wait.
    } finally {
      clearInterval(timer);
    }
  }

  private async admit(socket: Socket): Promise<void> {
    this.newSockets.add(socket.on('error', () => undefined));
    const handshakeTimer = setTimeout(() => socket.destroy(), HANDSHAKE_MS);
    try {
      await greetBorrower(socket, this.secret);
      clearTimeout(handshakeTimer);
      this.dispatch(await readMessage(socket), socket);
    } catch {
      socket.destroy();
    } finally {
      clearTimeout(handshakeTimer);
      this.newSockets.delete(socket);
    }
  }

  private dispatch(request: BorrowRequest | Call, socket: Socket): void {
    if (request.kind === 'borrow') {
      const reasonToRefuse = this.reasonToRefuse();
      if (reasonToRefuse === undefined) this.lend(request.borrower, socket);
      else writeMessage(socket, { failure: toFailure(new Error(reasonToRefuse)) }, () => socket.end());
      return;
    }
    const loan = this.loans.get(request.loanId);
    if (loan) void loan.serve(request, socket);
    else socket.destroy();
  }

  private reasonToRefuse(): string | undefined {
    const { connection, hasPrompted } = this.login;
    if (this.isDraining) return 'it is about to end';
    if (connection.brokenPlace !== undefined) return `its link to ${connection.brokenPlace} is silent`;
    // A login of the borrower's own costs the user nothing, and has sessions of its own.
    return !hasPrompted && connection.hasRunOutOfSessions ? 'its server allows few sessions' : undefined;
  }

  private lend(borrower: Holder, socket: Socket): void {
    const { connection, reachedHops, log } = this.login;
    const terms: LoanTerms = { loanId: ++this.lastLoanId, client: connection.client, reachedHops };
    writeMessage(socket, { value: terms });
    const loan = new Loan(borrower, socket, this.login);
    this.loans.set(terms.loanId, loan);
    onAbort(loan.ended, () => this.loans.delete(terms.loanId));
    log.info(`Lending the login to ${connection.position.hop.alias} to ${describeHolder(borrower)}`);
  }
}
