/** One POSIX shell word that stands for exactly `text`. */
export function quote(text: string): string {
  return /^[\w@%+:,./-]+$/.test(text) ? text : `'${text.replaceAll("'", `'\\''`)}'`;
}

export function commandLine(words: readonly string[]): string {
  return words.map(quote).join(' ');
}

/** Lines that set shell variables, to go in front of a script that reads them. */
export function assignments(variables: Readonly<Record<string, string | number>>): string {
  return Object.entries(variables)
    .map(([name, value]) => `${name}=${quote(String(value))}\n`)
    .join('');
}

/** A word for a path on the cluster. A leading ~ is expanded here, since programs do not do it. */
export function pathWord(path: string): string {
  return /^~(\/|$)/.test(path) ? `"$HOME"${quote(path.slice(1))}` : quote(path);
}

/** The command line's option for a setting: --state-directory for stateDirectory. */
export const flagFor = (setting: string): string =>
  `--${setting.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`;
