import { TimeLimit } from '../base/abort';
import type { Prompter } from '../base/environment';
import type { Dial } from '../base/host';
import { isProblem, messageOf, Problem } from '../base/problem';
import { logInBuiltIn } from './builtIn/handshake';
import { Connection, type ChainHop } from './connection';
import { explainUnreachable, isKerberos } from './explain';
import { hostKeyCheck } from './keys/hostKeys';
import type { HopKeys } from './keys/keyring';
import { runLocal } from './localProgram';
import { NeedsOpenSsh, type ConnectOptions, type Login } from './login';
import { openSocket } from './socket';
import { logInWithOpenSsh } from './system/master';
import { startProxyCommand } from './system/proxyCommand';
import type { Transport } from './transport';

/** One login to make. */
interface LoginRequest extends ChainHop {
  readonly pinnedKeys?: readonly Buffer[] | undefined;
  /** Takes the place of the user's keys. */
  readonly keys?: HopKeys | undefined;
  /** Takes the place of a TCP connection. */
  readonly dial?: Dial | undefined;
  /** A jump host only has to forward one stream, which OpenSSH can do even where it cannot share a login. */
  readonly isJump?: boolean;
}

/** Time for a tap on a phone or a security key. It is what sshd allows by default. */
const AUTHENTICATION_SECONDS = 120;

/** Logs in with whichever client can. Rejects with `NeedsOpenSsh` only for a jump host, on Windows. */
export async function logIn(request: LoginRequest, options: ConnectOptions): Promise<Connection> {
  const { hop, place, previous, pinnedKeys } = request;
  const tooSlow = (seconds: number): Problem =>
    new Problem('connection-timed-out', {
      place,
      detail: `nothing came in ${seconds} s`,
      isNode: pinnedKeys !== undefined,
    });
  const limit = new TimeLimit(hop.connectTimeoutSeconds, tooSlow);

  // A question that is still on the screen goes away when the login fails.
  const questions = new AbortController();
  const prompter: Prompter = {
    ask: (question) => limit.pausedDuring(options.prompter.ask(question, questions.signal)),
    confirm: (question) => limit.pausedDuring(options.prompter.confirm(question, questions.signal)),
  };

  let keys = request.keys;
  try {
    const transport = await limit.run(options.signal, async (signal) => {
      keys ??= await usersKeys(request, options, signal);
      const login = { ...options, hop, place, pinnedKeys, prompter, signal };
      return openTransport(request, keys, login, () => limit.allow(AUTHENTICATION_SECONDS));
    });
    options.log.info(`Logged in to ${place} as ${hop.user}, with ${transport.client}`);
    return new Connection(request, transport, options.extraPatienceSeconds);
  } catch (error) {
    const broken = previous?.brokenPlace;
    if (broken !== undefined && !options.signal.aborted) throw new Problem('connection-lost', { place: broken });
    const isRefused = isProblem(error, 'auth-refused', 'too-many-keys') && error.place === place;
    if (isRefused && keys?.expiredCertificate)
      throw new Problem('certificate-expired', { place, ...keys.expiredCertificate });
    throw error;
  } finally {
    questions.abort();
  }
}

async function usersKeys(
  { hop, previous }: LoginRequest,
  options: ConnectOptions,
  signal: AbortSignal,
): Promise<HopKeys> {
  const own = await options.keyring.keysFor(hop, signal);
  return previous?.keysBeyond?.(own, signal) ?? own;
}

async function openTransport(
  request: LoginRequest,
  keys: HopKeys,
  login: Login,
  onVerified: () => void,
): Promise<Transport> {
  const { hop, place, computer, log } = login;
  const hostKeys = await hostKeyCheck(login);
  const canUseOpenSsh = hop.sshArguments !== undefined && (computer.hasControlMaster || request.isJump === true);
  let ticket: Promise<boolean> | undefined;
  const hasTicket = async (): Promise<boolean> => canUseOpenSsh && (ticket ??= hasKerberosTicket(login));

  /** Why this hop needs OpenSSH, if that is known before the built-in client has tried. */
  async function foreseenNeed(): Promise<string | undefined> {
    if (hop.openSshSetting) return `${hop.openSshSetting} in your ssh config`;
    // For the rest, the built-in client may yet find another way in.
    if (!canUseOpenSsh) return undefined;
    if (hostKeys.hasAuthority) return 'its host certificate';
    if (keys.openSshOnlyKey) return `the key ${keys.openSshOnlyKey}`;
    // Changing clients later would run the ProxyCommand, with its prompts, a second time.
    return hop.proxyCommand !== undefined && (await hasTicket()) ? 'Kerberos' : undefined;
  }

  let need = await foreseenNeed();
  try {
    const handshake = { dial: streamTo(request, login), hostKeys, credentials: { keys, hasTicket }, onVerified };
    if (need === undefined) return await logInBuiltIn(login, handshake);
  } catch (error) {
    if (error instanceof NeedsOpenSsh) need = error.need;
    else if (keys.openSshOnlyKey && isProblem(error, 'auth-refused')) need = `the key ${keys.openSshOnlyKey}`;
    else throw error;
  }

  if (!hop.sshArguments) throw new Problem('ssh-missing', { place, need });
  if (!computer.hasControlMaster)
    throw request.isJump ? new NeedsOpenSsh(need) : new Problem('openssh-unshareable', { place, need });
  log.info(`Using OpenSSH for ${place}, because of ${need}`);
  const relayed = relayedStream(request, login);
  // OpenSSH does not say when it has reached the server, so its own ConnectTimeout takes the place of our limit.
  onVerified();
  // A ProxyCommand gets none, because it would also run while the user answers that command's questions.
  const timeout = hop.proxyCommand === undefined ? ['-o', `ConnectTimeout=${hop.connectTimeoutSeconds}`] : [];
  return logInWithOpenSsh([...timeout, ...hop.sshArguments], relayed, login);
}

async function hasKerberosTicket({ hop, computer, signal }: Login): Promise<boolean> {
  if (!hop.methods.some(isKerberos) || computer.platform === 'win32') return false;
  return (await runLocal('klist', ['-s'], computer, signal))?.status === 0;
}

/** The stream for OpenSSH to log in over, where it cannot open one itself. */
export const relayedStream = (request: LoginRequest, login: Login): Dial | undefined =>
  request.previous && request.hop.proxyCommand === undefined ? streamTo(request, login) : undefined;

function streamTo({ hop, place, previous, dial, pinnedKeys }: LoginRequest, login: Login): Dial {
  return async (signal) => {
    if (dial) return dial(signal);
    if (hop.proxyCommand !== undefined) return startProxyCommand(hop.proxyCommand, login);
    try {
      return await (previous ? previous.dial(hop.hostname, hop.port, signal) : openSocket(hop, login.isQuiet, signal));
    } catch (error) {
      if (signal.aborted || isProblem(error)) throw error;
      // An error for several addresses at once has a code but no message.
      const detail = messageOf(error) || String((error as NodeJS.ErrnoException).code);
      throw explainUnreachable(place, hop, detail, pinnedKeys !== undefined);
    }
  };
}
