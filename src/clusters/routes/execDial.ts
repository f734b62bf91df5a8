import type { Dial } from '../../base/host';
import { isProblem } from '../../base/problem';
import { commandLine } from '../../base/shell';
import { lastLines } from '../../base/text';
import { ANNOUNCEMENT } from '../../ssh/announcement';
import type { Connection } from '../../ssh/connection';
import { explainUnreachable } from '../../ssh/explain';
import { hopBeyond, type NodeServer } from '../../ssh/onward';
import relaySh from './relay.sh';

/** A stream to `server` through a command on the login node. */
export function execDial(login: Connection, server: NodeServer): Dial {
  const { place } = hopBeyond(login, server);
  const script = `exec ${commandLine(['bash', '--norc', '-c', relaySh, 'relay', server.hostname, String(server.port), ANNOUNCEMENT])}`;
  return async (signal) =>
    (await login.openStream(script, (stderr) => explainUnreachable(place, server, lastLines(stderr, 2), true), signal))
      .stream;
}

/** Whether `failure` to dial from `login` could be its refusal to forward. A user's ControlMaster gives no reason. */
export function mayForbidForwarding(login: Connection, failure: unknown): boolean {
  return isProblem(failure, 'forwarding-prohibited')
    ? failure.place === login.position.hop.alias
    : login.client === 'your ControlMaster' && isProblem(failure, 'host-unreachable');
}
