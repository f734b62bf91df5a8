import { onAbort } from '../base/abort';
import type { Computer } from '../base/computer';
import { Problem } from '../base/problem';
import { listAliases } from './config/aliases';
import type { Hop } from './config/hop';
import { Connection, type JumpHost, type ChainHop } from './connection';
import { logIn, relayedStream } from './hopLogin';
import { NeedsOpenSsh, type ConnectOptions } from './login';
import { forwarder } from './system/forwarder';
import { LocalShell } from './system/localShell';
import { UsersMaster } from './system/usersMaster';

/** A hop that has been reached. There is no report for a hop that OpenSSH has passed on its way to a later one. */
export interface HopReport {
  readonly depth: number;
  readonly client: Connection['client'];
  readonly milliseconds: number;
}

export const placeOf = (alias: string, depth: number, hopCount: number): string =>
  hopCount > 1 ? `${alias} (hop ${depth} of ${hopCount})` : alias;

/** Logs in to the last of `hops` through the others. Closing the result closes them too. */
export async function connect(
  hops: readonly Hop[],
  options: ConnectOptions,
  onHop: (report: HopReport) => void = () => undefined,
): Promise<Connection> {
  const positions = hops.map((hop, index) => ({
    hop,
    depth: index + 1,
    place: placeOf(hop.alias, index + 1, hops.length),
  }));
  let startedAt = performance.now();
  function report({ position: { depth }, client }: Connection): void {
    onHop({ depth, client, milliseconds: Math.round(performance.now() - startedAt) });
    startedAt = performance.now();
  }

  const usersLogin = await findUsersMaster(positions, options);
  if (usersLogin) report(usersLogin);
  let reached: JumpHost | undefined = usersLogin;
  for (const position of positions.slice(usersLogin?.position.depth)) {
    const previous: JumpHost | undefined = reached;
    const request = { ...position, previous, isJump: position.depth < hops.length };
    try {
      const connection = await logIn(request, options);
      onAbort(connection.closed, () => previous?.close());
      report(connection);
      reached = connection;
    } catch (error) {
      if (!(error instanceof NeedsOpenSsh)) {
        previous?.close();
        throw error;
      }
      const login = { ...options, ...position };
      reached = forwarder(position.hop.sshArguments ?? [], relayedStream(request, login), login, previous);
    }
  }
  return reached as Connection;
}

/** "local" and "localhost" name the user's own computer, unless the ssh config has an entry for them. */
export async function isThisComputer(alias: string, computer: Computer): Promise<boolean> {
  return ['local', 'localhost'].includes(alias) && !(await listAliases(computer)).includes(alias);
}

/** `hop` has the settings with which compute nodes are logged in to from here. */
export function connectLocally(hop: Hop, computer: Computer): Connection {
  const place = hop.alias;
  if (computer.platform !== 'linux') throw new Problem('shell-unusable', { place, detail: '', isNotLinux: true });
  return new Connection({ hop, place, depth: 0, previous: undefined }, new LocalShell(computer));
}

/** The innermost hop that the user is logged in to already, with a ControlMaster. */
async function findUsersMaster(
  positions: readonly Omit<ChainHop, 'previous'>[],
  { computer, log, signal }: ConnectOptions,
): Promise<Connection | undefined> {
  for (const position of positions.toReversed()) {
    const { controlPath, sshArguments } = position.hop;
    if (controlPath === undefined || !sshArguments || !computer.hasControlMaster) continue;
    const master = await UsersMaster.find(controlPath, computer, signal);
    if (!master) continue;
    log.info(`Sharing your ControlMaster's login to ${position.place}`);
    return new Connection({ ...position, previous: undefined }, master);
  }
  return undefined;
}
