import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { describeCounts, UNATTENDED } from '../../src/app/sync/questions';
import { WindowSyncs } from '../../src/app/sync/windowSyncs';
import { assertProblem, never } from '../support/environment';
import { put, STATE, treeOf, useLocalSyncs } from '../support/localSync';

const modeOf = (root, path) => (fs.statSync(join(root, path)).mode & 0o777).toString(8);
const countsOf = async (running) => describeCounts((await running).report);
const replacedIn = ({ there }) => Object.values(treeOf(join(there, STATE, 'replaced')));
/** Too much to go inside a script. */
const BULK = 'x'.repeat(300_000);

for (const [name, shell] of Object.entries({ sh: ['/bin/sh'], bash: ['/bin/bash', '--norc', '--posix'] })) {
  describe(`a sync, under ${name},`, () => {
    const pairWith = useLocalSyncs(shell);

    async function syncedPair(files) {
      const pair = pairWith(files);
      await pair.run();
      return pair;
    }

    it('makes cwd, and then takes one round trip for no change, an edit, a new file or a deletion', async () => {
      const pair = pairWith({ 'a.c': 'a', 'src/deep/b.c': 'b' });
      assert.equal(await countsOf(pair.run({ cwd: '~/new/place' })), '2 files sent');
      for (const [change, counts] of [
        [() => undefined, 'No files to send'],
        [() => pair.write({ 'a.c': 'A' }), '1 file sent'],
        [() => pair.write({ 'new/c.c': 'c' }), '1 file sent'],
        [() => fs.rmSync(join(pair.here, 'src'), { recursive: true }), '1 file deleted'],
        [() => undefined, 'No files to send'],
      ]) {
        change();
        assert.deepEqual([await countsOf(pair.run({ cwd: '~/new/place' })), pair.roundTrips], [counts, 1]);
        assert.deepEqual(treeOf(join(pair.home, 'new/place')), treeOf(pair.here));
      }
      assert.deepEqual(fs.readdirSync(join(pair.home, 'new/place')).sort(), [STATE, 'a.c', 'new']);
      assert.match(fs.readdirSync(join(pair.home, 'new/place', STATE)).join(), /^\.gitignore,manifest-\w+\.v1$/);
    });

    it('sends, edits and deletes files with odd names', async () => {
      const names = [
        'a b',
        '-',
        '-rf',
        'new\nline\n',
        'back\\slash',
        "it's $(x) `y` *",
        'tab\there',
        'zażółć/日本語 🙂',
      ];
      names.push('cr\r', '...', `${'long/'.repeat(60)}${'n'.repeat(200)}`, '-dir\n/ x ');
      const pair = await syncedPair(Object.fromEntries(names.map((each) => [each, 'one'])));
      for (const content of ['two', BULK]) {
        pair.write(Object.fromEntries(names.map((each) => [each, content])));
        assert.equal(await countsOf(pair.run()), `${names.length} files sent`);
        assert.deepEqual(treeOf(pair.there), treeOf(pair.here));
      }
      await pair.run();
      assert.equal(pair.roundTrips, 1);
      for (const each of fs.readdirSync(pair.here)) fs.rmSync(join(pair.here, each), { recursive: true });
      pair.forget();
      await pair.run();
      assert.deepEqual(fs.readdirSync(pair.there), [STATE]);
    });

    it('turns files, directories and links into each other, and follows a rename that changes only the case', async () => {
      const pair = await syncedPair({ x: 'file', 'Main.c': 'm' });
      fs.renameSync(join(pair.here, 'Main.c'), join(pair.here, 'main.c'));
      for (const files of [{ 'x/y/z': 'deep' }, { x: { target: 'main.c' } }, { 'x/y': 'in' }, { x: 'file again' }]) {
        pair.write(files);
        await pair.run();
        assert.deepEqual(treeOf(pair.there), treeOf(pair.here));
      }
    });

    it('stops at a file that was edited there, and changes nothing, even if it is unchanged here', async () => {
      const pair = await syncedPair({ 'a.c': 'one', 'b.c': 'one' });
      pair.write({ 'a.c': 'ONE' }, pair.there);
      pair.write({ 'b.c': 'two' });
      await assertProblem(pair.run(), 'sync-conflict', /a\.c has been edited on alpha/, /--on-conflict/);
      assert.deepEqual(treeOf(pair.there), { 'a.c': 'ONE', 'b.c': 'one' });
    });

    it("shows both versions, and saves the cluster's when it is overwritten", async () => {
      const pair = pairWith({ 'src/a.c': 'mine', 'same.c': 'same' });
      pair.write({ 'src/a.c': 'theirs', 'same.c': 'same' }, pair.there);
      let both;
      const { notes } = await pair.run({ answers: async ({ readBoth }) => (both = await readBoth()) && 'overwrite' });
      assert.deepEqual(pair.questions, ['src/a.c is on alpha already, and differs']);
      assert.deepEqual(both, { here: 'mine', there: 'theirs' });
      assert.deepEqual([treeOf(pair.there), replacedIn(pair)], [treeOf(pair.here), ['theirs']]);
      assert.match(notes.join(), /saved under .*\/replaced: src\/a\.c\.$/);
    });

    it('remembers "keep" until the file changes here, and says so each time', async () => {
      const pair = await syncedPair({ 'make.inc': 'gcc' });
      pair.write({ 'make.inc': 'icx' }, pair.there);
      await pair.run({ answers: { 'make.inc': 'keep' } });
      await pair.run();
      assert.equal(pair.roundTrips, 1);
      pair.write({ 'make.inc': 'icx -O3' }, pair.there);
      pair.forget();
      assert.match((await pair.run()).notes.join(), /^Kept as on the cluster.*: make\.inc\.$/);

      pair.write({ 'make.inc': 'clang' });
      await assertProblem(pair.run(), 'sync-conflict', /make\.inc/);
      await pair.run({ onConflict: 'keep' });
      assert.deepEqual(treeOf(pair.there), { 'make.inc': 'icx -O3' });
      await pair.run({ onConflict: 'overwrite' });
      assert.deepEqual(treeOf(pair.there), { 'make.inc': 'clang' });
    });

    it('deletes only what it has sent, is unchanged there, and is gone here', async () => {
      const pair = pairWith({ 'd/sent': '1', 'd/edited': '2', found: '3', 'data/in': '4' });
      pair.write({ found: '3', 'd/output': '5' }, pair.there);
      await pair.run();
      pair.write({ 'd/edited': 'work' }, pair.there);
      for (const path of ['d', 'found']) fs.rmSync(join(pair.here, path), { recursive: true });
      const { notes } = await pair.run({ exclude: ['data/'], answers: { 'd/edited': 'keep' } });
      assert.deepEqual(pair.questions, ['d/edited is deleted here, but has been edited on alpha']);
      assert.deepEqual(treeOf(pair.there), { 'd/edited': 'work', 'd/output': '5', found: '3', 'data/in': '4' });
      assert.match(notes.join(), /^Deleted here but left on the cluster.*: found\.$/);
    });

    it('sends again what has been purged there', async () => {
      const pair = await syncedPair({ a: '1', b: '2' });
      fs.rmSync(join(pair.there, 'a'));
      assert.equal(await countsOf(pair.run()), '1 file sent');
      fs.rmSync(pair.there, { recursive: true });
      assert.equal(await countsOf(pair.run()), '2 files sent');
    });

    it('asks before a file takes the place of a directory that holds more than it has sent', async () => {
      const pair = await syncedPair({ 'out/a': '1' });
      pair.write({ 'out/result': 'work' }, pair.there);
      pair.write({ out: 'file' });
      await assertProblem(pair.run(), 'sync-conflict', /out is another kind of thing/);
      await pair.run({ onConflict: 'overwrite' });
      assert.deepEqual([treeOf(pair.there), replacedIn(pair)], [{ out: 'file' }, ['work']]);
    });

    it('neither writes nor deletes through a link on the cluster', async () => {
      const pair = await syncedPair({ 'data/a': '1', 'data/b': '2', c: '3' });
      const outside = join(pair.root, 'scratch');
      fs.renameSync(join(pair.there, 'data'), outside);
      pair.write({ c: '3' }, outside);
      pair.write({ data: { target: outside }, c: { target: join(outside, 'c') } }, pair.there);
      pair.write({ 'data/a': 'new', 'data/sub/d': 'new', c: 'new' });
      fs.rmSync(join(pair.here, 'data/b'));

      await assertProblem(pair.run(), 'sync-conflict', /data is another kind of thing/);
      await pair.run({ onConflict: 'keep' });
      await pair.run();
      await pair.run({ onConflict: 'overwrite' });
      assert.deepEqual([treeOf(pair.there), treeOf(outside)], [treeOf(pair.here), { a: '1', b: '2', c: '3' }]);
    });

    it('refuses a link in the place of its own directory, and paths in a manifest that lead out', async () => {
      const pair = await syncedPair({ a: '1' });
      const [manifest] = manifestsIn(pair);
      fs.writeFileSync(manifest, fs.readFileSync(manifest, 'utf8').replace('./a', './../a') + 'damaged');
      pair.write({ a: '1' }, pair.home);
      await pair.run();
      assert.equal(treeOf(pair.home).a, '1');

      fs.mkdirSync(join(pair.root, 'elsewhere'));
      pair.write({ [STATE]: { target: join(pair.root, 'elsewhere') } }, pair.there);
      await assertProblem(pair.run(), 'sync-failed', /\.remote-profiler-sync is a link/);
      assert.deepEqual(fs.readdirSync(join(pair.root, 'elsewhere')), []);
    });

    it('refuses the home directory under any name, and those above it', async () => {
      const pair = pairWith({ '.bashrc': 'mine' });
      pair.write({ alias: { target: pair.home } }, pair.root);
      for (const cwd of ['~', '~/.', pair.home, join(pair.root, 'alias'), pair.root])
        await assertProblem(pair.run({ cwd }), 'sync-into-home', /home directory/);
      assert.deepEqual(fs.readdirSync(pair.home), []);
    });

    it('gives both names of a cwd that is a link', async () => {
      const pair = pairWith({ a: '1' });
      fs.mkdirSync(pair.there);
      pair.write({ short: { target: pair.there } }, pair.home);
      const { synced } = await pair.run({ cwd: '~/short/' });
      assert.deepEqual(synced, { folder: pair.here, directories: [join(pair.home, 'short'), pair.there] });
    });

    it("takes another laptop's files for edits", async () => {
      const pair = await syncedPair({ 'a.c': 'first', 'only.c': 'first' });
      const first = pair.here;
      pair.here = join(pair.root, 'second');
      pair.write({ 'a.c': 'second' });
      await assertProblem(pair.run(), 'sync-conflict', /a\.c is on alpha already/);
      await pair.run({ onConflict: 'overwrite' });
      assert.deepEqual(treeOf(pair.there), { 'a.c': 'second', 'only.c': 'first' });
      pair.here = first;
      await assertProblem(pair.run(), 'sync-conflict', /a\.c has been edited/);
    });

    it('lets two windows send one folder at the same time', async () => {
      const pair = await syncedPair({ a: '1', 'd/b': '1', c: '1' });
      pair.write({ a: '2', 'd/b': '2', e: '2' });
      const first = pair.run({ onConflict: 'overwrite' });
      pair.forget();
      await Promise.all([first, pair.run({ onConflict: 'overwrite' })]);
      await pair.run();
      assert.deepEqual(treeOf(pair.there), treeOf(pair.here));
    });

    for (const [what, here] of Object.entries({ replaces: 'two', deletes: undefined })) {
      it(`puts back an edit that is saved there just as it ${what} the file`, async () => {
        const pair = await syncedPair({ a: 'one' });
        if (here) pair.write({ a: here });
        else fs.rmSync(join(pair.here, 'a'));
        pair.preamble = 'mv() { unset -f mv; echo work >new; mv new a; mv "$@"; }';
        pair.beforeScript = () => pair.roundTrips > 1 && (pair.preamble = '');
        await assertProblem(pair.run(), 'sync-conflict', /has been edited/);
        assert.deepEqual(treeOf(pair.there), { a: 'work\n' });
      });
    }

    it('sends the newer text of a file that is saved while it is under way', async () => {
      const pair = pairWith({ a: 'one', large: BULK });
      fs.mkdirSync(pair.there);
      pair.beforeScript = () => pair.roundTrips === 2 && pair.write({ a: 'three' });
      await pair.run();
      assert.deepEqual(treeOf(pair.there), { a: 'three', large: BULK });
    });

    for (const [way, content] of Object.entries({ 'in its script': 'x'.repeat(100_000), 'on a stream': BULK })) {
      it(`leaves the old files when the disk fills with what comes ${way}`, async () => {
        const pair = await syncedPair({ a: 'one', b: 'one' });
        pair.write({ a: 'two', b: content });
        // Past this limit, a write is cut short as it is on a full disk.
        pair.preamble = "trap '' XFSZ; ulimit -f 41";
        await assertProblem(pair.run(), 'sync-no-space', /no room/);
        assert.deepEqual(Object.keys(treeOf(join(pair.there, STATE))).length, 2);
        assert.deepEqual(treeOf(pair.there), { a: 'one', b: 'one' });
      });
    }

    it('keeps execute bits and privacy, and sends links as links', async () => {
      const pair = pairWith({ out: { target: '/etc/hostname' }, 'a/b': 'b' });
      pair.write({ 'a/absolute': { target: join(pair.here, 'run') } });
      put(pair.here, 'run', 'x', 0o755);
      put(pair.here, 'secret', 'x', 0o600);
      pair.preamble = 'umask 027';
      await pair.run();
      assert.deepEqual(
        ['run', 'secret', 'a/b'].map((path) => modeOf(pair.there, path)),
        ['750', '600', '640'],
      );
      const { out, 'a/absolute': absolute } = treeOf(pair.there);
      assert.deepEqual([out, absolute], ['-> /etc/hostname', '-> ../run']);

      fs.chmodSync(join(pair.here, 'run'), 0o644);
      fs.chmodSync(join(pair.there, 'a/b'), 0o750);
      assert.equal(await countsOf(pair.run()), '1 file sent');
      assert.deepEqual([modeOf(pair.there, 'run'), modeOf(pair.there, 'a/b')], ['640', '750']);
    });
  });
}

