import type { Duplex } from 'node:stream';
import type { Dial } from '../../base/host';
import type { JumpHost } from '../connection';
import type { Login } from '../login';
import { explainMaster, PLAIN_LOGIN } from './master';
import { startPrompting } from './proxyCommand';
import { withRelay } from './relay';

/** A jump host that only OpenSSH can log in to, on Windows. That OpenSSH cannot share a login, so each dial runs `ssh -W`. */
export function forwarder(
  args: readonly string[],
  dial: Dial | undefined,
  login: Login,
  previous: JumpHost | undefined,
): JumpHost {
  return {
    get brokenPlace() {
      return previous?.brokenPlace;
    },
    get isOverdue() {
      return previous?.isOverdue ?? false;
    },
    close: () => previous?.close(),

    dial(hostname, port, signal): Promise<Duplex> {
      const attempt = { ...login, signal };
      const options = [...PLAIN_LOGIN, '-o', 'ControlPath=none', '-T', '-W', `[${hostname}]:${port}`];
      const onward = { hop: { ...login.hop, hostname, port }, place: hostname };
      return withRelay(dial, attempt, (relay) =>
        startPrompting({ file: 'ssh', args: [...options, ...relay, ...args] }, attempt, (stderr) =>
          explainMaster(stderr, stderr.includes('open failed') ? onward : login),
        ),
      );
    },
  };
}
