import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import { dirname, join } from 'node:path';
import fc from 'fast-check';
import { isProblem, Problem } from '../../src/base/problem';
import { assignments } from '../../src/base/shell';
import { isPlainPath, put, treeOf, useLocalSyncs } from '../support/localSync';

/** Few, so that edits meet. Some are another's directory. */
const path = fc.constantFrom('a', 'a', 'a', 'a/b', 'c d', 'c d', 'c d', 'c d/-e\n', 'f/g', 'f/g', 'f/g', 'f');
const side = fc.constantFrom('here', 'here', 'there');

const edit = fc.record({ side, path, kind: fc.constantFrom('write', 'write', 'write', 'delete', 'link') });

/** `at` counts the programs that the scripts start, the bytes of an archive in blocks, or the round trips. */
const mishap = fc.oneof(
  fc.constant(undefined),
  fc.record({ kind: fc.constantFrom('kill', 'fail'), at: fc.nat(6) }),
  fc.record({ kind: fc.constantFrom('save', 'rewrite'), at: fc.nat(2) }),
  fc.record({ kind: fc.constantFrom('cut', 'drop'), at: fc.nat(3) }),
);

const round = fc.record({
  edits: fc.array(edit, { minLength: 1, maxLength: 4 }),
  answer: fc.constantFrom('keep', 'overwrite', undefined),
  isNewWindow: fc.boolean(),
  mishap,
});

/** What happens just before a program starts. An edit is made only to a plain file, and says that it was. */
const ACTIONS = {
  kill: 'kill -KILL $$; exit',
  fail: 'return 1',
  save: 'is_plain && echo "$text" >"$log.new" && command mv "$log.new" "$file" && : >"$log"',
  rewrite: 'is_plain && echo "$text" >"$file" && : >"$log"',
};

function arrange(pair, mishap, path, text) {
  const [counter, log] = [join(pair.root, 'counter'), join(pair.root, 'edited')];
  fs.rmSync(log, { force: true });
  fs.writeFileSync(counter, `${mishap?.at}\n`);
  pair.beforeScript = () => {
    if (mishap?.kind === 'drop' && pair.roundTrips > mishap.at)
      throw new Problem('connection-lost', { place: 'alpha' });
  };
  pair.preamble = mishap?.kind === 'cut' ? `tar() { head -c ${mishap.at * 515} | command tar "$@"; }` : '';
  if (ACTIONS[mishap?.kind]) {
    const file = join(pair.there, path);
    pair.preamble = `${assignments({ counter, log, text, file, folder: dirname(file) })}
      is_plain() { [ -f "$file" ] && [ ! -L "$file" ] && [ ! -L "$folder" ]; }
      tick() { read -r left <"$counter"; echo $((left - 1)) >"$counter"; [ "$left" != 0 ] || { ${ACTIONS[mishap.kind]}; }; return 0; }
      ${['mv', 'rm', 'tar', 'uniq'].map((name) => `${name}() { tick && command ${name} "$@"; }`).join('\n')}`;
  }
  return () => fs.existsSync(log);
}

describe('a sync, whatever is edited on either side and however it is interrupted,', () => {
  const pairWith = useLocalSyncs();

  async function check(rounds) {
    const pair = pairWith({ a: 'laptop 0\n', 'c d': 'laptop 0\n', 'f/g': 'laptop 0\n' });
    const outside = join(pair.root, 'outside');
    pair.write({ b: 'outside\n', g: 'outside\n' }, outside);
    await pair.run();
    let count = 0;

    for (const { edits, answer, isNewWindow, mishap } of rounds) {
      for (const { side, path, kind } of edits.filter((each) => isFree(pair[each.side], each.path))) {
        const [root, text] = [pair[side], `${side === 'here' ? 'laptop' : 'cluster'} ${++count}\n`];
        if (kind !== 'delete') put(root, path, kind === 'link' ? { target: outside } : text);
        else if (isPlainPath(root, path)) fs.rmSync(join(root, path), { recursive: true, force: true });
      }
      if (isNewWindow) pair.forget();
      const [laptop, before, lateText] = [treeOf(pair.here), treeOf(pair.there), `cluster ${++count}`];
      // The worst moment for an edit on the cluster is while that very file is being sent.
      const { path: latePath } = edits.findLast((each) => each.side === 'here') ?? edits[0];
      const wasEditedMeanwhile = arrange(pair, mishap, latePath, lateText);
      const outcome = await pair.run({ answers: () => answer }).catch((error) => {
        const isExpected = mishap ? isProblem(error) : isProblem(error, 'sync-conflict') && answer === undefined;
        if (!isExpected) throw error;
      });
      if (wasEditedMeanwhile()) before[latePath] = `${lateText}\n`;

      const after = treeOf(pair.there);
      const everything = Object.values(treeOf(pair.there, { withState: true }));
      for (const [path, text] of Object.entries(before).filter(([, text]) => text.startsWith('cluster'))) {
        if (answer === 'overwrite') assert.ok(everything.includes(text), `${text} is lost`);
        else assert.equal(after[path], text);
      }
      for (const text of Object.values(after)) assert.match(text, /^((laptop|cluster) \d+\n|-> .*)$/);
      assert.deepEqual([treeOf(pair.here), treeOf(outside)], [laptop, { b: 'outside\n', g: 'outside\n' }]);
      assert.deepEqual(fs.readdirSync(pair.home), ["my prøject's"]);
      if (outcome && !wasEditedMeanwhile())
        for (const path in laptop) if (!outcome.report.kept.includes(path)) assert.equal(after[path], laptop[path]);
    }

    arrange(pair);
    await pair.run({ onConflict: 'overwrite' });
    const cluster = treeOf(pair.there);
    assert.deepEqual(cluster, { ...cluster, ...treeOf(pair.here) });
  }

  /** The user's own edits do not go through a link either. */
  const isFree = (root, path) => !fs.lstatSync(join(root, dirname(path)), { throwIfNoEntry: false })?.isSymbolicLink();

  for (const seed of [1, 2]) {
    it(`loses no edit, leaves whole files, and writes nothing outside cwd (seed ${seed})`, () =>
      fc.assert(fc.asyncProperty(fc.array(round, { minLength: 3, maxLength: 6 }), check), {
        seed,
        numRuns: 15,
      }));
  }
});
