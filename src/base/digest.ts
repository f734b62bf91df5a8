import { createHash } from 'node:crypto';

/** A short name for a JSON value, the same on every machine and safe in a path. */
export function digestOf(value: unknown): string {
  return createHash('sha256').update(JSON.stringify(value)).digest('hex').slice(0, 10);
}
