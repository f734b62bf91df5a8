import { createHash } from 'node:crypto';
import { Problem } from '../../base/problem';
import { commandLine } from '../../base/shell';
import type { Login } from '../login';
import { addHost, lookUpHost, type KnownKey } from './knownHosts';
import { typeOf } from './wire';

/** Decides whether a server is the one that it claims to be. */
export interface HostKeyCheck {
  /** Key types to ask the server for first, since only those can be compared. */
  readonly knownTypes: readonly string[];
  /** Whether the user trusts an authority to vouch for this host. */
  readonly hasAuthority: boolean;
  /** Rejects with a problem unless `key` is to be trusted. */
  verify(key: Buffer): Promise<void>;
}

export async function hostKeyCheck(login: Login): Promise<HostKeyCheck> {
  return login.pinnedKeys ? pinned(login.pinnedKeys, login.place) : fromKnownHosts(login);
}

function pinned(keys: readonly Buffer[], place: string): HostKeyCheck {
  return {
    knownTypes: keys.map(typeOf),
    hasAuthority: false,
    verify: (key) =>
      keys.some((pin) => pin.equals(key))
        ? Promise.resolve()
        : Promise.reject(
            keys.length > 0
              ? new Problem('node-key-mismatch', { place })
              : new Problem('host-key-untrusted', { place, isNode: true }),
          ),
  };
}

/** Follows the user's known_hosts files, as their ssh config says to. */
async function fromKnownHosts({ hop, place, prompter, signal }: Login): Promise<HostKeyCheck> {
  const files = [...hop.userKnownHostsFiles, ...hop.globalKnownHostsFiles];
  const [name] = hop.hostKeyNames;
  const [own = [], ...others] = await Promise.all(hop.hostKeyNames.map((each) => lookUpHost(each, files)));
  const isPlain = ({ marker }: KnownKey): boolean => marker === undefined;
  // A key that is listed without the port counts only while none is listed with it.
  const entries = own.some(isPlain) ? own : [own, ...others].flat();

  async function verify(key: Buffer): Promise<void> {
    const matches = entries.filter((entry) => entry.key.equals(key));
    if (matches.some(({ marker }) => marker === '@revoked')) throw new Problem('host-key-revoked', { place });
    if (matches.some(isPlain)) return;
    const earlier = own.find(isPlain);
    if (earlier) {
      const removal = commandLine(['ssh-keygen', '-R', name, '-f', earlier.file]);
      throw new Problem('host-key-changed', { place, removal });
    }

    if (hop.unknownHostKey === 'refuse') throw new Problem('host-key-untrusted', { place, strictAlias: hop.alias });
    const text = `This host is not known yet. Its ${typeOf(key)} key has the fingerprint ${fingerprintOf(key)}.`;
    const isAccepted =
      hop.unknownHostKey === 'accept' || (await prompter.confirm({ place, text, yes: 'Trust and Connect' }, signal));
    if (!isAccepted) throw new Problem('host-key-untrusted', { place });

    // Like ssh, go on when the file is read-only: the only cost is being asked again.
    const [file] = hop.userKnownHostsFiles;
    if (file !== undefined) await addHost(name, key, file, hop.hashKnownHosts).catch(() => undefined);
  }

  return {
    knownTypes: entries.filter(isPlain).map(({ key }) => typeOf(key)),
    hasAuthority: entries.some(({ marker }) => marker === '@cert-authority'),
    verify,
  };
}

const fingerprintOf = (key: Buffer): string =>
  `SHA256:${createHash('sha256').update(key).digest('base64').replace(/=+$/, '')}`;
