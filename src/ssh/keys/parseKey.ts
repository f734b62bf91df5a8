import { createPrivateKey, type KeyObject } from 'node:crypto';
import { ssh2 } from '../../base/libraries';

/** Node reads every PEM form but OpenSSH's own, and ssh2 reads that one. */
export function parseKey(pem: string, passphrase = ''): KeyObject | undefined {
  try {
    const parsed = pem.includes('OPENSSH') ? ssh2().utils.parseKey(pem, passphrase) : undefined;
    if (parsed instanceof Error) return undefined;
    const key = createPrivateKey({ key: parsed?.getPrivatePEM() ?? pem, passphrase });
    return ['rsa', 'ec', 'ed25519'].includes(key.asymmetricKeyType ?? '') ? key : undefined;
  } catch {
    return undefined;
  }
}
