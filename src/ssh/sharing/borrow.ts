import { TimeLimit } from '../../base/abort';
import type { Sharing } from '../../base/environment';
import { messageOf } from '../../base/problem';
import type { Hop } from '../config/hop';
import { placeOf, type HopReport } from '../connect';
import type { Connection } from '../connection';
import type { ConnectOptions } from '../login';
import { BorrowedConnection } from './borrowedConnection';
import { BorrowedTransport } from './borrowedTransport';
import { describeHolder, type Holder } from './holder';
import { chainOf, Offers, type Offer } from './offers';

export interface BorrowedLogin {
  readonly connection: Connection;
  readonly lender: Holder;
  /** These two are of the lender's login. */
  readonly reachedHops: readonly HopReport[];
  readonly hasPrompted: boolean;
}

/** A window may be busy for a moment, which is worth waiting for if the alternative is a prompt. */
const timeLimitSeconds = ({ hasPrompted }: Offer): number => (hasPrompted ? 5 : 2);

/** A window stays, while a command would have to wait for its borrower. */
const rank = ({ lender }: Offer): number => (lender.kind === 'window' ? 0 : 1);

const isNobodyListening = (error: unknown): boolean =>
  ['ENOENT', 'ECONNREFUSED'].includes((error as NodeJS.ErrnoException).code ?? '');

/** Undefined unless one of the user's other processes lends a login along the same hops. It asks the user nothing. */
export async function borrowLogin(
  resolveHops: () => Promise<readonly Hop[]>,
  { directory, kind }: Sharing,
  options: ConnectOptions,
): Promise<BorrowedLogin | undefined> {
  const { computer, log, signal } = options;
  const offers = new Offers(directory, computer);
  const all = await offers.list().catch((error: unknown) => {
    log.warn(`No login is borrowed: ${messageOf(error)}`);
    return [];
  });
  // Reading the ssh config can run the user's commands, which a try in the background should not do for nothing.
  const hops = all.length > 0 ? await resolveHops() : [];
  const hop = hops.at(-1);
  if (!hop) return undefined;

  const position = {
    hop,
    depth: hops.length,
    place: placeOf(hop.alias, hops.length, hops.length),
    previous: undefined,
  };
  for (const offer of all.filter(({ chain }) => chain === chainOf(hops)).sort((a, b) => rank(a) - rank(b))) {
    const { lender, hasPrompted } = offer;
    const limit = new TimeLimit(timeLimitSeconds(offer), (seconds) => new Error(`it gave no answer in ${seconds} s`));
    try {
      const transport = await limit.run(signal, (limited) =>
        BorrowedTransport.borrow(offer, { kind, pid: process.pid }, hop.alias, limited),
      );
      log.info(`Borrowed the login to ${hop.alias} from ${describeHolder(lender)}`);
      const connection = new BorrowedConnection(position, transport, options.extraPatienceSeconds);
      return { connection, lender, reachedHops: transport.terms.reachedHops, hasPrompted };
    } catch (error) {
      signal.throwIfAborted();
      if (!isNobodyListening(error))
        log.info(`Passed over the login of ${describeHolder(lender)}: ${messageOf(error)}`);
      else if (offer.hostname === computer.hostname) offers.removeStale(offer);
    }
  }
  return undefined;
}
