import assert from 'node:assert/strict';
import { join } from 'node:path';
import { ESLint, Linter } from 'eslint';

const root = join(__dirname, '../..');

/** What the project's own rules say of `line`, were it in `file`. */
async function complaintsOf(file, line) {
  const filename = join(root, 'src', file);
  const { plugins, rules, languageOptions } = await new ESLint({ cwd: root }).calculateConfigForFile(filename);
  const config = {
    files: ['**/*.ts'],
    plugins: { imports: plugins.imports },
    languageOptions: { parser: languageOptions.parser },
    rules: Object.fromEntries(Object.entries(rules).filter(([name]) => name.startsWith('imports/'))),
  };
  return new Linter({ cwd: root })
    .verify(line, config, filename)
    .map(({ message }) => message)
    .join('\n');
}

describe('lint', () => {
  for (const [file, line, complaint] of [
    ['ui/jobs/news.ts', "import type { Run } from '../../clusters/allocations/run';", /ui\/ may not import/],
    ['cli/open.ts', "import { slurm } from '../schedulers';", /cli\/ may not import/],
    ['ui/kit/documents.ts', "import { announce } from '../jobs/news';", /ui\/kit\/ may not import/],
    ['clusters/login/trigger.ts', "import { ROUTES } from '../routes/routes';", /clusters\/login\/ may not import/],
    ['app/stop.ts', "export { release } from '../clusters/allocations/release';", /re-export/],
    ['app/stop.ts', "import type { Run } from '../clusters/allocations/run'; export type { Run };", /re-export/],
    ['app/stop.ts', "import { perf } from '../profilers/perf';", /Only profilers\/list.ts/],
    ['schedulers/torque/index.ts', "import { pbs } from '../pbs';", /Only schedulers\/list.ts/],
    [
      'app/clusters/cluster.ts',
      "import type { GuiList } from '../gui/guiList';",
      /leads back here: app\/gui\/guiList.ts →/,
    ],
    ['ui/jobs/news.ts', "import type { Cluster } from '../../app/clusters/cluster';", /^$/],
    ['ui/jobs/news.ts', "import { addCluster } from '../clusters/addCluster';", /^$/],
  ]) {
    it(`${complaint.test('') ? 'allows' : 'refuses'} in ${file}: ${line}`, async () =>
      assert.match(await complaintsOf(file, line), complaint));
  }
});
