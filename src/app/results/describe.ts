import { posix } from 'node:path';
import { joinFacts } from '../../base/words';
import type { Result } from '../../profile/result';
import { profilers } from '../../profilers/list';

/** Where all of a tool's files have one name, the directory's goes with it. */
export function nameOf({ path }: Pick<Result, 'path'>): string {
  const name = posix.basename(path);
  return profilers.some(({ marker }) => marker === name) ? `${posix.basename(posix.dirname(path))} ${name}` : name;
}

export function describeResult({ state, tool, madeAt, record }: Result): string {
  const when = new Date(madeAt).toLocaleString([], { dateStyle: 'short', timeStyle: 'short' });
  return joinFacts([state !== 'complete' && state, tool, when, record?.command]);
}
