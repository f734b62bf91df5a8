import { en } from 'zod/locales';
import * as z from 'zod/mini';
import { messageOf } from './problem';

z.config(en());

/** One field of a setting or a task. The manifest, the flags, the forms and the docs' tables are all made from these. */
export interface Option {
  readonly schema: z.ZodMiniType;
  /** In Markdown. */
  readonly help: string;
  readonly isRequired?: true;
  /** As the user would write it. */
  readonly default?: unknown;
  /** What holds when it is left out, where no value stands for that. */
  readonly whenUnset?: string;
  /** Such as `--queue <name>`. Without one, the command line does not have it. */
  readonly flag?: string;
  /** Its row in a form. Without one, forms do not ask for it. */
  readonly label?: string;
  /** What a form offers, where the schema allows any word. */
  readonly suggestions?: readonly string[];
  /** A Markdown link to the page of the docs that says more. */
  readonly see?: string;
}

export type Options = Readonly<Record<string, Option>>;

type NamesWithValue<Declared extends Options> = {
  [Name in keyof Declared]: Declared[Name] extends { isRequired: true } | { default: unknown } ? Name : never;
}[keyof Declared];

/** What reading the options gives. */
export type Values<Declared extends Options> = {
  readonly [Name in NamesWithValue<Declared>]: z.output<Declared[Name]['schema']>;
} & {
  readonly [Name in Exclude<keyof Declared, NamesWithValue<Declared>>]?: z.output<Declared[Name]['schema']> | undefined;
};

/** What the user writes. */
export type Fields<Declared extends Options> = {
  readonly [Name in keyof Declared]?: z.input<Declared[Name]['schema']> | undefined;
};

/** What is wrong with a field. */
export interface Mistake {
  readonly field: string;
  readonly detail: string;
}

export const isMistake = (value: object): value is Mistake => 'field' in value && 'detail' in value;

/** Reads an object of these options, and fills in their defaults. It refuses any other field. */
export function schemaOf<Declared extends Options>(
  options: Declared,
): z.ZodMiniType<Values<Declared>, Fields<Declared>> {
  const shape = Object.entries(options).map(([name, { schema, help, isRequired, default: value }]) => {
    const field = isRequired ? schema.clone() : value === undefined ? z.optional(schema) : z.prefault(schema, value);
    z.globalRegistry.add(field, { markdownDescription: help });
    return [name, field] as const;
  });
  return z.strictObject(Object.fromEntries(shape)) as z.ZodMiniType as z.ZodMiniType<
    Values<Declared>,
    Fields<Declared>
  >;
}

export function readFields<Declared extends Options>(options: Declared, fields: unknown): Values<Declared> | Mistake {
  const { data, error } = schemaOf(options).safeParse(fields);
  const [issue] = error?.issues ?? [];
  return data ?? { field: issue?.path.join('.') ?? '', detail: issue?.message ?? '' };
}

/** Those of `fields` that are among the options. */
export const pickFields = (options: Options, fields: Readonly<Record<string, unknown>>): Record<string, unknown> =>
  Object.fromEntries(Object.entries(fields).filter(([name]) => Object.hasOwn(options, name)));

type Kind = 'text' | 'number' | 'switch' | 'words' | 'numbers' | 'pairs';

/** What kind of value the user writes. One that is turned into another, such as a duration, is text. */
export function kindOf({ schema }: Option): Kind {
  if (schema instanceof z.ZodMiniArray) return schema.def.element instanceof z.ZodMiniNumber ? 'numbers' : 'words';
  if (schema instanceof z.ZodMiniNumber) return 'number';
  if (schema instanceof z.ZodMiniBoolean) return 'switch';
  return schema instanceof z.ZodMiniRecord ? 'pairs' : 'text';
}

/** The values that a form offers. Undefined where the user types one. */
export function choicesOf(option: Option): readonly string[] | undefined {
  if (kindOf(option) === 'switch') return ['false', 'true'];
  return (
    option.suggestions ?? (option.schema instanceof z.ZodMiniEnum ? Object.keys(option.schema.def.entries) : undefined)
  );
}

/** The field for a line that is typed into a form. An empty one leaves it out. */
export function fieldFromText(option: Option, typed: string): unknown {
  const text = typed.trim();
  const words = text.split(/[\s,]+/).filter(Boolean);
  const readers = {
    text: () => text,
    number: () => Number(text),
    switch: () => text === 'true',
    words: () => words,
    numbers: () => words.map(Number),
    pairs: () => pairsIn(words),
  };
  return text === '' ? undefined : readers[kindOf(option)]();
}

/** From words of the form NAME=VALUE. */
export const pairsIn = (words: readonly string[]): Record<string, string | undefined> =>
  Object.fromEntries(words.map((pair) => pair.split(/=(.*)/s, 2) as [string, string | undefined]));

export const plainText = (markdown: string): string => markdown.replace(/`|\*\*/g, '');

/** The help with no Markdown in it, and with what holds when the option is left out. */
export function plainHelp({ help, default: value, whenUnset }: Option): string {
  const usual = typeof value === 'string' || typeof value === 'number' ? value : whenUnset;
  return plainText(`${help}${usual === undefined ? '' : ` Default: ${usual}.`}`);
}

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

/** One of the keys. VS Code shows each one's text beside it. */
export function oneOf<Value extends string>(described: Readonly<Record<Value, string>>): z.ZodMiniType<Value, Value> {
  const schema = z.enum(Object.keys(described) as Value[]);
  z.globalRegistry.add(schema, { enumDescriptions: Object.values(described) });
  return schema;
}

const EXPECTED_PATH = 'expected a path that starts with / or ~/';

export const word = z
  .string()
  .check(z.trim(), z.regex(/^[^\s-]\S*$/, 'expected one word that does not start with "-"'));
export const count = z.int('expected a whole number').check(z.gte(1, 'expected 1 or more'));
export const wholeNumber = z.int('expected a whole number').check(z.gte(0, 'expected 0 or more'));
export const path = z.string().check(z.regex(/^~?\/.*$/, EXPECTED_PATH));
export const pathOrHome = z.string(EXPECTED_PATH).check(z.regex(/^(~|~?\/.*)$/, EXPECTED_PATH));
