import { createPrivateKey, type KeyObject } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { utils } from 'ssh2';
import { parseCertificate } from './certificate';
import { parsePublicKeys, publicBlobOf } from './identity';
import { Reader, typeOf } from './wire';

export interface KeyFile {
  readonly path: string;
  /** Known without a passphrase, unless the file is an encrypted PEM with no .pub beside it. */
  readonly publicKey: Buffer | undefined;
  /** "none" for a public key that only picks one of the agent's. Only OpenSSH can use a "foreign" one. */
  readonly privateKey: 'none' | 'foreign' | 'usable';
  /** Undefined when the passphrase is missing or wrong. */
  open(passphrase?: string): KeyObject | undefined;
}

const PEM_BLOCK = /-----BEGIN ([A-Z ]*)PRIVATE KEY-----([^]+?)-----END \1PRIVATE KEY-----/;
const OPENSSH_MAGIC = 'openssh-key-v1\0';

const read = (path: string): Promise<string> => readFile(path, 'utf8').catch(() => '');

/** The certificates in a file, which may hold a private key as well. */
export async function readCertificates(path: string): Promise<Buffer[]> {
  return parsePublicKeys(await read(path)).filter(parseCertificate);
}

export async function readKeyFile(path: string): Promise<KeyFile | undefined> {
  const [text, publicText] = await Promise.all([read(path), read(`${path}.pub`)]);
  const [pem, kind, body = ''] = PEM_BLOCK.exec(text) ?? [];
  const listed = parsePublicKeys(`${text}\n${publicText}`).map((blob) => parseCertificate(blob)?.key ?? blob)[0];
  if (pem === undefined) return listed && { path, publicKey: listed, privateKey: 'none', open: () => undefined };

  const header = kind === 'OPENSSH ' ? readHeader(body) : undefined;
  const unlocked = parse(pem);
  const isLocked = header ? header.cipher !== 'none' : pem.includes('ENCRYPTED');
  const isForeign = header?.isForeign ?? false;
  if (!unlocked && !isLocked && !isForeign) return undefined;
  return {
    path,
    publicKey: unlocked ? publicBlobOf(unlocked) : (header?.publicKey ?? listed),
    privateKey: isForeign ? 'foreign' : 'usable',
    open: (passphrase) => (passphrase === undefined ? unlocked : parse(pem, passphrase)),
  };
}

/** The part of OpenSSH's format that is never encrypted. */
function readHeader(base64: string): { cipher: string; publicKey: Buffer; isForeign: boolean } | undefined {
  try {
    const reader = new Reader(Buffer.from(base64, 'base64').subarray(OPENSSH_MAGIC.length));
    const cipher = reader.text();
    reader.string(); // key derivation
    reader.string(); // its options
    reader.uint32(); // number of keys
    const publicKey = reader.string();
    const isForeign = !/^(none|aes)/.test(cipher) || !/^(ssh-rsa|ssh-ed25519|ecdsa-)/.test(typeOf(publicKey));
    return { cipher, publicKey, isForeign };
  } catch {
    return undefined;
  }
}

/** Node reads every PEM form but OpenSSH's own, and ssh2 reads that one. */
function parse(pem: string, passphrase = ''): KeyObject | undefined {
  try {
    const parsed = pem.includes('OPENSSH') ? utils.parseKey(pem, passphrase) : undefined;
    if (parsed instanceof Error) return undefined;
    const key = createPrivateKey({ key: parsed?.getPrivatePEM() ?? pem, passphrase });
    return ['rsa', 'ec', 'ed25519'].includes(key.asymmetricKeyType ?? '') ? key : undefined;
  } catch {
    return undefined;
  }
}
