import { Reader, strings } from './wire';

interface Certificate {
  /** The public key that it vouches for. */
  readonly key: Buffer;
  /** In milliseconds since 1970. */
  readonly expiresAt: number;
}

/** For each type of certificate, the type of its key and how many fields that key has. */
const KEY_SHAPES: readonly (readonly [RegExp, string, number])[] = [
  [/^(ssh-ed25519)-cert-v01@openssh.com$/, '$1', 1],
  [/^(ssh-rsa|ecdsa-sha2-\w+)-cert-v01@openssh.com$/, '$1', 2],
  [/^(sk-ssh-ed25519)-cert-v01@openssh.com$/, '$1@openssh.com', 2],
  [/^(sk-ecdsa-sha2-\w+)-cert-v01@openssh.com$/, '$1@openssh.com', 3],
];

/** The public key in a certificate, or `blob` itself if it is a plain key. */
export const keyIn = (blob: Buffer): Buffer => parseCertificate(blob)?.key ?? blob;

/** Undefined for a plain key, and for a certificate that is damaged. */
export function parseCertificate(blob: Buffer): Certificate | undefined {
  try {
    const reader = new Reader(blob);
    const type = reader.text();
    const shape = KEY_SHAPES.find(([pattern]) => pattern.test(type));
    if (!shape) return undefined;

    const [pattern, keyType, fieldCount] = shape;
    reader.string(); // nonce
    const key = strings(type.replace(pattern, keyType), ...Array.from({ length: fieldCount }, () => reader.string()));
    reader.bytes(8 + 4); // serial number and kind
    reader.string(); // key id
    reader.string(); // principals
    reader.bytes(8); // valid after
    return { key, expiresAt: Number(reader.bytes(8).readBigUInt64BE()) * 1000 };
  } catch {
    return undefined;
  }
}
