/** One job, node or queue, as the "full" text formats print it. */
export interface Attributes {
  readonly name: string;
  readonly values: ReadonlyMap<string, string>;
}

/**
 * Reads records that start with a line that `heading` matches, and go on in indented `key = value` lines.
 * Undefined for text in any other format. PBS has JSON too, but one job's environment can make all of it invalid.
 */
export function readAttributes(text: string, heading: RegExp): Attributes[] | undefined {
  const records: { name: string; values: Map<string, string> }[] = [];
  // Long lines are wrapped anywhere, even within a word.
  for (const line of text.replaceAll('\n\t', '').split('\n')) {
    const equals = line.indexOf(' = ');
    if (line.startsWith('    ') && equals > 0)
      records.at(-1)?.values.set(line.slice(0, equals).trim(), line.slice(equals + 3).trim());
    else if (heading.test(line)) records.push({ name: line.replace(heading, '').trim(), values: new Map() });
  }
  const whole = records.filter(({ values }) => values.size > 0);
  return whole.length > 0 || text.trim() === '' ? whole : undefined;
}
