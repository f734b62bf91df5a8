import assert from 'node:assert/strict';
import { execFileSync, spawnSync } from 'node:child_process';
import * as fs from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { excludedBy } from '../../src/app/sync/ignoreRules';
import { FolderLister } from '../../src/app/sync/listing';
import { thisComputer } from '../../src/base/computer';
import { never } from '../support/environment';
import { useLocalSyncs } from '../support/localSync';

const env = { PATH: process.env.PATH, GIT_CONFIG_GLOBAL: '/dev/null', GIT_CONFIG_SYSTEM: '/dev/null' };
const git = (cwd, ...args) =>
  execFileSync('git', ['-c', 'user.name=u', '-c', 'user.email=u@x', '-c', 'protocol.file.allow=always', ...args], {
    cwd,
    env,
    encoding: 'utf8',
    stdio: 'pipe',
  });

const listing = (folder, exclude = [], computer = thisComputer()) =>
  new FolderLister(folder, computer).list(exclude, never);
const pathsIn = async (...args) => (await listing(...args)).files.map(({ path }) => path).sort();
const empty = (...paths) => Object.fromEntries(paths.map((path) => [path, '']));

describe('the files of a sync', () => {
  const pairWith = useLocalSyncs();

  it('are those that git lists, for any .gitignore files and any tracked files, in a checkout and below its top', () => {
    const FILES = ['x.c', 'x.log', 'a/x.c', 'a/x.log', 'a/b/x.c', 'a/b/X.LOG', 'a/b/a/y', 'b/x.c', 'b/[c]/x.log'];
    const pattern = fc.constantFrom(...'*.log b b/ /b a/b /x.c **/a a/* * */ x.? b/** \\[c] #b'.split(' '));
    const line = fc.tuple(fc.constantFrom('', '', '!'), pattern).map((parts) => parts.join(''));
    const text = fc.array(line, { maxLength: 3 }).map((lines) => lines.join('\n'));
    const ignoreFiles = fc.record(
      Object.fromEntries(['.gitignore', 'a/.gitignore', 'b/.gitignore', '.git/info/exclude'].map((at) => [at, text])),
    );
    const pair = pairWith(empty(...FILES));
    git(pair.here, 'init', '-q');

    return fc.assert(
      fc.asyncProperty(ignoreFiles, fc.subarray(FILES, { maxLength: 2 }), async (files, tracked) => {
        pair.write(files);
        fs.rmSync(join(pair.here, '.git/index'), { force: true });
        git(pair.here, 'update-index', '--add', ...tracked);
        const byGit = (folder) => git(folder, 'ls-files', '-zco', '--exclude-standard').split('\0').slice(0, -1).sort();
        assert.deepEqual(await pathsIn(pair.here), byGit(pair.here));

        const below = join(pair.here, 'a');
        const isIgnored = spawnSync('git', ['check-ignore', '--no-index', 'a'], { cwd: pair.here, env }).status === 0;
        if (!isIgnored) assert.deepEqual(await pathsIn(below), byGit(below));
      }),
      { seed: 3, numRuns: 120 },
    );
  });

  it('follow a .gitignore as Windows saves it, with no git and no checkout', async () => {
    const pair = pairWith({ '.gitignore': '\uFEFFout/\r\n*.log\r\n', ...empty('a.c', 'a.log', 'out/b', '.git/index') });
    assert.deepEqual(await pathsIn(pair.here, [], { env: { PATH: '/nowhere' } }), ['.gitignore', 'a.c']);
    fs.rmSync(join(pair.here, '.git'), { recursive: true });
    assert.deepEqual(await pathsIn(pair.here), ['.gitignore', 'a.c']);
  });

  it('are all there in a folder that a checkout above it ignores', async () => {
    const pair = pairWith({ '.gitignore': '*', ...empty('.git/HEAD', 'project/a.c') });
    assert.deepEqual(await pathsIn(join(pair.here, 'project')), ['a.c']);
  });

  it('leave out what "exclude" names even if it is tracked, and take in what it asks for', async () => {
    const pair = pairWith({ '.gitignore': 'inputs/\n*.dat', ...empty('docs/a', 'inputs/b', 'c.dat', 'd.dat') });
    git(pair.here, 'init', '-q');
    git(pair.here, 'add', 'docs');
    const exclude = ['docs/', '.gitignore', '!inputs/', '!c.dat'];
    assert.deepEqual(await pathsIn(pair.here, exclude), ['c.dat', 'inputs/b']);
    assert.deepEqual(['docs/a', 'src/docs.c', 'c.dat'].map(excludedBy(exclude)), [true, false, false]);
  });

  it("have a submodule's by its own rules, and name one that is not checked out", async () => {
    const pair = pairWith({ '.gitignore': '*.h', 'a.c': '' });
    const library = join(pair.root, 'library');
    pair.write({ '.gitignore': '*.tmp\n*.c', 'l.h': '', 'tracked.c': '' }, library);
    for (const folder of [library, pair.here]) git(folder, 'init', '-q');
    git(library, 'add', '-f', '.');
    git(library, 'commit', '-qm', 'first');
    for (const name of ['lib', 'absent']) git(pair.here, 'submodule', 'add', library, name);
    git(pair.here, 'submodule', 'deinit', '-f', 'absent');
    pair.write(empty('lib/x.tmp', 'lib/new.h'));

    const inSubmodule = ['lib/.gitignore', 'lib/l.h', 'lib/new.h', 'lib/tracked.c'];
    assert.deepEqual(await pathsIn(pair.here), ['.gitignore', '.gitmodules', 'a.c', ...inSubmodule]);
    assert.deepEqual((await listing(pair.here)).emptySubmodules, ['absent']);
  });

  it('pass over a pipe, and name a file whose name is not UTF-8', async () => {
    const pair = pairWith({ 'a.c': '' });
    execFileSync('mkfifo', [join(pair.here, 'pipe')]);
    fs.writeFileSync(Buffer.from(`${pair.here}/caf\xe9`, 'latin1'), '');
    const { files, unnamable } = await listing(pair.here);
    assert.deepEqual([files.map(({ path }) => path), unnamable], [['a.c'], ['caf\uFFFD']]);
  });
});
