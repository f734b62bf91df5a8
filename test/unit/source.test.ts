import assert from 'node:assert/strict';
import fc from 'fast-check';
import { mappedPath, mappingsOf, marksIn, ProfiledFiles } from '../../src/profile/source';
import { summaryFrom } from '../support/tables';

describe('a hot line', () => {
  const hotIn = (lines, index, file = '/home/u/proj/src/a.c') => ({
    ...{ file, line: index + 1, text: lines[index], before: lines[index - 1] ?? '', after: lines[index + 1] ?? '' },
    ordinal: lines.slice(0, index).filter((line) => line === lines[index]).length,
    occurrences: lines.filter((line) => line === lines[index]).length,
  });
  const SOURCE = ['a', 'x = 1;', 'b', 'c', 'x = 1;', 'd'];
  const placeOf = (index, edited) => {
    const [mark] = marksIn(edited.join('\r\n'), [hotIn(SOURCE, index)]);
    return mark.isStale ? 'stale' : mark.index;
  };

  it('is followed when it moves, or is indented', () => {
    assert.equal(placeOf(2, ['new', 'a', 'x = 1;', '\t b ']), 3);
    assert.equal(placeOf(4, ['new', ...SOURCE]), 5);
  });

  it('is found whichever line ends the file has, since an editor takes all three', () => {
    for (const end of ['\n', '\r\n', '\r']) {
      const [{ index, isStale }] = marksIn(['new', ...SOURCE].join(end), [hotIn(SOURCE, 4)]);
      assert.deepEqual([index, isStale], [5, false], JSON.stringify(end));
    }
  });

  it('is stale when it has changed, or cannot be told from its twin', () => {
    assert.equal(placeOf(2, SOURCE.with(2, 'B')), 'stale');
    assert.equal(placeOf(1, SOURCE.toSpliced(1, 1)), 'stale');
  });

  it('is never put on another line, whatever is inserted or deleted', () => {
    const source = fc.array(fc.constantFrom('a', 'b', 'c', 'd', '}'), { minLength: 1, maxLength: 12 });
    fc.assert(
      fc.property(source, fc.nat(), fc.nat(), fc.nat(3), fc.nat(3), (lines, hot, at, cut, added) => {
        const index = hot % lines.length;
        const origins = [...lines.keys()].toSpliced(at % lines.length, cut, ...Array(added).fill(-1));
        const edited = origins.map((origin) => lines[origin] ?? 'new').join('\n');
        const [mark] = marksIn(edited, [hotIn(lines, index)]);
        assert.ok(mark.isStale || origins[mark.index] === index);
      }),
      { seed: 7, numRuns: 3000 },
    );
  });
});

describe('a file here', () => {
  const TEXT = ['int main() {', 'setUp();', 'solve();', 'return 0;'];

  /** Which of `profiled`, under /work/solver, each of the workspace's files stands for. */
  function originals(
    profiled,
    workspace,
    { texts = {}, mappings = {}, folder = '/me/code', directory = '/work/solver' } = {},
  ) {
    const samples = profiled.map((file) => [`main ${file}:2`, 1]);
    const later = profiled.flatMap((_, file) =>
      TEXT.map((text, index) => ['source', file + 1, index + 1, 0, 1, '', text, '']),
    );
    const files = new ProfiledFiles(summaryFrom([samples], { directory, later }));
    const locals = workspace.map((path) => ({ path: `${folder}/${path}`, depth: path.split('/').length }));
    return locals.map((local, index) =>
      files
        .originalOf(local, (texts[workspace[index]] ?? TEXT).join('\n'), locals, mappings)
        ?.replace('/work/solver/', ''),
    );
  }

  it("never stands for another directory's file of its name, even with the same text", () => {
    assert.deepEqual(originals(['a/main.c'], ['a/main.c', 'b/main.c']), ['a/main.c', undefined]);
    assert.deepEqual(originals(['a/main.c'], ['b/main.c']), [undefined]);
    assert.deepEqual(originals(['a/src/main.c'], ['b/src/main.c']), [undefined]);
    assert.deepEqual(originals(['a/main.c'], ['main.c', 'a/main.c']), [undefined, 'a/main.c']);
    assert.deepEqual(originals(['main.c'], ['main.c', 'b/main.c']), ['main.c', undefined]);
    assert.deepEqual(originals(['src/main.c'], ['old/src/main.c', 'src/main.c']), [undefined, 'src/main.c']);
  });

  it('has its own marks where both were profiled', () => {
    assert.deepEqual(originals(['a/main.c', 'b/main.c'], ['b/main.c', 'a/main.c']), ['b/main.c', 'a/main.c']);
    assert.deepEqual(originals(['a/main.c', 'b/main.c'], ['main.c']), [undefined]);
  });

  it('is found in a checkout of another name, or in a folder above that', () => {
    assert.deepEqual(originals(['src/main.c'], ['src/main.c'], { texts: { 'src/main.c': ['all new'] } }), [
      'src/main.c',
    ]);
    assert.deepEqual(originals(['src/main.c'], ['solver-v2/src/main.c']), ['src/main.c']);
    assert.deepEqual(originals(['src/main.c'], ['main.c'], { folder: '/me/solver/src', directory: '/scratch/run' }), [
      'src/main.c',
    ]);
  });

  it('needs more than one common line where its path leaves a doubt', () => {
    const texts = { 'main.c': ['int main(void) {', 'other();', 'return 0;'] };
    assert.deepEqual(originals(['a/main.c'], ['main.c'], { texts }), [undefined]);
    assert.deepEqual(originals(['a/main.c'], ['main.c']), ['a/main.c']);
  });

  it('is the one that a mapping names, on Windows too', () => {
    const options = { folder: '/c:/work', mappings: { '/work/solver/a': 'C:\\work\\b' } };
    assert.deepEqual(originals(['a/main.c'], ['a/main.c', 'b/main.c'], options), [undefined, 'a/main.c']);
  });

  it('is exactly the one that a sync has sent, under either name of its directory', () => {
    const mappings = mappingsOf({ folder: '/me/code/v2', directories: ['/home/u/solver', '/work/solver'] });
    const options = { mappings, texts: { 'v2/main.c': ['all new'] } };
    assert.deepEqual(originals(['main.c'], ['main.c', 'v2/main.c'], options), [undefined, 'main.c']);
    assert.deepEqual(
      ['/home/u/solver/build/../a.c', '/work/solver/b/a.c', '/work/solver2/a.c', '/work/solver/../a.c'].map((path) =>
        mappedPath(path, mappings),
      ),
      ['/me/code/v2/a.c', '/me/code/v2/b/a.c', undefined, undefined],
    );
  });
});
