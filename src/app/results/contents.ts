// Reads what a result holds, and the sources that it names. Files travel packed: as gzip in base64.
import { posix } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { gunzipSync } from 'node:zlib';
import { isProblem, Problem } from '../../base/problem';
import { lastLines } from '../../base/text';
import type { LoginNode } from '../../clusters/loginNode';
import { isFromNewerRelease, MOST_SUMMARY_BYTES, parseSummary, whyUnreadable } from '../../profile/read';
import { rootOf, shownRunOf, type Result } from '../../profile/result';
import type { Summary } from '../../profile/summary';
import { betterProfiler } from '../../profilers';
import { readOutputScript, readPackedScript } from '../../supervisor/resultFiles';

const MOST_TEXT_BYTES = 10e6;

const unpackBytes = (packed: string): Buffer =>
  gunzipSync(Buffer.from(packed, 'base64'), { maxOutputLength: MOST_SUMMARY_BYTES });

export const unpack = (packed: string): string => unpackBytes(packed).toString();

const megabytes = (bytes: number): string => `${Math.ceil(bytes / 1e6)} MB`;

const fileUnreadable = ({ name }: LoginNode, path: string, detail: string): Problem =>
  new Problem('result-unreadable', { place: name, path, detail, fault: 'file-unreadable' });

/** `script` prints a size, and then the packed file unless it cannot or will not. */
async function readPacked(
  loginNode: LoginNode,
  script: string,
  signal: AbortSignal,
): Promise<{ size: number; packed: string; detail: string }> {
  const { status, stdout, stderr } = await loginNode.run(script, signal);
  const [size, packed = ''] = stdout.split('\n');
  return { size: Number(size), packed: status === 0 ? packed : '', detail: lastLines(stderr) };
}

export async function readPackedSummary(
  loginNode: LoginNode,
  { path, summaryDirectory }: Pick<Result, 'path' | 'summaryDirectory'>,
  signal: AbortSignal,
  file = 'summary.tsv',
): Promise<string> {
  const { size, packed, detail } = await readPacked(
    loginNode,
    readPackedScript(summaryDirectory, file, MOST_SUMMARY_BYTES),
    signal,
  );
  if (packed !== '') return packed;
  if (size <= MOST_SUMMARY_BYTES) throw fileUnreadable(loginNode, path, detail);
  const tooLarge = `its summary has ${megabytes(size)}, and the limit is ${megabytes(MOST_SUMMARY_BYTES)}`;
  throw new Problem('result-unreadable', { place: loginNode.name, path, detail: tooLarge, fault: 'too-large' });
}

/** A result in format 1 has them in a file of their own. Its tables open without that. */
export async function readPackedStacks(
  loginNode: LoginNode,
  result: Result,
  signal: AbortSignal,
): Promise<string | undefined> {
  return readPackedSummary(loginNode, result, signal, 'stacks.tsv').catch((error: unknown) => {
    if (!isProblem(error, 'result-unreadable')) throw error;
    loginNode.log.warn(error.message);
    return undefined;
  });
}

/** `vendored` names directories whose code is not the user's own. */
export function summaryIn(packed: string, place: string, { path, tool }: Result, vendored: readonly string[]): Summary {
  const text = unpack(packed);
  const summary = parseSummary(text, vendored);
  if (summary) return withBetterTool(summary, tool);
  const detail = whyUnreadable(text) ?? '';
  const fault = isFromNewerRelease(text) ? 'newer' : 'damaged';
  throw new Problem('result-unreadable', { place, path, detail, fault });
}

/** Names a profiler that would tell more. What such a program lacks is not debug information. */
function withBetterTool(summary: Summary, tool: string): Summary {
  const better = betterProfiler(tool, (speciality) => speciality.suitsResult(summary));
  if (!better) return summary;
  const text = `${better.speciality.reason} Set "tool" (or --tool) to ${better.id}.`;
  const others = summary.findings.filter(({ kind }) => kind !== 'no-debug-info');
  // Spreading it would work out all of its rows.
  return Object.assign(summary, { findings: [{ kind: 'better-tool', text }, ...others] });
}

export async function readSummary(
  loginNode: LoginNode,
  result: Result,
  signal: AbortSignal,
  vendored: readonly string[] = [],
): Promise<Summary> {
  return summaryIn(await readPackedSummary(loginNode, shownRunOf(result), signal), loginNode.name, result, vendored);
}

/** If the output is long, this is only its end. */
export async function readOutput(loginNode: LoginNode, result: Result, signal: AbortSignal): Promise<string> {
  const path = rootOf(result);
  const { size, packed, detail } = await readPacked(loginNode, readOutputScript(path, MOST_TEXT_BYTES), signal);
  if (packed === '') throw fileUnreadable(loginNode, path, detail);
  const cut = `[These are the last ${megabytes(MOST_TEXT_BYTES)} of ${megabytes(size)}. All of it is in ${path}/output.log.]\n`;
  return `${size > MOST_TEXT_BYTES ? cut : ''}${stripVTControlCharacters(unpack(packed))}`;
}

export async function readRevisionFile(loginNode: LoginNode, result: Result, signal: AbortSignal): Promise<Buffer> {
  const path = rootOf(result);
  const { packed, detail } = await readPacked(loginNode, readPackedScript(path, 'revision', MOST_TEXT_BYTES), signal);
  if (packed === '') throw fileUnreadable(loginNode, path, detail);
  return unpackBytes(packed);
}

export async function readSource(loginNode: LoginNode, path: string, signal: AbortSignal): Promise<string> {
  const script = readPackedScript(posix.dirname(path), posix.basename(path), MOST_TEXT_BYTES);
  const { size, packed, detail } = await readPacked(loginNode, script, signal);
  if (packed !== '') return unpack(packed);
  const tooLarge = `it has ${megabytes(size)}, and the limit is ${megabytes(MOST_TEXT_BYTES)}`;
  throw new Problem('source-unreadable', {
    place: loginNode.name,
    path,
    detail: size > MOST_TEXT_BYTES ? tooLarge : detail,
  });
}