function manifestsIn({ there }) {
  const names = fs.readdirSync(join(there, STATE)).filter((name) => name.startsWith('manifest-'));
  return names.map((name) => join(there, STATE, name));
}

describe('a sync', () => {
  const pairWith = useLocalSyncs();

  it("makes a Windows checkout's scripts run, and leaves its other files alone", async () => {
    const others = { 'in.dat': '1\r\n2\r\n', 'a.c': 'int a;\r\n', 'packed.sh': '#!/bin/sh\r\n\0\r\n' };
    const pair = pairWith({
      run: '\uFEFF#!/bin/sh\r\n. ./env.sh\r\necho "$A"\r\n',
      'env.sh': 'A=works\r\n',
      'cr.sh': '#!/bin/sh\nprintf "\r\n"',
      ...{ tool: 'no first line', alias: 'run', ...others },
    });
    const git = (...args) => execFileSync('git', args, { cwd: pair.here, encoding: 'utf8' }).trim();
    git('init', '-q');
    git('add', '--chmod=+x', 'tool');
    git('update-index', '--add', '--cacheinfo', `120000,${git('hash-object', '-w', 'alias')},alias`);
    pair.computer = { ...pair.computer, platform: 'win32' };
    await pair.run();

    assert.equal(execFileSync('./alias', { cwd: pair.there, encoding: 'utf8' }), 'works\n');
    assert.deepEqual([modeOf(pair.there, 'tool'), modeOf(pair.there, 'in.dat')], ['755', '644']);
    const tree = treeOf(pair.there);
    assert.deepEqual(tree, { ...tree, ...others, 'cr.sh': '#!/bin/sh\nprintf "\r\n"' });
    assert.equal(await countsOf(pair.run()), 'No files to send');
  });

  it("lets make see each edit, and only those, whatever the laptop's clock says", async () => {
    const pair = pairWith({ Makefile: 'out: in\n\t@cp in out; echo built\n' });
    const make = () => execFileSync('make', ['-s'], { cwd: pair.there, encoding: 'utf8', stdio: 'pipe' });
    for (const year of [2099, 1999, 1998]) {
      pair.write({ in: `${year}` });
      fs.utimesSync(join(pair.here, 'in'), new Date(year, 1), new Date(year, 1));
      await pair.run();
      assert.deepEqual([make(), treeOf(pair.there).out], ['built\n', `${year}`]);
      await pair.run();
      assert.equal(make(), '');
    }
  });

  it('leaves out what was compiled here, unless it is asked for', async () => {
    const elf = fs.readFileSync('/bin/true');
    const pair = pairWith({
      'a.c': 'a',
      app: elf,
      'a.o': elf,
      'mesh.obj': 'v 0 0 0',
      'b/CMakeCache.txt': '',
      'b/x': '',
    });
    const { notes } = await pair.run();
    assert.deepEqual(Object.keys(treeOf(pair.there)), ['a.c', 'mesh.obj']);
    assert.deepEqual(notes, ['Not sent, since it was compiled on this computer: a.o, app.']);
    await pair.run({ exclude: ['!app'] });
    assert.deepEqual(Object.keys(treeOf(pair.there)), ['a.c', 'app', 'mesh.obj']);
  });

  it('asks before it sends much that is new, reports its progress, and does not ask again', async () => {
    const pair = pairWith({ 'a.c': 'a', 'data/large': '' });
    fs.truncateSync(join(pair.here, 'data/large'), 51e6);
    pair.install('gzip');
    await assertProblem(pair.run(), 'sync-large', /2 new files with 52 MB/, /--allow-large-sync/);
    assert.match(pair.questions.join(), /largest part: data\/ \(51 MB\)/);
    assert.equal(fs.existsSync(pair.there), false);

    await pair.run({ allowsLarge: true });
    assert.equal(fs.statSync(join(pair.there, 'data/large')).size, 51e6);
    assert.ok(pair.progress.length >= 2);
    assert.deepEqual(pair.progress.at(-1), [51e6 + 1, 51e6 + 1]);
    assert.equal(await countsOf(pair.run()), 'No files to send');
  });

  it('sends more files than one script takes', async () => {
    const pair = pairWith(Object.fromEntries(Array.from({ length: 1300 }, (_, n) => [`d${n % 3}/f${n}`, `${n}`])));
    assert.equal(await countsOf(pair.run()), '1300 files sent');
    assert.deepEqual(treeOf(pair.there), treeOf(pair.here));
    pair.forget();
    assert.equal(await countsOf(pair.run()), 'No files to send');
  });

  it('clears away the stage of a sync that was killed, a day later', async () => {
    const pair = pairWith({ a: '1' });
    pair.write({ [`${STATE}/stage-old/x`]: '', [`${STATE}/stage-busy/x`]: '' }, pair.there);
    fs.utimesSync(join(pair.there, STATE, 'stage-old'), 1, 1);
    await pair.run();
    assert.deepEqual(
      fs
        .readdirSync(join(pair.there, STATE))
        .join()
        .match(/stage-\w+/g),
      ['stage-busy'],
    );
  });

  it("is as quick in a new window, unless the last one's cache is damaged", async () => {
    const pair = pairWith({ a: '1' });
    const storage = join(pair.root, 'storage');
    async function roundTripsInNewWindow() {
      const syncs = new WindowSyncs(storage);
      const cluster = { config: { host: 'alpha' }, computer: pair.computer, loginNode: pair.loginNode };
      pair.roundTrips = 0;
      await syncs.run(cluster, pair.here, pair.there, { frontEnd: UNATTENDED, signal: never });
      await syncs.saved;
      return pair.roundTrips;
    }
    await roundTripsInNewWindow();
    assert.equal(await roundTripsInNewWindow(), 1);
    fs.truncateSync(join(storage, fs.readdirSync(storage)[0]), 40);
    assert.equal(await roundTripsInNewWindow(), 2);
  });

  it('refuses a folder that is not there, and a cwd that is a file', async () => {
    const pair = pairWith({ a: '1' });
    fs.writeFileSync(pair.there, 'work');
    await assertProblem(pair.run(), 'sync-failed', /File exists/);
    pair.remove();
    await assertProblem(pair.run(), 'sync-unreadable', /ENOENT/);
    pair.forget();
    await assertProblem(async () => pair.run(), 'sync-unreadable', /not a folder/);
  });
});
