import assert from 'node:assert/strict';
import { StableRows } from '../../src/ui/sidebar/stableRows';

/** `content` has each parent's rows as KEY:LOOK, or a promise of them. */
function tree(content) {
  const [redrawn, asked] = [[], []];
  const rows = new StableRows({
    async childrenOf({ key } = { key: 'root' }) {
      asked.push(key);
      return ((await content[key]) ?? []).map((text) => ({ key: text.split(':')[0], text }));
    },
    keyOf: ({ key }) => key,
    lookOf: ({ text }) => text,
    redraw: (row) => redrawn.push(row?.key ?? 'root'),
  });
  return { rows, redrawn, asked };
}

describe("a tree's rows", () => {
  it('stay the same objects, and only one that looks different is redrawn', async () => {
    const content = { root: ['cluster'], cluster: ['job:59m', 'node:free'] };
    const { rows, redrawn } = tree(content);
    const [cluster] = await rows.childrenOf(undefined);
    const [job] = await rows.childrenOf(cluster);
    await rows.update();
    assert.deepEqual(redrawn, []);

    content.cluster = ['job:58m', 'node:free'];
    await rows.update();
    assert.deepEqual([redrawn, job.text], [['job'], 'job:58m']);

    content.cluster = ['new', 'job:58m'];
    await rows.update();
    assert.deepEqual(redrawn, ['job', 'cluster']);
    assert.equal((await rows.childrenOf(cluster))[1], job);
  });

  it('stay while a slow list is fetched, and end up with the latest news', async () => {
    const content = { root: ['node:busy'] };
    const { rows } = tree(content);
    const [node] = await rows.childrenOf(undefined);
    let answer;
    content.root = new Promise((resolve) => (answer = resolve));
    const slow = rows.update();
    assert.deepEqual(await rows.childrenOf(undefined), [node]);

    content.root = ['node:free'];
    await rows.update();
    answer(['node:completing']);
    await slow;
    assert.equal(node.text, 'node:free');
  });

  it('are not asked for under a folded row until it is unfolded', async () => {
    const { rows, asked } = tree({ root: ['nodes'], nodes: ['a'] });
    const [nodes] = await rows.childrenOf(undefined);
    await rows.childrenOf(nodes);
    rows.setFolded(nodes, true);
    await rows.update();
    assert.deepEqual(asked, ['root', 'nodes', 'root']);
    rows.setFolded(nodes, false);
    assert.equal(asked.at(-1), 'nodes');
  });
});
