import assert from 'node:assert/strict';
import { shows, useEditor } from '../support/editor';
import { assertNothingLeft, HPC_NODES, queueOf, SITES, useLab } from '../support/lab';
import { configureSshd, requireCode } from '../support/sshd';

describe('connecting, in VS Code', () => {
  const editor = useEditor({
    'remoteProfiler.clusters': [{ host: 'hpc', setup: ['export FROM_SETUP=loaded'] }],
    'terminal.integrated.gpuAcceleration': 'off',
  });
  useLab();

  it('a problem leads to a diagnosis, which has a report and can be run again', async () => {
    configureSshd('jump.example', 'AllowTcpForwarding no');
    await editor.openSidebar();
    await editor.treeItem('Profile on hpc').click();
    await editor.notification('does not allow forwarding').getByRole('button', { name: 'Diagnose' }).click();
    await shows(editor.panel.locator('li.failed'), /Hop 2: hpc.*jump.example does not allow forwarding/);
    await shows(editor.panel.getByRole('status'), /^Something is in the way/);
    await editor.screenshot('diagnosis failed');

    await editor.panel.getByRole('link', { name: 'Copy Report' }).click();
    await editor.notification('on the clipboard').waitFor();
    const report = await editor.page.evaluate(() => navigator.clipboard.readText());
    assert.match(report, /failed +hop:2: ‹hop 1› does not allow forwarding to ‹hop 2›:22/);

    configureSshd('jump.example', 'AllowTcpForwarding yes');
    await editor.panel.getByRole('link', { name: 'Run Again' }).click();
    await shows(editor.panel.getByRole('status'), /^Nothing is in the way/);
    await editor.screenshot('diagnosis passed');
    assert.deepEqual(queueOf(SITES.hpc), []);
    await editor.command('View: Close All Editors');
  });

  it('one code, and a yes to the route, lead to the GUI and a terminal on the node', async () => {
    const token = requireCode('hpc-login');
    configureSshd(HPC_NODES, 'DenyUsers *');
    await editor.restartWith({});
    await editor.openSidebar();
    await editor.treeItem('Profile on hpc').click();

    const title = editor.page.locator('.quick-input-title');
    await shows(title, 'Log in to hpc (hop 2 of 2)');
    await editor.page.locator('.part.editor').click({ position: { x: 50, y: 400 } });
    await editor.screenshot('code');
    await editor.answer('One-time password', token());

    const consent = editor.dialog('Some sites forbid this');
    await consent.waitFor();
    await editor.screenshot('consent');
    await consent.getByRole('button', { name: 'Use the "job" Route' }).click();
    await shows(editor.tool.locator('h1'), 'Set Passphrase');

    await editor.command('Remote Profiler: Open Terminal on Node');
    const screen = editor.page.locator('.xterm-rows');
    await shows(screen, /\$/);
    await editor.page.locator('.xterm-screen').click();
    await editor.page.keyboard.type('echo "$FROM_SETUP on $(hostname)"\n');
    await shows(screen, /loaded on cn0\d/);
    await editor.screenshot('terminal');

    await editor.statusBar.click();
    await editor.pick('Stop');
    await shows(screen, /The shell has ended/);
    await assertNothingLeft(SITES.hpc);
  });
});
