// Finds the rows of a summary, and checks their figures.
import assert from 'node:assert/strict';
import { basename } from 'node:path';

export const placeOf = ({ file, line }) => `${basename(file ?? '')}:${line}`;

function rowOf(rows, keyOf, key) {
  const row = rows.find((each) => keyOf(each) === key);
  assert.ok(row, `There is no ${key} among: ${rows.slice(0, 20).map(keyOf).join('; ')}`);
  return row;
}

export const lineAt = ({ lines }, place) => rowOf(lines, placeOf, place);
export const functionNamed = ({ functions }, name) => rowOf(functions, (each) => each.name, name);
export const findingOf = ({ findings }, kind) => rowOf(findings, (each) => each.kind, kind);
export const changeNamed = (changes, name) => rowOf(changes, (each) => each.name, name);

/** As in `MPI_Pack at pack.c:15`. */
export const mpiCall = ({ mpiCalls }, title) => rowOf(mpiCalls, (each) => `${each.name} at ${placeOf(each)}`, title);

export function assertBetween(what, value, least, most = Infinity) {
  // A sum of shares can be a rounding error over 1.
  assert.ok(value >= least && value <= most + 1e-9, `${what} is ${value}, which is not from ${least} to ${most}`);
}

export const assertNear = (what, value, expected, tolerance) =>
  assertBetween(what, value, expected * (1 - tolerance), expected * (1 + tolerance));

export function assertNoFinding({ findings }, ...kinds) {
  assert.deepEqual(
    findings.filter(({ kind }) => kinds.includes(kind)),
    [],
  );
}
