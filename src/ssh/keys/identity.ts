import { createPublicKey, generateKeyPairSync, sign, type KeyObject } from 'node:crypto';
import { strings, typeOf, unsigned } from './wire';

/** A key or certificate that can be offered to a server, wherever its private half is. */
export interface Identity {
  readonly label: string;
  /** The public key or certificate, as SSH sends it. */
  readonly blob: Buffer;
  /** Signing is known to need no passphrase, touch or confirmation. */
  readonly signsUnasked?: boolean;
  /** Resolves with the whole signature field: a security key's has more in it than a name and bytes. */
  sign(data: Buffer, rsaAlgorithm: RsaAlgorithm): Promise<Buffer>;
}

/** RSA is the one kind of key that can sign in several ways. */
export const RSA_HASHES = { 'rsa-sha2-512': 'sha512', 'rsa-sha2-256': 'sha256', 'ssh-rsa': 'sha1' } as const;
export type RsaAlgorithm = keyof typeof RSA_HASHES;

export function publicBlobOf(key: KeyObject): Buffer {
  const { kty, crv = '', ...numbers } = createPublicKey(key).export({ format: 'jwk' });
  const number = (name: 'e' | 'n' | 'x' | 'y'): Buffer => Buffer.from(numbers[name] ?? '', 'base64url');
  if (kty === 'RSA') return strings('ssh-rsa', unsigned(number('e')), unsigned(number('n')));
  if (crv === 'Ed25519') return strings('ssh-ed25519', number('x'));

  const curve = crv.replace('P-', 'nistp');
  const uncompressedPoint = Buffer.concat([Buffer.of(4), number('x'), number('y')]);
  return strings(`ecdsa-sha2-${curve}`, curve, uncompressedPoint);
}

export function signWith(key: KeyObject, data: Buffer, rsaAlgorithm: RsaAlgorithm): Buffer {
  const type = typeOf(publicBlobOf(key));
  if (type === 'ssh-rsa') return strings(rsaAlgorithm, sign(RSA_HASHES[rsaAlgorithm], data, key));
  if (type === 'ssh-ed25519') return strings(type, sign(null, data, key));

  const hash = `sha${type.slice(-3).replace('521', '512')}`;
  const pair = sign(hash, data, { key, dsaEncoding: 'ieee-p1363' });
  const half = pair.length / 2;
  return strings(type, strings(unsigned(pair.subarray(0, half)), unsigned(pair.subarray(half))));
}

/** A new key that exists only in memory. It is ECDSA, since a server in FIPS mode refuses Ed25519. */
export function temporaryIdentity(label: string): Identity {
  const { privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
  return {
    label,
    blob: publicBlobOf(privateKey),
    signsUnasked: true,
    sign: (data, rsaAlgorithm) => Promise.resolve(signWith(privateKey, data, rsaAlgorithm)),
  };
}

/** A line of a .pub or authorized_keys file. */
export const publicKeyLine = (blob: Buffer): string => `${typeOf(blob)} ${blob.toString('base64')}`;

/** The keys and certificates that `text` has on lines of that form. */
export function parsePublicKeys(text: string): Buffer[] {
  return [...text.matchAll(/(?:^|\s)((?:ssh|ecdsa|sk)-\S+)[ \t]+(AAAA\S+)/g)].flatMap(([, type = '', base64 = '']) => {
    const blob = Buffer.from(base64, 'base64');
    return blob.indexOf(strings(type)) === 0 ? [blob] : [];
  });
}
