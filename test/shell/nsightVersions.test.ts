import assert from 'node:assert/strict';
import { join } from 'node:path';
import { reportedProblem } from '../../src/app/results/problems';
import { useLocalNodes } from '../support/localNode';

/** The versions are those of CUDA 11.8, put into the words of a real `--version`. */
const TOOLS = [
  {
    tool: 'ncu',
    version: '2022.3.0.0',
    oldest: '2022.4',
    words: (version) => `Copyright (c) 2018-2022 NVIDIA Corporation\nVersion ${version} (build 1) (public-release)`,
  },
  {
    tool: 'nsys',
    version: '2022.4.2.1',
    oldest: '2023.1',
    words: (version) => `NVIDIA Nsight Systems version ${version}-df9881f`,
  },
];

for (const { tool, version, oldest, words } of TOOLS) {
  describe(`an ${tool} that is too old`, () => {
    const newNode = useLocalNodes('mawk');
    const refusal = `nsight-too-old ${version} ${oldest}`;

    /** It notes any other use than `--version`. */
    function install(node, directory, said = version) {
      const script = `#!/bin/sh\n[ "$1" = --version ] && echo '${words(said)}' || echo "$1" >>${node.root}/used\n`;
      node.write(join(node.root, directory, tool), script);
    }
    const wasUsed = (node) => node.read(join(node.root, 'used')) !== undefined;

    it('is refused before the command starts, with the version that is needed', async () => {
      const node = newNode();
      install(node, 'bin');
      const { problem, output } = await node.collect({ tool, command: 'echo started; {profiler} true' });
      assert.deepEqual([problem, wasUsed(node)], [refusal, false]);
      assert.doesNotMatch(node.read('output.log') + output, /^started/m);
      const { code, message, remedy } = reportedProblem(problem, { place: 'alpha', tool, output: '' });
      assert.equal(code, 'nsight-too-old');
      assert.ok(message.includes(version) && remedy.includes(oldest), `${message} ${remedy}`);
    });

    it('is refused before the program starts, when the command loads it', async () => {
      const node = newNode();
      install(node, 'bin', `${oldest}.0.0`);
      install(node, 'old');
      const { problem } = await node.collect({ tool, command: `PATH=${node.root}/old:$PATH; {profiler} true` });
      assert.deepEqual([problem, wasUsed(node)], [refusal, false]);
    });

    it('does not call a report damaged that it cannot read', async () => {
      const node = newNode();
      install(node, 'bin');
      node.write(`report.${tool}-rep`, 'recorded');
      const { summary, problem } = await node.summarise(tool);
      assert.deepEqual(
        [summary, problem],
        [undefined, `extraction-failed ${tool} ${version} is too old. Load ${oldest} or later in "setup".`],
      );
    });

    for (const said of [`${oldest}.0.0`, '2025.10.1', 'unknown']) {
      it(`is not one of version ${said}`, async () => {
        const node = newNode();
        install(node, 'bin', said);
        await node.collect({ tool, command: 'true' });
        assert.ok(wasUsed(node));
      });
    }
  });
}
