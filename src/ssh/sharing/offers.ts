import { randomBytes } from 'node:crypto';
import { rmSync } from 'node:fs';
import { lstat, mkdir, readdir, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import * as z from 'zod/mini';
import type { Computer } from '../../base/computer';
import { digestOf, tryParseJson } from '../../base/text';
import type { Hop } from '../config/hop';
import { removeSocket } from './address';
import { PROTOCOL_VERSION } from './protocol';

const offerSchema = z.object({
  version: z.literal(PROTOCOL_VERSION),
  /** Stands for the whole chain of logins. */
  chain: z.string(),
  address: z.string(),
  secret: z.string(),
  lender: z.object({ kind: z.enum(['window', 'command', 'server']), pid: z.number() }),
  /** Of the lender's computer, since several can share a home directory. */
  hostname: z.string(),
  /** Whether the login has asked the user for anything. */
  hasPrompted: z.boolean(),
});

/** A file in which a lender says that it has a login, and how to reach it. */
export type Offer = z.infer<typeof offerSchema> & { readonly file: string };

/** Two aliases are one login if they lead the same way, and one alias is two if its entry has been edited. */
export const chainOf = (hops: readonly Hop[]): string =>
  digestOf(hops.map(({ user, hostname, port, proxyCommand }) => [user, hostname, port, proxyCommand]));

/** Windows has no modes. There, the user's profile passes its access list on to what is made in it. */
async function assertPrivate(directory: string, { platform, uid }: Computer): Promise<void> {
  const stats = await lstat(directory);
  const isOwn = platform === 'win32' || (stats.uid === uid && (stats.mode & 0o077) === 0);
  if (!stats.isDirectory() || !isOwn) throw new Error(`${directory} is not a directory that only you can use`);
}

/** The directory of offers. Each is a file of its own, so lenders that race do not disturb each other. */
export class Offers {
  constructor(
    private readonly directory: string,
    private readonly computer: Computer,
  ) {}

  async prepare(): Promise<void> {
    await mkdir(this.directory, { recursive: true, mode: 0o700 });
    await assertPrivate(this.directory, this.computer);
  }

  /** Its socket has to listen already, or it would be taken for stale. */
  async add(fields: Omit<Offer, 'version' | 'hostname' | 'file'>): Promise<Offer> {
    const offer = { version: PROTOCOL_VERSION, hostname: this.computer.hostname, ...fields } as const;
    const file = join(this.directory, `${randomBytes(6).toString('hex')}.json`);
    await writeFile(file, JSON.stringify(offer), { mode: 0o600, flag: 'wx' });
    return { ...offer, file };
  }

  /** The offers of this protocol version. One that is still being written is left out. */
  async list(): Promise<Offer[]> {
    const names = (await readdir(this.directory).catch(() => [])).filter((name) => name.endsWith('.json'));
    if (names.length > 0) await assertPrivate(this.directory, this.computer);
    const offers = names.map(async (name) => {
      const file = join(this.directory, name);
      const { data } = offerSchema.safeParse(tryParseJson(await readFile(file, 'utf8').catch(() => undefined)));
      return data ? [{ ...data, file }] : [];
    });
    return (await Promise.all(offers)).flat();
  }

  /** It is synchronous, since a window that is closing does not wait for promises. */
  remove({ file }: Offer): void {
    try {
      rmSync(file, { force: true });
    } catch {
      // The next borrower will find it stale.
    }
  }

  /** Removes the offer and the socket of a lender that has crashed. */
  removeStale(offer: Offer): void {
    this.remove(offer);
    removeSocket(offer.address, this.computer);
  }
}
