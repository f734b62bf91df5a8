// Compares the product with what test/fixtures/released holds. It imports nothing from src, so that no change there
// can move both sides of a comparison at once.
import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

export const RELEASED = join(__dirname, '../fixtures/released');

export const recorded = (name: string) => JSON.parse(readFileSync(join(RELEASED, `${name}.json`), 'utf8'));

const isRecord = (value) => typeof value === 'object' && value !== null && !Array.isArray(value);

/** `now` without the keys that have been added since `then`. A list must keep its length, and `{}` stay empty. */
function withoutAdditions(now, then) {
  if (Array.isArray(now) && Array.isArray(then)) return now.map((item, index) => withoutAdditions(item, then[index]));
  if (!isRecord(now) || !isRecord(then) || Object.keys(then).length === 0) return now;
  const kept = Object.keys(then).filter((key) => key in now);
  return Object.fromEntries(kept.map((key) => [key, withoutAdditions(now[key], then[key])]));
}

export const assertKeeps = (now, then) => assert.deepEqual(withoutAdditions(now, then), then);

/** Asserts that `now` has all that is recorded under `key`. With RECORD_RELEASED set, it then records what is new. */
export function assertKeepsRecorded(name: string, key: string, now) {
  const all = recorded(name);
  const isRecording = Boolean(process.env.RECORD_RELEASED);
  if (key in all || !isRecording) assertKeeps({ [key]: now }, { [key]: all[key] });
  if (isRecording)
    writeFileSync(join(RELEASED, `${name}.json`), `${JSON.stringify({ ...all, [key]: now }, undefined, 2)}\n`);
}

/** A list as an object, so that it may grow. */
export const setOf = (names: string[]) => Object.fromEntries(names.map((name) => [name, true]));

/** The type of each field that these lines have, by its path, such as `functions[].name`. */
export function typesIn(lines: unknown[]) {
  const types = {};
  function visit(value, path) {
    const type = value === null ? 'null' : Array.isArray(value) ? 'array' : typeof value;
    if (path) types[path] = [...new Set([type, ...(types[path]?.split('|') ?? [])])].sort().join('|');
    if (type === 'array') for (const item of value) visit(item, `${path}[]`);
    if (type === 'object') for (const key of Object.keys(value)) visit(value[key], path ? `${path}.${key}` : key);
  }
  for (const line of lines) visit(line, '');
  return types;
}
