import assert from 'node:assert/strict';
import { join } from 'node:path';
import { checkoutFiles, editorAgent, mcpAgent, optimise, TOOL_CALLER } from '../support/agent';
import { runCli } from '../support/cli';
import { useEditor } from '../support/editor';
import { assertNothingLeft, lastJobNumber, SITES } from '../support/lab';
import { requireCode } from '../support/sshd';
import { until } from '../support/until';

const { hpc } = SITES;

describe("an agent, through VS Code's language-model tools", () => {
  const editor = useEditor(
    {
      'remoteProfiler.clusters': [{ host: 'hpc', name: 'Campus', walltime: '20m' }],
      'remoteProfiler.agentNodeHours': 0.5,
      'chat.disableAIFeatures': false,
    },
    {
      // A workspace cannot raise the limit.
      files: { ...checkoutFiles(), '.vscode/settings.json': '{ "remoteProfiler.agentNodeHours": 100 }' },
      extensions: [TOOL_CALLER],
    },
  );
  const agent = editorAgent(editor);
  const folder = () => join(editor.server.directory, 'project');
  const question = () => editor.dialog('Let an agent reserve 1 node on Campus for up to 20m?');

  it('raises no prompt for a code, and works once the user has logged in', async () => {
    const token = requireCode('hpc-login');
    await assert.rejects(agent.call('list_results'), /click Connect under Campus.*\[login-needed\]/);
    assert.equal(await editor.quickInput.isVisible(), false);

    await editor.openSidebar();
    await editor.treeItem('Connect to see').click();
    await editor.answer('One-time password', token());
    await until('the login', () => agent.call('list_results').catch(() => undefined));
  });

  it('is held to the limit, and reserves nothing when the user says no', async () => {
    await assert.rejects(agent.call('run_task', { task: 'Solve', walltime: '1h' }), /0\.5 left of the 0\.5/);
    const declined = assert.rejects(agent.call('run_task', { task: 'Solve' }), /\[reservation-declined\]/);
    await question().waitFor();
    await editor.screenshot('agent asks');
    await question().getByRole('button', { name: 'Cancel' }).click();
    await declined;
    assert.equal(lastJobNumber(hpc), 0);
  });

  it('runs, reads, edits and compares, and its results are in the sidebar', async () => {
    const [{ run }] = await Promise.all([
      optimise(agent, folder()),
      question().getByRole('button', { name: 'Reserve' }).click(),
    ]);
    await editor.treeItem('Results').click();
    await until('two results', async () => (await editor.treeItem('3 runs').count()) === 2);
    await editor.screenshot('agent results');
    assert.match((await agent.call('stop_run', { run })).text, /has been released/);
    await assertNothingLeft(hpc);
  });

  it("shares its clusters, trust, limit and login with the command line's agents", async () => {
    const { lines } = await runCli('clusters');
    assert.deepEqual(lines, [{ name: 'Campus', host: 'hpc', request: '20m', presets: [] }]);
    const other = await mcpAgent([], { cwd: folder() });
    try {
      assert.deepEqual(await other.call('list_clusters'), await agent.call('list_clusters'));
      assert.equal((await other.call('list_results')).results.length, 2);
    } finally {
      await other.close();
    }
  });
});
