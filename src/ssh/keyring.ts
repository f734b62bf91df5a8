import { createAgent, utils, type ParsedKey, type SigningRequestOptions } from 'ssh2';
import type { Hop } from './hop';
import { readKeyFile, type KeyFile } from './keyFiles';

/** A key that can be offered to a server, wherever its private half is. */
export interface Identity {
  readonly label: string;
  readonly publicKey: ParsedKey;
  sign(data: Buffer, hash: SigningRequestOptions['hash']): Promise<Buffer>;
}

export type AskPassphrase = (question: string) => Promise<string>;

const PASSPHRASE_TRIES = 3;

/** The user's keys. It keeps those that were unlocked, so one passphrase serves every hop. */
export class Keyring {
  private readonly unlocked = new Map<string, ParsedKey>();

  /** In OpenSSH's order: configured keys that the agent holds, its other keys, then files. */
  async *identitiesFor(hop: Hop, ask: AskPassphrase): AsyncGenerator<Identity, undefined> {
    const files = (await Promise.all(hop.identityFiles.map(readKeyFile))).filter((file) => file !== undefined);
    const inAgent = hop.agent === undefined ? [] : await agentIdentities(hop.agent);
    const isSameKey = (file: KeyFile, { publicKey }: Identity): boolean =>
      file.publicKey?.getPublicSSH().equals(publicKey.getPublicSSH()) ?? false;
    const isConfigured = (identity: Identity): boolean => files.some((file) => isSameKey(file, identity));

    yield* inAgent.filter(isConfigured);
    if (!hop.identitiesOnly) yield* inAgent.filter((identity) => !isConfigured(identity));

    for (const file of files) {
      if (!file.hasPrivateKey || inAgent.some((identity) => isSameKey(file, identity))) continue;
      const publicKey = file.publicKey ?? (await this.unlock(file, ask));
      if (!publicKey) continue;
      yield {
        label: file.path,
        publicKey,
        // Only a key that the server has agreed to is worth a passphrase.
        sign: async (data, hash) => {
          const signature: unknown = (await this.unlock(file, ask))?.sign(data, hash);
          if (!Buffer.isBuffer(signature)) throw new Error(`${file.path} could not be unlocked`);
          return signature;
        },
      };
    }
  }

  private async unlock(file: KeyFile, ask: AskPassphrase): Promise<ParsedKey | undefined> {
    let key = file.open() ?? this.unlocked.get(file.path);
    for (let tries = 0; !key && tries < PASSPHRASE_TRIES; tries++) {
      key = file.open(await ask(`${tries > 0 ? 'That was not right. ' : ''}Passphrase for ${file.path}`));
    }
    if (key) this.unlocked.set(file.path, key);
    return key;
  }
}

/** A dead or missing agent simply holds no keys. */
function agentIdentities(path: string): Promise<Identity[]> {
  const agent = createAgent(path);
  const toIdentity = (publicKey: ParsedKey): Identity => ({
    label: `the agent's key ${publicKey.comment}`.trim(),
    publicKey,
    sign: (data, hash) =>
      new Promise((resolve, reject) => {
        agent.sign(publicKey, data, hash ? { hash } : {}, (error, signature) => {
          if (signature) resolve(signature);
          else reject(error ?? new Error('The agent did not sign'));
        });
      }),
  });

  return new Promise((resolve) => {
    agent.getIdentities((_error, keys = []) => {
      const parsed = keys.map((key) => utils.parseKey(key as ParsedKey));
      resolve(parsed.flatMap((key) => (key instanceof Error ? [] : [toIdentity(key)])));
    });
  });
}
