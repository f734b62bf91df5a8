import type { KeyObject } from 'node:crypto';
import type { Hop } from '../config/hop';
import { agentIdentities } from './agent';
import { keyIn, parseCertificate } from './certificate';
import { publicBlobOf, signWith, type Identity } from './identity';
import { readCertificates, readKeyFile, type KeyFile } from './keyFiles';

type AskPassphrase = (question: string) => Promise<string | undefined>;

/** The keys that one hop may be offered. */
export interface HopKeys {
  /** The path of a configured key that only OpenSSH can use, or unlock without asking. */
  readonly openSshOnlyKey?: string | undefined;
  readonly expiredCertificate?: { readonly label: string; readonly expiresAt: number } | undefined;
  identities(ask: AskPassphrase): AsyncIterator<Identity, undefined> | Iterator<Identity, undefined>;
}

type Labelled = Pick<Identity, 'label' | 'blob'>;

const PASSPHRASE_TRIES = 3;

/** The user's keys. It keeps those that were unlocked, so one passphrase serves every hop. */
export class Keyring {
  private readonly unlocked = new Map<string, KeyObject>();

  async keysFor(hop: Hop, signal: AbortSignal): Promise<HopKeys> {
    const [read, certificates, inAgent] = await Promise.all([
      Promise.all(hop.identityFiles.map(readKeyFile)),
      certificatesOf(hop),
      hop.agent === undefined ? [] : agentIdentities(hop.agent, signal),
    ]);
    const files = read.filter((file) => file !== undefined);
    const configured = [...files.map(({ publicKey }) => publicKey), ...certificates.map(({ blob }) => keyIn(blob))];
    const isConfigured = ({ blob }: Identity): boolean => configured.some((key) => key?.equals(keyIn(blob)));
    const onlyInFiles = files.filter(({ publicKey }) => !inAgent.some(({ blob }) => publicKey?.equals(blob)));

    // OpenSSH's order, so that a server's limit on tries is reached no sooner than in a terminal.
    const fromAgent = [
      ...inAgent.filter(isConfigured),
      ...inAgent.filter((identity) => !hop.identitiesOnly && !isConfigured(identity)),
    ];
    const usable = onlyInFiles.filter(({ privateKey }) => privateKey === 'usable');
    const inKeychain = hop.usesKeychain && hop.methods.includes('publickey') ? await firstLocked(usable) : undefined;
    return {
      openSshOnlyKey: (onlyInFiles.find(({ privateKey }) => privateKey === 'openSshOnly') ?? inKeychain)?.path,
      expiredCertificate: [...certificates, ...fromAgent]
        .map(({ label, blob }) => ({ label, expiresAt: parseCertificate(blob)?.expiresAt ?? Infinity }))
        .find(({ expiresAt }) => expiresAt < Date.now()),
      identities: (ask) => this.offer(fromAgent, usable, certificates, ask),
    };
  }

  private async *offer(
    fromAgent: readonly Identity[],
    files: readonly KeyFile[],
    certificates: readonly Labelled[],
    ask: AskPassphrase,
  ): AsyncGenerator<Identity, undefined> {
    const offered = new Set<string>();
    function* withCertificates(key: Identity): Generator<Identity> {
      const own = certificates.filter(({ blob }) => keyIn(blob).equals(key.blob));
      for (const identity of [...own.map((certificate) => ({ ...key, ...certificate })), key]) {
        const id = identity.blob.toString('base64');
        if (!offered.has(id)) yield identity;
        offered.add(id);
      }
    }

    for (const identity of fromAgent) yield* withCertificates(identity);
    for (const file of files) {
      const identity = await this.identityOf(file, ask);
      if (identity) yield* withCertificates(identity);
    }
  }

  private async identityOf(file: KeyFile, ask: AskPassphrase): Promise<Identity | undefined> {
    const blob = file.publicKey ?? (await this.unlock(file, ask).then((key) => key && publicBlobOf(key)));
    if (!blob) return undefined;
    return {
      label: file.path,
      blob,
      signsUnasked: (await this.unlockedKeyOf(file)) !== undefined,
      // Only a key that the server has agreed to is worth a passphrase.
      sign: async (data, rsaAlgorithm) => {
        const key = await this.unlock(file, ask);
        if (!key) throw new Error(`${file.path} could not be unlocked`);
        return signWith(key, data, rsaAlgorithm);
      },
    };
  }

  private async unlockedKeyOf(file: KeyFile): Promise<KeyObject | undefined> {
    return (await file.open()) ?? this.unlocked.get(idOf(file));
  }

  private async unlock(file: KeyFile, ask: AskPassphrase): Promise<KeyObject | undefined> {
    let key = await this.unlockedKeyOf(file);
    for (let tries = 0; !key && tries < PASSPHRASE_TRIES; tries++) {
      const passphrase = await ask(`${tries > 0 ? 'That was not right. ' : ''}Passphrase for ${file.path}`);
      // As in a terminal, an empty one means the next key.
      if (!passphrase) return undefined;
      key = await file.open(passphrase);
    }
    if (key) this.unlocked.set(idOf(file), key);
    return key;
  }
}

/** Sites that sign keys for a day put a new key under the old name. */
const idOf = ({ path, publicKey }: KeyFile): string => `${path} ${publicKey?.toString('base64') ?? ''}`;

async function firstLocked(files: readonly KeyFile[]): Promise<KeyFile | undefined> {
  for (const file of files) if (!(await file.open())) return file;
  return undefined;
}

/** Those that the config names, and those that lie beside a key or inside its file. */
async function certificatesOf({ certificateFiles, identityFiles }: Hop): Promise<Labelled[]> {
  const beside = identityFiles.flatMap((path) => [`${path}-cert.pub`, `${path}.pub`, path]);
  const lists = [...certificateFiles, ...beside].map(async (label) =>
    (await readCertificates(label)).map((blob) => ({ label, blob })),
  );
  return (await Promise.all(lists)).flat();
}
