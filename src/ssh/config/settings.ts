import type { Computer } from '../../base/computer';
import { Problem } from '../../base/problem';
import { lastLines, linesOf } from '../../base/text';
import { runLocal } from '../localProgram';

/** One host's settings: each lower-case keyword with its values, in the form that `ssh -G` prints. */
export type Settings = ReadonlyMap<string, readonly string[]>;

/** A host, with what a command line would say about it. */
export interface Destination {
  readonly name: string;
  readonly user: string | undefined;
  readonly port: string | undefined;
  readonly proxyJump: string | undefined;
  readonly configFile: string | undefined;
}

/** The arguments that name `destination` to ssh. Options that are put before them win. */
export function sshArguments({ name, user, port, proxyJump, configFile }: Destination): string[] {
  return [
    ...(configFile === undefined ? [] : ['-F', configFile]),
    ...(user === undefined ? [] : ['-l', user]),
    ...(port === undefined ? [] : ['-p', port]),
    ...(proxyJump === undefined ? [] : ['-o', `ProxyJump=${proxyJump}`]),
    '--',
    name,
  ];
}

/** OpenSSH's own reading of the config. Undefined when it is not installed. */
export async function askOpenSsh(
  destination: Destination,
  computer: Computer,
  signal: AbortSignal,
): Promise<Settings | undefined> {
  const { name: place, configFile } = destination;
  const result = await runLocal('ssh', ['-G', '-T', ...sshArguments(destination)], computer, signal);
  if (!result) return undefined;
  if (result.stderr.includes('jumphost loop')) throw new Problem('jump-loop', { place, path: [place, place] });
  if (result.status !== 0)
    throw new Problem('ssh-config-invalid', { place, detail: lastLines(result.stderr), configFile });

  const settings = new Map<string, string[]>();
  for (const line of linesOf(result.stdout)) {
    const [keyword = '', ...words] = line.split(' ');
    settings.set(keyword, [...(settings.get(keyword) ?? []), words.join(' ')]);
  }
  return settings;
}
