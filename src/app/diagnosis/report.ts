import { version } from '../../../package.json';
import { redact } from '../../base/text';
import type { Cluster } from '../clusters/cluster';
import type { Hop } from '../../ssh/config/hop';
import type { Check } from './checklist';

/** Each name that would identify the user or their site, with what to show in its place. */
type PrivateNames = ReadonlyMap<string, string>;

/** Programs quote names of their own, which can only be known by their shape. */
const PRIVATE_SHAPES: readonly (readonly [RegExp, string])[] = [
  [/(?<![\w›])(?:~|[A-Za-z]:)?[\\/][^\s,:()"']+/g, '‹path›'],
  [/(?<=\bjob \d+)\.[a-z‹][\w.‹›-]*[\w›]/gi, ''],
  [/SHA256:\S+/g, '‹fingerprint›'],
  [/\b\d{1,3}(?:\.\d{1,3}){3}\b|(?<![\w:])(?=[\da-f:]*::|(?:[\da-f]+:){7})[\da-f:]{3,}/gi, '‹address›'],
  [/[\w.+-]+@/g, '‹user›@'],
  [/\b[a-z\d][\w-]*(?:\.[\w-]+)*\.[a-z]{2,}\b/gi, '‹host›'],
  [/(?<=the agent's key )[^,\n)]+/g, '‹comment›'],
  [/(?<=your login as )[^\s:]+(?<!\.)/g, '‹user›'],
  [/[\w-]+(?=, on the way to )/g, '‹host›'],
];

export function privateNames(
  { name, config, computer, snapshot }: Cluster,
  hops: readonly Hop[],
  nodes: readonly string[] = [],
): PrivateNames {
  const each = (names: readonly (string | undefined)[], label: string): [string, string][] =>
    names.flatMap((text) => (text ? [[text, `‹${label}›`]] : []));
  return new Map([
    ...each([name, config.host], 'cluster'),
    ...each([computer.home], 'path'),
    ...each([computer.hostname], 'laptop'),
    ...each([config.request.account], 'account'),
    ...each([...nodes, ...(snapshot?.jobs.map(({ node }) => node) ?? [])], 'node'),
    ...each([computer.user, ...hops.map(({ user }) => user)], 'user'),
    ...hops.flatMap(({ alias, hostname }, index) => each([alias, hostname], `hop ${index + 1}`)),
  ]);
}

export function anonymise(text: string, names: PrivateNames): string {
  const patterns = [...names.keys()]
    .sort((a, b) => b.length - a.length)
    .map((name) => name.replace(/[^\w\s]/g, '\\$&'));
  // A name counts only as a whole, so that a longer one that holds it is still hidden by its shape.
  const anyName = new RegExp(`(?<![\\w./-])(?:${patterns.join('|')})(?![\\w-]|\\.\\w)`, 'g');
  const named = redact(text).replace(anyName, (name) => names.get(name) ?? name);
  return PRIVATE_SHAPES.reduce((result, [shape, label]) => result.replace(shape, label), named).replace(
    /(?<=‹path›)[^\s,:)]+/g,
    '',
  );
}

export function writeReport(checks: readonly Check[], names: PrivateNames, platform: string): string {
  const lines = checks.map(({ id, state, message = '', problem, isAnonymous }) => {
    const words = (isAnonymous ? message : anonymise(message, names)).replaceAll('\n', '\n    ');
    return `${state.padEnd(8)} ${id}: ${words}${problem ? ` [${problem.code}]` : ''}`;
  });
  return [`Remote Profiler ${version} on ${platform}`, ...lines, ''].join('\n');
}
