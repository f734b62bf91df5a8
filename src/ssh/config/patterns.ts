/** OpenSSH's patterns: `*` is any text and `?` is exactly one character. */
function matches(text: string, pattern: string): boolean {
  const source = pattern
    .replace(/[\\^$.+()[\]{}|]/g, '\\$&')
    .replace(/\*+/g, '.*')
    .replaceAll('?', '.');
  return new RegExp(`^${source}$`).test(text);
}

/** Whether one of `patterns` matches, and none of those that start with `!` does. */
export function matchesList(text: string, patterns: readonly string[]): boolean {
  const hits = patterns.filter((pattern) => matches(text, pattern.replace(/^!/, '')));
  return hits.length > 0 && !hits.some((pattern) => pattern.startsWith('!'));
}
