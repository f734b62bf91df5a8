import { spawnSync } from 'node:child_process';
import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { gawk } from '../../scripts/lib/conda.mjs';
import { unpackedServers } from '../../scripts/lib/debian.mjs';
import { findProgram } from '../../scripts/lib/system.mjs';

/** Debian's `awk` is mawk, and Red Hat's and SUSE's is gawk. */
export const AWKS = ['mawk', 'gawk'];

export const findAwk = (name) => findProgram(name) ?? [join(gawk.prefix, 'bin', name)].find(existsSync);

function makeGermanLocale() {
  const directory = mkdtempSync(join(tmpdir(), 'rp-locale-'));
  process.on('exit', () => rmSync(directory, { recursive: true, force: true }));
  const env = { ...process.env, I18NPATH: join(unpackedServers, 'usr/share/i18n') };
  const { status } = spawnSync('localedef', ['-i', 'de_DE', '-f', 'UTF-8', join(directory, 'de_DE.UTF-8')], { env });
  return status === 0 ? { LOCPATH: directory, LC_ALL: 'de_DE.UTF-8' } : { LC_ALL: 'C.UTF-8' };
}

let locale;

/** The variables of a UTF-8 locale, with a decimal comma where one can be made. */
export const awkwardLocale = () => (locale ??= makeGermanLocale());
