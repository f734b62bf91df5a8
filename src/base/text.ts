import { createHash } from 'node:crypto';
import { stripVTControlCharacters } from 'node:util';

/** Hides the values of URL parameters that sign someone in. */
export function redact(text: string): string {
  return text.replace(/((?:token|pw|password|passphrase|secret|key)=)[^\s&"']+/gi, '$1…');
}

export function linesOf(text: string): string[] {
  return text.split(/[\r\n]+/).filter((line) => line.trim() !== '');
}

/** The end of a program's output, fit to show in a message. */
export function lastLines(output: string, count = 8): string {
  return linesOf(redact(stripVTControlCharacters(output)))
    .slice(-count)
    .map((line) => line.trimEnd().slice(0, 300))
    .join('\n');
}

/** The value of a JSON text, or undefined when it is not JSON. */
export function tryParseJson(text: string | undefined): unknown {
  try {
    return JSON.parse(text ?? '');
  } catch {
    return undefined;
  }
}

/** A short name for a JSON value, the same on every machine and safe in a path. */
export function digestOf(value: unknown): string {
  return createHash('sha256').update(JSON.stringify(value)).digest('hex').slice(0, 10);
}

/** VS Code's notifications and prompts turn [text](command:…) into a link, and much of their text is a cluster's. */
export function withoutLinks(text: string): string {
  return text.replaceAll('](', '] (');
}
