// The formats that Grid Engine's commands print.
import { xml } from '../../base/libraries';

/** Between the outputs of one query's commands. */
export const DIVIDER = '--- part ---';

export const partsOf = (stdout: string): string[] => stdout.split(`${DIVIDER}\n`);

/** An element's children by name, its attributes with @ in front, and its text as #text. */
export type XmlElement = Readonly<Record<string, unknown>>;

const XML_OPTIONS = {
  parseTagValue: false,
  ignoreAttributes: false,
  attributeNamePrefix: '@',
  alwaysCreateTextNode: true,
};

/**
 * The elements with this name, at any depth. Each is parsed by itself, so that a large cluster never stands in memory
 * as one tree. Undefined unless the text is a whole document whose root is `root`.
 */
export function readElements<T>(
  text: string,
  root: string,
  name: string,
  read: (element: XmlElement) => T,
): T[] | undefined {
  const [opened, closed] = [`<${root}[ >]`, `</${root}>`].map((tag) => text.match(new RegExp(tag, 'g'))?.length);
  if (opened === undefined || opened !== closed || !text.trimEnd().endsWith(`</${root}>`)) return undefined;
  const parser = new (xml().XMLParser)(XML_OPTIONS);
  try {
    return [...text.matchAll(new RegExp(`<${name}[ >][^]*?</${name}>`, 'g'))]
      .flatMap(([source]) => childrenOf(parser.parse(source) as XmlElement, name))
      .map(read);
  } catch {
    return undefined;
  }
}

export const childrenOf = (element: XmlElement, name: string): XmlElement[] =>
  [element[name] ?? []].flat() as XmlElement[];

/** An attribute, or the element's own text. */
export function valueOf(element: XmlElement | undefined, key = '#text'): string {
  const value = element?.[key];
  return typeof value === 'string' ? value : '';
}

export const textOf = (element: XmlElement, child: string): string => valueOf(childrenOf(element, child)[0]);

/** The texts of children such as `<hostvalue name="num_proc">`, by that name. */
export const namedValues = (element: XmlElement, child: string): Map<string, string> =>
  new Map(childrenOf(element, child).map((each) => [valueOf(each, '@name'), valueOf(each)]));

/** The `key value` lines of qconf and qacct. Each record starts with the key `first`. */
export function readRecords(text: string, first: string): Map<string, string>[] {
  const records: Map<string, string>[] = [];
  for (const [, key = '', value = ''] of text.replace(/\\\n\s*/g, '').matchAll(/^(\w+) +(.*)$/gm)) {
    if (key === first) records.push(new Map());
    records.at(-1)?.set(key, value.trim());
  }
  return records;
}

/** Seconds, or hours, minutes and seconds of which any may be left out. Undefined for INFINITY. */
export function parseTime(text = ''): number | undefined {
  const [, hours = '', minutes = '', seconds] = /^(?:(\d*):(\d*):)?(\d*)$/.exec(text) ?? [];
  return (+hours * 60 + +minutes) * 60 + Number(seconds) || undefined;
}

/** A job is stopped at the earlier of these. */
export const TIME_LIMITS = ['h_rt', 's_rt'];
