import type { Computer } from '../../base/computer';
import { runLocal } from '../localProgram';
import { evaluateConfig } from './evaluate';
import { linesThroughIncludes, userConfig, type ConfigFile } from './files';
import type { Destination } from './settings';

const isYes = (value = ''): boolean => /^(yes|true)$/i.test(value);

/** Whether `ssh` would take a key's passphrase from the macOS keychain. `ssh -G` does not print UseKeychain. */
export async function usesKeychain(
  destination: Destination,
  computer: Computer,
  signal: AbortSignal,
): Promise<boolean> {
  if (computer.platform !== 'darwin') return false;
  const isAskedFor = await evaluateConfig(destination, computer).then(
    (settings) => isYes(settings.get('usekeychain')?.[0]),
    // The config has a rule that only ssh can follow, such as Match exec. A wrong yes only means that ssh makes the login.
    () => isOnForAnyHost(userConfig(computer, destination.configFile), computer),
  );
  if (!isAskedFor) return false;
  // Only Apple's ssh knows the keyword. Homebrew's passes over it at best, after IgnoreUnknown.
  const trial = await runLocal(
    'ssh',
    ['-G', '-F', '/dev/null', '-o', 'UseKeychain=yes', 'localhost'],
    computer,
    signal,
  );
  return trial?.status === 0;
}

async function isOnForAnyHost(file: ConfigFile, computer: Computer): Promise<boolean> {
  for await (const { keyword, words } of linesThroughIncludes(file, computer))
    if (keyword === 'usekeychain' && isYes(words[0])) return true;
  return false;
}
