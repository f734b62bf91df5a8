import { once } from 'node:events';
import { connect as connectTcp } from 'node:net';
import type { Duplex } from 'node:stream';
import { onAbort, TimeLimit } from '../base/abort';
import type { Logger, Prompter } from '../base/environment';
import { isProblem, messageOf, Problem } from '../base/problem';
import type { LoginContext } from './authentication';
import { resolveChain } from './chain';
import { Connection } from './connection';
import { handshake } from './handshake';
import type { Hop } from './hop';
import { knownHosts, pinnedKeys } from './hostKeys';
import type { Keyring } from './keyring';
import { startProxyCommand } from './proxyCommand';

export interface ConnectOptions {
  readonly keyring: Keyring;
  readonly prompter: Prompter;
  readonly log: Logger;
  readonly signal: AbortSignal;
}

interface Leg {
  readonly hop: Hop;
  readonly hopCount: number;
  readonly previous: Connection | undefined;
  /** Public keys that take the place of known_hosts. */
  readonly hostKeys?: string;
}

/** Logs in to `alias` through its jump hosts. Closing the result closes them too. */
export async function connect(alias: string, options: ConnectOptions): Promise<Connection> {
  const hops = await resolveChain(alias, options.signal);
  let previous: Connection | undefined;
  for (const hop of hops) {
    const outer = previous;
    try {
      previous = await logIn({ hop, hopCount: hops.length, previous: outer }, options);
    } catch (error) {
      outer?.close();
      throw error;
    }
    onAbort(previous.closed, () => outer?.close());
  }
  if (!previous) throw new Error(`No hops lead to ${alias}`);
  return previous;
}

/** One more hop, with the credentials that `login` used. No key has to exist on the cluster. */
export function connectOnward(
  login: Connection,
  hostname: string,
  hostKeys: string,
  options: ConnectOptions,
): Promise<Connection> {
  const hop = { ...login.hop, alias: hostname, hostname, port: 22, proxyCommand: undefined };
  return logIn({ hop, hopCount: login.depth + 1, previous: login, hostKeys }, options);
}

function logIn({ hop, hopCount, previous, hostKeys }: Leg, options: ConnectOptions): Promise<Connection> {
  const depth = (previous?.depth ?? 0) + 1;
  const place = hopCount > 1 ? `${hop.alias} (hop ${depth} of ${hopCount})` : hop.alias;
  const limit = new TimeLimit(
    hop.connectTimeoutSeconds,
    () => new Problem('host-unreachable', { place, words: `no answer in ${hop.connectTimeoutSeconds} s` }),
  );
  const prompter: Prompter = {
    ask: (...question) => limit.pausedDuring(options.prompter.ask(...question)),
    confirm: (...question) => limit.pausedDuring(options.prompter.confirm(...question)),
  };

  return limit.run(options.signal, async (signal) => {
    const context = { hop, place, keyring: options.keyring, prompter, signal };
    const check = hostKeys === undefined ? await knownHosts(hop, place, prompter, signal) : pinnedKeys(hostKeys, place);
    const stream = await openStream(previous, context);
    const connection = new Connection(hop, depth, await handshake(stream, check, context), stream);
    options.log.info(`Logged in to ${place} as ${hop.user}`);
    return connection;
  });
}

async function openStream(previous: Connection | undefined, context: LoginContext): Promise<Duplex> {
  const { hop, place, signal } = context;
  if (hop.proxyCommand !== undefined) return startProxyCommand(hop.proxyCommand, context);
  try {
    return await (previous ? previous.dial(hop.hostname, hop.port, signal) : openSocket(hop, signal));
  } catch (error) {
    if (signal.aborted || isProblem(error)) throw error;
    // An error for several addresses at once has a code but no message.
    const words =
      messageOf(error).replace('(SSH) Channel open failure: ', '') || String((error as NodeJS.ErrnoException).code);
    throw /ENOTFOUND|EAI_AGAIN|not known|name resolution|No address/.test(words)
      ? new Problem('host-unknown', { place, hostname: hop.hostname })
      : new Problem('host-unreachable', { place, words });
  }
}

async function openSocket({ hostname, port }: Hop, signal: AbortSignal): Promise<Duplex> {
  // Without noDelay, each small request waits some 40 ms for an acknowledgement.
  const socket = connectTcp({ host: hostname, port, noDelay: true });
  try {
    await once(socket, 'connect', { signal });
    return socket;
  } catch (error) {
    socket.destroy();
    throw error;
  }
}
