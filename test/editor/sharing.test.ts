import assert from 'node:assert/strict';
import { runCli, startCli } from '../support/cli';
import { shows, useEditor } from '../support/editor';
import { afterTest, queueOf, SITES, useLab } from '../support/lab';
import { countAtServers, requireCode } from '../support/sshd';
import { Visitor } from '../support/visitor';

describe('a site with one-time codes, in VS Code and a terminal', () => {
  const editor = useEditor({ 'remoteProfiler.clusters': [{ host: 'hpc' }] });
  useLab();

  it('asks for one code for a window, three commands and a second window', async () => {
    const token = requireCode('hpc-login');
    const [prompts, logins] = [countAtServers('auth'), countAtServers('account')];
    await editor.openSidebar();
    await editor.treeItem('Profile on hpc').click();
    await editor.answer('One-time password', token());
    await shows(editor.tool.locator('h1'), 'Set Passphrase');

    // They have no terminal, so one that wanted a code would fail.
    const allocations = await runCli('allocations', 'hpc');
    assert.deepEqual([allocations.status, allocations.lines.map(({ job }) => job)], [0, queueOf(SITES.hpc)]);

    const doctor = await runCli('doctor', 'hpc');
    assert.equal(doctor.status, 0, JSON.stringify(doctor));
    assert.match(doctor.lines.find(({ check }) => check === 'hop:2').message, /borrowed from an editor window/);

    const open = startCli(['open', 'hpc']);
    afterTest(() => open.child.kill('SIGKILL'));
    const visitor = await Visitor.enter((await open.state('ready')).url);
    assert.match((await visitor.visit(visitor.startPath)).text, /VTune stand-in/);
    assert.equal((await open.interrupt()).status, 0);
    assert.deepEqual([prompts('hpc-login'), logins('hpc-login')], [1, 1]);

    editor.page = await editor.context.newPage();
    await editor.goTo(editor.server.url);
    await editor.command('Remote Profiler: Diagnose Connection');
    await shows(editor.panel.locator('li', { hasText: 'Hop 2' }), /borrowed from an editor window/);
    await shows(editor.panel.getByRole('status'), /^Nothing is in the way/);
    assert.deepEqual([prompts('hpc-login'), logins('hpc-login')], [1, 1]);
  });
});
