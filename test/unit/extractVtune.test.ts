// No VTune has printed these reports. They are made up, in the shapes of the lab's stand-in.
import assert from 'node:assert/strict';
import { utimesSync } from 'node:fs';
import { join } from 'node:path';
import { AWKS } from '../support/awks';
import { useLocalNodes } from '../support/localNode';

const NAME = 'solve<int, "a">';
const quoted = (value) => (/[,"]/.test(value) ? `"${value.replaceAll('"', '""')}"` : value);

const FORMS = {
  tabs: (row) => `${row.join('\t')}\n`,
  'commas, quotes and CRLF': (row) => `${row.map(quoted).join(',')}\r\n`,
};

function placeResult(node, directory, replies) {
  node.write(`${directory}/r000hs.vtune`, '');
  for (const [grouping, reply] of Object.entries(replies)) {
    const options = `-group-by ${grouping} -format csv -csv-delimiter tab -quiet`;
    node.reply({ command: `vtune -report hotspots -r ${node.path(directory)} ${options}`, ...reply });
  }
}

function reports(node, seconds, form = FORMS.tabs) {
  const table = (...rows) => ({ stdout: `war:Column filter is ON.\n${rows.map(form).join('')}` });
  return {
    function: table(
      ['Function', 'CPU Time:Effective Time', 'CPU Time', 'Function (Full)', 'Module'],
      [NAME, '0.125', seconds, `${NAME}(int, int)`, 'app'],
      ['PMPI_Barrier', '0', '0.25', '', 'app'],
    ),
    'source-line': table(
      ['Source File', 'Source Line', 'CPU Time', 'Source File Path'],
      ['library.c', '4', seconds, join(node.project, 'library.c')],
      ['[Unknown]', '[Unknown]', '0.25', '[Unknown]'],
    ),
  };
}

for (const awk of AWKS) {
  describe(`VTune's extractor, under ${awk}`, () => {
    const newNode = useLocalNodes(awk);

    for (const [name, form] of Object.entries(FORMS)) {
      it(`finds its columns by name in two ranks' reports with ${name}`, async () => {
        const node = newNode();
        placeResult(node, 'rank-0/result.cn01', reports(node, '1.5', form));
        placeResult(node, 'rank-1/result.cn02', reports(node, '2.5', form));
        node.write('result.json', '{}');
        const { summary } = await node.summarise('vtune');
        assert.deepEqual(
          summary.functions.map((each) => [each.name, each.module, each.seconds, each.min, each.max, each.isWaiting]),
          [
            [NAME, 'app', 4, 1.5, 2.5, false],
            ['PMPI_Barrier', 'app', 0.5, 0.25, 0.25, true],
          ],
        );
        assert.deepEqual(
          summary.ranks.map(({ rank, seconds }) => [rank, seconds]),
          [
            [1, 2.75],
            [0, 1.75],
          ],
        );
        assert.deepEqual(
          summary.lines.map(({ file, line, seconds, text }) => [file, line, seconds, text]),
          [[join(node.project, 'library.c'), 4, 4, 'return x;']],
        );
      });
    }

    it('keeps no text of a source that has been saved since', async () => {
      const node = newNode();
      placeResult(node, 'r000hs', reports(node, '1.5'));
      node.write('result.json', '{}');
      utimesSync(node.path('r000hs/r000hs.vtune'), 1, 1);
      const { summary } = await node.summarise('vtune');
      assert.deepEqual(
        summary.lines.map(({ line, text }) => [line, text]),
        [[4, '']],
      );
    });

    it("gives VTune's words when it can read nothing, and otherwise counts that rank as missing", async () => {
      const node = newNode();
      placeResult(node, 'rank-1/result', { function: { stderr: 'vtune: Error: 0x40000006\n', status: 1 } });
      assert.equal((await node.summarise('vtune')).problem, 'extraction-failed vtune: Error: 0x40000006');

      placeResult(node, 'rank-0/result', reports(node, '1.5'));
      const { summary } = await node.summarise('vtune');
      assert.deepEqual([summary.seconds, summary.missingRanks], [1.75, [1]]);
    });
  });
}
