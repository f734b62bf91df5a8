import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import fc from 'fast-check';
import { parseCertificate } from '../../src/ssh/keys/certificate';
import { parsePublicKeys, publicBlobOf, publicKeyLine, temporaryIdentity } from '../../src/ssh/keys/identity';
import { readKeyFile } from '../../src/ssh/keys/keyFiles';
import { addHost, lookUpHost } from '../../src/ssh/keys/knownHosts';
import { strings, unsigned } from '../../src/ssh/keys/wire';

describe('keys', () => {
  let directory;
  beforeEach(() => (directory = mkdtempSync(join(tmpdir(), 'rp-test-'))));
  afterEach(() => rmSync(directory, { recursive: true }));

  function keygen(...options) {
    const path = join(directory, 'key');
    execFileSync('ssh-keygen', ['-q', '-a', '1', '-f', path, ...options]);
    const [blob] = parsePublicKeys(readFileSync(`${path}.pub`, 'utf8'));
    rmSync(`${path}.pub`);
    return { path, blob };
  }

  const formats = [
    ['-t', 'ed25519'],
    ['-t', 'ecdsa', '-b', '384'],
    ...['RFC4716', 'PEM', 'PKCS8'].map((format) => ['-t', 'rsa', '-b', '1024', '-m', format]),
    ['-t', 'ecdsa', '-m', 'PKCS8'],
    ['-t', 'ed25519', '-Z', 'aes256-gcm@openssh.com'],
  ];
  for (const options of formats) {
    it(`made with ${options.join(' ')} open with their passphrase alone, with Windows' line ends too`, async () => {
      const { path, blob } = keygen('-N', 'open sesame', ...options);
      writeFileSync(path, readFileSync(path, 'utf8').replaceAll('\n', '\r\n'));
      const file = await readKeyFile(path);
      assert.deepEqual([await file.open(), await file.open('slip')], [undefined, undefined]);
      assert.deepEqual(publicBlobOf(await file.open('open sesame')), blob);
    });
  }

  it('that are cut short are passed over', async () => {
    const { path } = keygen('-N', '', '-t', 'ed25519');
    const lines = readFileSync(path, 'utf8').split('\n');
    writeFileSync(path, lines.toSpliced(2, 3).join('\n'));
    assert.equal(await readKeyFile(path), undefined);
  });

  it('are no certificate when the bytes are arbitrary', () => {
    const damaged = fc
      .uint8Array({ maxLength: 30 })
      .map((bytes) => Buffer.concat([strings('ssh-rsa-cert-v01@openssh.com'), bytes]));
    fc.assert(
      fc.property(damaged, (blob) => parseCertificate(blob) === undefined),
      { seed: 2 },
    );
  });

  it('sign with numbers in their shortest form that is not negative', () => {
    const encoded = ['0000017f', '80', '0080'].map((hex) => unsigned(Buffer.from(hex, 'hex')).toString('hex'));
    assert.deepEqual(encoded, ['017f', '0080', '0080']);
  });

  it('of hosts are found in known_hosts exactly when ssh-keygen finds them', async () => {
    const file = join(directory, 'known_hosts');
    const { blob } = temporaryIdentity('');
    const entries = [
      'plain,10.0.0.1',
      '*.site,!bad.site',
      'gpu??',
      '[ported]:2222',
      '@revoked gone',
      '@cert-authority *.ca',
      '# comment',
    ];
    writeFileSync(file, entries.map((hosts) => `${hosts} ${publicKeyLine(blob)} note`).join('\n'));
    await addHost('hashed', blob, file, true);

    const names =
      'plain 10.0.0.1 10.0.0.10 a.site bad.site gpu gpu01 ported [ported]:2222 gone a.ca comment hashed hash';
    for (const name of names.split(' ')) {
      const theirs = execFileSync('sh', ['-c', 'ssh-keygen -F "$0" -f "$1" || true', name, file]).length > 0;
      assert.equal((await lookUpHost(name, [file])).length > 0, theirs, name);
    }
  });
});
