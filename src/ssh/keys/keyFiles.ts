import type { KeyObject } from 'node:crypto';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { Worker } from 'node:worker_threads';
import { readText } from '../config/files';
import { keyIn, parseCertificate } from './certificate';
import { parsePublicKeys, publicBlobOf } from './identity';
import { parseKey } from './parseKey';
import { Reader, typeOf } from './wire';

export interface KeyFile {
  readonly path: string;
  /** Known without a passphrase, unless the file is an encrypted PEM with no .pub beside it. */
  readonly publicKey: Buffer | undefined;
  /** It is "none" for a file with only a public key, which selects one of the agent's keys. */
  readonly privateKey: 'none' | 'openSshOnly' | 'usable';
  /** Undefined when the passphrase is missing or wrong. */
  open(passphrase?: string): Promise<KeyObject | undefined>;
}

const PEM_BLOCK = /-----BEGIN ([A-Z ]*)PRIVATE KEY-----([^]+?)-----END \1PRIVATE KEY-----/;
const OPENSSH_MAGIC = 'openssh-key-v1\0';

/** The certificates in a file, which may hold a private key as well. */
export async function readCertificates(path: string): Promise<Buffer[]> {
  return parsePublicKeys(await readText(path)).filter(parseCertificate);
}

export async function readKeyFile(path: string): Promise<KeyFile | undefined> {
  const [text, publicText] = await Promise.all([readText(path), readText(`${path}.pub`)]);
  const [pem, kind, body = ''] = PEM_BLOCK.exec(text) ?? [];
  const listed = parsePublicKeys(`${text}\n${publicText}`).map(keyIn)[0];
  if (pem === undefined)
    return listed && { path, publicKey: listed, privateKey: 'none', open: () => Promise.resolve(undefined) };

  const header = kind === 'OPENSSH ' ? readHeader(body) : undefined;
  const unlocked = parseKey(pem);
  const isLocked = header ? header.cipher !== 'none' : pem.includes('ENCRYPTED');
  const isOpenSshOnly = header?.isOpenSshOnly ?? false;
  if (!unlocked && !isLocked && !isOpenSshOnly) return undefined;
  return {
    path,
    publicKey: unlocked ? publicBlobOf(unlocked) : (header?.publicKey ?? listed),
    privateKey: isOpenSshOnly ? 'openSshOnly' : 'usable',
    open: async (passphrase) => (passphrase === undefined ? unlocked : unlock(pem, passphrase)),
  };
}

/** The part of OpenSSH's format that is never encrypted. */
function readHeader(base64: string): { cipher: string; publicKey: Buffer; isOpenSshOnly: boolean } | undefined {
  try {
    const reader = new Reader(Buffer.from(base64, 'base64').subarray(OPENSSH_MAGIC.length));
    const cipher = reader.text();
    reader.string(); // key derivation
    reader.string(); // its options
    reader.uint32(); // number of keys
    const publicKey = reader.string();
    const isOpenSshOnly = !/^(none|aes)/.test(cipher) || !/^(ssh-rsa|ssh-ed25519|ecdsa-)/.test(typeOf(publicKey));
    return { cipher, publicKey, isOpenSshOnly };
  } catch {
    return undefined;
  }
}

/** Deriving a key takes a good part of a second, for which all of the editor's extensions would stand still. */
async function unlock(pem: string, passphrase: string): Promise<KeyObject | undefined> {
  const program = join(__dirname, 'keyWorker.js');
  // The worker exists only in a build, and not when the tests run the sources.
  if (!existsSync(program)) return parseKey(pem, passphrase);
  const [key] = (await once(new Worker(program, { workerData: { pem, passphrase } }), 'message')) as [KeyObject?];
  return key;
}
