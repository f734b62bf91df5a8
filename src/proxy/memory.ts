import { randomBytes } from 'node:crypto';
import * as z from 'zod/mini';
import type { Logger, Stored } from '../base/environment';
import { messageOf } from '../base/problem';
import { tryParseJson } from '../base/text';

const schema = z.object({
  format: z.literal(1),
  /** With the port, this keeps the origin, and so the browser's cache and localStorage. */
  hostname: z.string().check(z.regex(/^[a-z0-9]+\.localhost$/)),
  port: z.int().check(z.gte(0), z.lte(65535)),
  cookies: z.array(z.record(z.string(), z.unknown())),
});

type Remembered = z.infer<typeof schema>;

/** What the proxy keeps for one tool on one cluster, from one day to the next. */
export class ProxyMemory {
  private saving: Promise<void> = Promise.resolve();

  private constructor(
    public value: Remembered,
    private readonly write: (text: string) => Promise<void>,
  ) {}

  static async load(stored: Stored<string>, log: Logger): Promise<ProxyMemory> {
    const warn = (error: unknown): undefined => {
      log.warn(`The secret store failed, so the tool may ask you to sign in again: ${messageOf(error)}`);
    };
    const text = await stored.get().catch(warn);
    const fresh: Remembered = {
      format: 1,
      hostname: `${randomBytes(16).toString('hex')}.localhost`,
      port: 0,
      cookies: [],
    };
    return new ProxyMemory(schema.safeParse(tryParseJson(text)).data ?? fresh, (updated) =>
      stored.set(updated).catch(warn),
    );
  }

  update(change: Partial<Remembered>): Promise<void> {
    this.value = { ...this.value, ...change };
    const { value } = this;
    // Some tools set a cookie in every reply. Of the changes that pile up, only the last is written.
    this.saving = this.saving.then(() => (value === this.value ? this.write(JSON.stringify(value)) : undefined));
    return this.saving;
  }
}
