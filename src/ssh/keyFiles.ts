import { createPrivateKey } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { utils, type ParsedKey } from 'ssh2';

export interface KeyFile {
  readonly path: string;
  /** Known without a passphrase, unless the file is encrypted and has no .pub beside it. */
  readonly publicKey: ParsedKey | undefined;
  /** False for a public key that only picks one of the agent's keys. */
  readonly hasPrivateKey: boolean;
  /** Undefined when the passphrase is missing or wrong. */
  open(passphrase?: string): ParsedKey | undefined;
}

export async function readKeyFile(path: string): Promise<KeyFile | undefined> {
  const read = (file: string): Promise<string> => readFile(file, 'utf8').catch(() => '');
  const [text, publicText] = await Promise.all([read(path), read(`${path}.pub`)]);
  const unlocked = parse(text);
  const hasPrivateKey = unlocked ? unlocked.isPrivateKey() : isEncrypted(text);
  const publicKey = unlocked ?? parse(publicText);
  if (!hasPrivateKey && !publicKey) return undefined;
  return {
    path,
    publicKey,
    hasPrivateKey,
    open: (passphrase) => (passphrase === undefined ? unlocked : parse(text, passphrase)),
  };
}

function isEncrypted(text: string): boolean {
  const result = utils.parseKey(text);
  return text.includes('ENCRYPTED') || (result instanceof Error && /no passphrase given/i.test(result.message));
}

function parse(text: string, passphrase?: string): ParsedKey | undefined {
  try {
    const key = utils.parseKey(
      /BEGIN (ENCRYPTED )?PRIVATE KEY/.test(text) ? fromPkcs8(text, passphrase) : text,
      passphrase,
    );
    return key instanceof Error ? undefined : key;
  } catch {
    return undefined;
  }
}

/** ssh2 reads the older PEM forms, but not PKCS8. */
function fromPkcs8(text: string, passphrase = ''): string | Buffer {
  const key = createPrivateKey({ key: text, passphrase });
  return key.export({ format: 'pem', type: key.asymmetricKeyType === 'ec' ? 'sec1' : 'pkcs1' });
}
