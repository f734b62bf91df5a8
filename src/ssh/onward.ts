import type { Dial } from '../base/host';
import { placeOf } from './connect';
import { Connection, type ChainHop } from './connection';
import { logIn } from './hopLogin';
import type { Identity } from './keys/identity';
import type { ConnectOptions } from './login';
import { explainMaster, joinMaster, masterScript } from './system/master';

/** A server on a compute node, whose keys were read there. */
export interface NodeServer {
  readonly hostname: string;
  readonly port: number;
  readonly pinnedKeys: readonly Buffer[];
}

interface OnwardChoices {
  /** The one key to offer, instead of the user's. */
  readonly identity?: Identity;
  readonly dial?: Dial | undefined;
}

export function hopBeyond(login: Connection, { hostname, port }: Omit<NodeServer, 'pinnedKeys'>): ChainHop {
  const { hop, depth } = login.position;
  const sshArguments = hop.sshArguments && ['-o', `HostName=${hostname}`, '-p', String(port), ...hop.sshArguments];
  return {
    hop: { ...hop, alias: hostname, hostname, port, proxyCommand: undefined, connectTimeoutSeconds: 30, sshArguments },
    place: placeOf(hostname, depth + 1, depth + 1),
    depth: depth + 1,
    previous: login,
  };
}

/** One more hop, with the credentials that `login` used. No key has to exist on the cluster. */
export function connectOnward(
  login: Connection,
  server: NodeServer,
  options: ConnectOptions,
  { identity, dial }: OnwardChoices = {},
): Promise<Connection> {
  const request = { ...hopBeyond(login, server), pinnedKeys: server.pinnedKeys, dial };
  if (!identity) return logIn(request, options);
  // The user's config describes the site's servers, and this is not one of them.
  const hop = { ...request.hop, methods: ['publickey'], algorithms: {}, openSshSetting: undefined };
  return logIn({ ...request, hop, keys: { identities: () => [identity].values() } }, options);
}

/** One more hop, made by the login node's own ssh with whatever credentials it has there. */
export async function connectFromLogin(
  login: Connection,
  server: NodeServer,
  preamble: string,
  signal: AbortSignal,
): Promise<Connection> {
  const position = hopBeyond(login, server);
  const attempt = { ...position, pinnedKeys: server.pinnedKeys, isQuiet: true };
  const script = preamble + masterScript(['-o', 'ConnectTimeout=15', '--', server.hostname], attempt);
  const { stream, announced } = await login.openStream(script, (stderr) => explainMaster(stderr, attempt), signal);
  const places = { place: position.place, runsOn: login.position.hop.alias };
  const transport = await joinMaster(stream, () => login.dialSocket(announced, signal), places, signal);
  return new Connection(position, transport);
}
