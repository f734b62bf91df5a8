import { connect } from 'node:net';
import type { Duplex } from 'node:stream';
import { onAbort } from '../../base/abort';
import type { Dial } from '../../base/host';
import { Problem } from '../../base/problem';
import { assignments, commandLine } from '../../base/shell';
import { lastLines } from '../../base/text';
import { ANNOUNCEMENT, readAnnouncement } from '../announcement';
import { explainSsh, type Attempt } from '../explain';
import { publicKeyLine } from '../keys/identity';
import type { Login } from '../login';
import type { Transport } from '../transport';
import masterSh from './master.sh';
import { startPrompting } from './proxyCommand';
import { joinInProxyMode, type MasterPlaces } from './proxyMode';
import { withRelay } from './relay';

/** These options keep the user's config from doing more than log in, or from hiding why it could not. */
export const PLAIN_LOGIN = [
  'ClearAllForwardings=yes',
  'PermitLocalCommand=no',
  'LogLevel=INFO',
  'ServerAliveInterval=3',
  'ServerAliveCountMax=3',
].flatMap((option) => ['-o', option]);

/** A script that logs in with `ssh ARGS`, and announces the control socket. It runs here, or on a login node. */
export function masterScript(
  args: readonly string[],
  { pinnedKeys, isQuiet }: Pick<Login, 'pinnedKeys' | 'isQuiet'>,
): string {
  const knownHosts = pinnedKeys && ['# pinned', ...pinnedKeys.map((key) => `* ${publicKeyLine(key)}`)].join('\n');
  const all = [...PLAIN_LOGIN, ...(isQuiet ? ['-o', 'BatchMode=yes'] : []), ...args];
  return `${assignments({ announcement: ANNOUNCEMENT, known_hosts: knownHosts ?? '' })}set -- ${commandLine(all)}\n${masterSh}`;
}

export function explainMaster(stderr: string, attempt: Attempt): Problem {
  return (
    explainSsh(stderr, attempt) ??
    new Problem('handshake-failed', { place: attempt.place, detail: lastLines(stderr, 3) })
  );
}

/** Joins the master that `script` has announced, and ends that script along with the transport. */
export async function joinMaster(
  script: Duplex,
  dialSocket: Dial,
  places: MasterPlaces,
  signal: AbortSignal,
): Promise<Transport> {
  try {
    const transport = await joinInProxyMode(dialSocket, places, signal);
    onAbort(transport.ended, () => script.destroy());
    script.resume();
    return transport;
  } catch (error) {
    script.destroy();
    throw error;
  }
}

/** Logs in with this computer's OpenSSH: over `dial` if given, else in the way that its config says. */
export async function logInWithOpenSsh(
  args: readonly string[],
  dial: Dial | undefined,
  login: Login,
): Promise<Transport> {
  const { place, signal } = login;
  const script = await withRelay(dial, login, (relay) => {
    const program = { file: '/bin/sh', args: ['-c', masterScript([...relay, ...args], login)] };
    return startPrompting(program, login, (stderr) => explainMaster(stderr, login));
  });
  const path = await readAnnouncement(script, signal);
  if (path === undefined) throw script.errored ?? explainMaster('', login);
  return joinMaster(script, () => Promise.resolve(connect({ path })), { place, runsOn: 'this computer' }, signal);
}
