// What a borrower and a lender say to each other. Each request has a socket of its own, so a stalled reader holds up no
// other, and to hang up is to cancel. It starts with the handshake, the request and its reply. The borrower closes it.
import type { CommandResult, TerminalSize } from '../../base/host';
import type { HopReport } from '../connect';
import type { RsaAlgorithm } from '../keys/identity';
import type { ChannelTarget, Transport } from '../transport';
import type { Failure } from './failure';
import type { Holder } from './holder';

/** Raise it at any change to these types, to the handshake or to an offer's file. Different versions ignore each other. */
export const PROTOCOL_VERSION = 1;

/** The lender sends a `LinkState` this often, and the borrower answers it. That shows each that the other is running. */
export const HEARTBEAT_MS = 1000;

export interface LinkState {
  readonly silentSeconds: number;
  readonly isOverdue: boolean;
  readonly brokenPlace?: string | undefined;
}

export interface LoanTerms {
  /** Later requests name it. */
  readonly loanId: number;
  readonly client: Transport['client'];
  readonly reachedHops: readonly HopReport[];
}

/** A borrower's first request. Its socket goes on to carry the heartbeats, and the loan ends with it. */
export interface BorrowRequest {
  readonly kind: 'borrow';
  readonly borrower: Holder;
}

/** Each kind of request under a loan, with its reply. Keys and signatures are in base64. */
export interface Calls {
  run: { request: { script: string; hasPulse: boolean }; reply: CommandResult };
  /** After these two, the socket carries the channel's data and its `ChannelEvent`s. */
  session: { request: { command: string; hasTerminal: boolean }; reply: { canResize: boolean } };
  dial: { request: { target: ChannelTarget }; reply: null };
  keys: { request: object; reply: { label: string; blob: string }[] };
  sign: { request: { blob: string; data: string; rsaAlgorithm: RsaAlgorithm }; reply: string };
}

export type Call = { [Kind in keyof Calls]: { kind: Kind; loanId: number } & Calls[Kind]['request'] }[keyof Calls];

export type Reply<T> = { readonly value: T } | { readonly failure: Failure };

/** The end of the data is a message, since a Windows pipe cannot be closed in one direction. */
export type ChannelEvent =
  | { readonly kind: 'end'; readonly stderr?: string | undefined }
  | { readonly kind: 'resize'; readonly size: TerminalSize };
