import { en } from 'zod/locales';
import * as z from 'zod/mini';
import { messageOf } from '../base/problem';

z.config(en());

/** Text that `read` turns into a value, or throws a reason for. */
export function readWith<T>(read: (text: string) => T): z.ZodMiniType<T, string> {
  return z.pipe(
    z.string(),
    z.transform((text: string, context) => {
      try {
        return read(text);
      } catch (error) {
        context.issues.push({ code: 'custom', message: messageOf(error), input: text });
        return z.NEVER;
      }
    }),
  );
}

export const word = z
  .string()
  .check(z.trim(), z.regex(/^[^\s-]\S*$/, 'expected one word that does not start with "-"'));
export const count = z.int('expected a whole number').check(z.positive('expected 1 or more'));
export const path = z.string().check(z.regex(/^~?\/.*$/, 'expected a path that starts with / or ~/'));
