import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import {
  lstatSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { split } from 'shlex';
import { thisComputer } from '../../src/base/computer';
import { addHostEntry, checkHostEntry, hostEntry, withEntry } from '../../src/ssh/config/hostEntry';
import { readSshCommand } from '../../src/ssh/config/sshCommand';
import { assertProblem, never } from '../support/environment';

const ENTRY = 'Host alpha\n  HostName login.example\n  User me\n';
const CONFIGS = join(__dirname, '../fixtures/ssh-configs');

describe('an ssh command from a guide', () => {
  let computer, config;
  beforeEach(() => {
    computer = { ...thisComputer(), home: mkdtempSync(join(tmpdir(), 'rp-home-')) };
    config = join(computer.home, '.ssh', 'config');
  });
  afterEach(() => rmSync(computer.home, { recursive: true }));

  const entryFor = (line, on = computer) => hostEntry('alpha', readSshCommand(line, on));
  function write(path, content) {
    mkdirSync(join(path, '..'), { recursive: true });
    writeFileSync(path, content);
    return path;
  }
  function askSsh(text, ...args) {
    const { status, stdout, stderr } = spawnSync(
      'ssh',
      ['-F', write(join(computer.home, 'asked'), text), '-G', ...args],
      { encoding: 'utf8' },
    );
    assert.equal(status, 0, stderr);
    return stdout.split(/\r?\n/).filter((line) => !line.startsWith('host '));
  }

  for (const line of [
    'ssh -J me@gateway -i KEY me@login',
    'ssh -AY -p2222 -l me login.example -o ServerAliveInterval=60',
    'ssh -l first second@login -4 -m hmac-sha2-256',
    'ssh -o "ProxyCommand ssh -W %h:%p \'me@gate\'" -o IdentitiesOnly=yes me@corp@login',
    'ssh -J a@one:2200,b@two -K ssh://me@login:2022',
    'ssh me@2001:db8::1',
  ]) {
    it(`makes an entry that ssh takes for the same: ${line}`, () => {
      const typed = line.replace(
        'KEY',
        `'${write(join(computer.home, 'my keys', 'id #1'), '').replaceAll('\\', '/')}'`,
      );
      assert.deepEqual(askSsh(entryFor(typed), 'alpha'), askSsh('', ...split(typed).slice(1)));
    });
  }

  it('is read as it is copied from a page, with its key where people keep one', () => {
    write(join(computer.home, 'Downloads', 'key.pem'), '');
    const line = '$ ssh\u00a0–i “key.pem” \\\r\n  -t -L 8888:localhost:8888 me@login ';
    assert.equal(entryFor(line), 'Host alpha\n  HostName login\n  IdentityFile ~/Downloads/key.pem\n  User me\n');
    assert.deepEqual(readSshCommand(line, computer).leftOut, ['-t', '-L 8888:localhost:8888']);
  });

  it('keeps a Windows path', () =>
    assert.match(
      entryFor('ssh.exe -i "C:\\Users\\José M\\key" login', { ...computer, platform: 'win32' }),
      /IdentityFile "C:\/Users\/José M\/key"/,
    ));

  for (const [line, words] of [
    ['ssh -t me@gateway ssh login', /ssh -J GATEWAY LOGIN/],
    ['ssh <username>@login', /in place of <username>/],
    ['ssh -i nosuch login', /no key nosuch/],
    ['ssh login:2222', /port goes after -p/],
    ['ssh -o "Match exec true" login', /sets no option/],
    ['ssh -p', /-p has no value/],
    ['scp a b:', /starts with ssh/],
  ]) {
    it(`is refused: ${line}`, () => assert.throws(() => entryFor(line), words));
  }

  it('is refused for an option that would break the whole config', () =>
    assertProblem(
      checkHostEntry('alpha', entryFor('ssh -o Nosuch=1 login'), computer, never),
      'ssh-config-invalid',
      /^ssh rejects the entry that your command would make for alpha: Bad configuration option: nosuch$/,
      /option in the command/,
    ));

  it('makes a private config where there is none', async () => {
    await addHostEntry(ENTRY, computer);
    assert.equal(readFileSync(config, 'utf8'), ENTRY);
    if (process.platform !== 'win32') assert.equal(statSync(config).mode & 0o777, 0o600);
  });

  for (const [what, head, tail] of [
    [
      'above Host *, and the comment on it',
      '# Mine\n\nCompression yes\n\n',
      '# All hosts\nHost *\n\tUser other # why\n',
    ],
    ['after a last line with no end', 'Compression yes', ''],
    ['in a file from Notepad', '\xef\xbb\xbf', '# caf\xe9\r\nHost a\r\n  IdentityFile "C:\\a b"\r\n'],
    ['above a Match', '', 'Match all\n  ProxyCommand sh -c "a \'#b\'"\n'],
  ]) {
    it(`goes ${what}, and no other byte changes`, () => {
      const added = `${tail ? '' : '\n'}${ENTRY}${tail ? '\n' : ''}`.replaceAll(
        '\n',
        tail.includes('\r') ? '\r\n' : '\n',
      );
      assert.equal(withEntry(Buffer.from(head + tail, 'latin1'), ENTRY).toString('latin1'), head + added + tail);
    });
  }

  for (const name of readdirSync(CONFIGS).filter((each) => !/include|exec|tokens/.test(each))) {
    it(`leaves the other hosts of ${name} as they were`, () => {
      const [text, host] = ['config', 'host'].map((file) => readFileSync(join(CONFIGS, name, file)));
      const changed = withEntry(text, ENTRY);
      assert.deepEqual(askSsh(changed, String(host).trim()), askSsh(text, String(host).trim()));
      assert.deepEqual(
        askSsh(changed, 'alpha').filter((line) => /^(user|hostname) /.test(line)),
        ['user me', 'hostname login.example'],
      );
    });
  }

  it('goes through a link, which stays one', async function () {
    if (process.platform === 'win32') this.skip();
    const target = write(join(computer.home, 'dotfiles', 'config'), 'Host a\n');
    mkdirSync(join(config, '..'));
    symlinkSync(target, config);
    await addHostEntry(ENTRY, computer);
    assert.deepEqual([lstatSync(config).isSymbolicLink(), readFileSync(target, 'utf8')], [true, `${ENTRY}\nHost a\n`]);
  });

  for (const [what, content] of [
    ['an odd quote', Buffer.from('Host a\n  ProxyCommand echo "\n')],
    ['UTF-16', Buffer.from('\ufeffHost a\n', 'utf16le')],
  ]) {
    it(`leaves a config with ${what} alone`, async () => {
      write(config, content);
      await assertProblem(addHostEntry(ENTRY, computer), 'ssh-config-unchanged', /as it was/, /Copy the entry/);
      assert.deepEqual([readFileSync(config), readdirSync(join(config, '..'))], [content, ['config']]);
    });
  }
});
