import assert from 'node:assert/strict';
import { existsSync, rmSync } from 'node:fs';
import { shows, useEditor } from '../support/editor';
import {
  addFile,
  afterTest,
  assertNothingLeft,
  editFile,
  linesFrom,
  on,
  queueOf,
  scratch,
  SITES,
  useLab,
} from '../support/lab';
import { until } from '../support/until';

const { hpc } = SITES;
const serverSaying = (word) =>
  `/opt/lab/node -e 'http.createServer((_, reply) => reply.writeHead(401, { "content-type": "text/html" }).end("<h1>${word}</h1>")).listen(process.env.PORT, "127.0.0.1")'`;

describe('the sidebar, in VS Code', () => {
  const editor = useEditor({ 'remoteProfiler.clusters': [{ host: 'hpc' }] });
  useLab();

  const tabs = (name) => editor.page.getByRole('tab', { name });

  async function openWebTool(word) {
    await editor.command('Remote Profiler: Open Web Tool');
    await editor.pick('Another command');
    await editor.answer('A shell command', serverSaying(word));
    await shows(editor.tool.locator('h1'), word);
  }

  async function stopIsRefused(loss) {
    await editor.clickInRow('Job ', 'Stop');
    await shows(editor.dialog('Stop job'), loss);
    await editor.screenshot('stop');
    await editor.dialog('Stop job').getByRole('button', { name: 'Cancel' }).click();
  }

  it('knows hidden panels after a reload, and Stop asks about the tools that they had', async () => {
    await editor.openSidebar();
    await editor.command('Remote Profiler: Profile on Cluster');
    await shows(editor.tool.locator('h1'), 'Set Passphrase');
    await openWebTool('first');
    await openWebTool('second');
    await tabs('node on hpc (2)').waitFor();

    await Promise.all([editor.page.waitForEvent('load'), editor.command('Developer: Reload Window')]);
    await shows(editor.tool.locator('h1'), 'second');
    await stopIsRefused(/node and .*VTune.* run in it/);

    await editor.command('Remote Profiler: Profile on Cluster');
    await shows(editor.tool.locator('h1'), /Passphrase/);
    assert.deepEqual([await tabs('VTune on hpc').count(), queueOf(hpc).length], [1, 1]);
    await editor.command('View: Close All Editors');
  });

  it('shows a job with no GUI, asks at Stop about a busy terminal, and then shows the node as free', async () => {
    // With an epilogue, a node stays busy for a while after its job has ended.
    const directory = scratch();
    addFile(`${directory}/epilogue`, '#!/bin/sh\nsleep 4', 0o755);
    afterTest(() => linesFrom(hpc.login, 'scontrol reconfigure'));
    editFile('/run/lab/sites/hpc/slurm/slurm.conf', (text) => `${text}Epilog=${directory}/epilogue\n`);
    linesFrom(hpc.login, 'scontrol reconfigure');
    await editor.restartWith({ 'remoteProfiler.clusters': [{ host: 'hpc', tasks: 4 }] });
    await editor.openSidebar();
    await editor.command('Remote Profiler: Reserve…');
    await editor.pick("The cluster's settings");
    await editor.pick('Reserve Only');
    await shows(editor.statusBar, /^hpc: cn01 · \d+m left$/);
    await editor.unfold(/^Nodes/, /^cn01busy/);

    await editor.statusBar.click();
    await editor.pick('Open Terminal on Node');
    await shows(editor.page.locator('.xterm-rows'), /\$/);
    await editor.page.locator('.xterm-screen').click();
    await editor.page.keyboard.type('tail -f /dev/null\n');
    await until('the program', () => on('cn01', 'pgrep -u u200 -f "^tail -f"').status === 0);
    await stopIsRefused(/A terminal on its node is running tail\./);

    on('cn01', 'pkill -u u200 -f "^tail -f"');
    await editor.clickInRow('Job ', 'Stop');
    await assertNothingLeft(hpc);
    // Sooner than the next poll at rest would come.
    await editor.treeItem(/^cn01free/).waitFor({ timeout: 20_000 });
    await editor.statusBar.waitFor({ state: 'hidden' });
  });

  it('keeps the row of an open menu while the tree is drawn again', async () => {
    const directory = scratch();
    on(hpc.login, `chmod 777 ${directory}`);
    const slowList = `#!/bin/sh\ncase "$*" in *node) touch ${directory}/asked; while [ -e ${directory}/slow ]; do sleep 0.1; done ;; esac\nexec /opt/lab/slurm/scontrol "$@"`;
    await editor.command('Remote Profiler: Reserve…');
    await editor.pick('Paste a command');
    await editor.answer('The command', 'sbatch --hold');
    await editor.pick('Reserve Only');
    await shows(editor.treeItem('Job '), /held/);
    await editor.unfold(/^Nodes/, /^cn02/);

    await editor.openMenuOf(/^cn02/);
    addFile(`${directory}/slow`, '');
    addFile('/run/lab/sites/hpc/opt/vtune/2025/bin64/scontrol', slowList, 0o755);
    linesFrom(hpc.login, `scontrol release ${queueOf(hpc)[0]}`);
    await until('the nodes to be asked for', () => existsSync(`${directory}/asked`));
    await editor.chooseInMenu('Profile on This Node');
    await until('the job', () => queueOf(hpc).length === 2);
    rmSync(`${directory}/slow`);
    assert.deepEqual(linesFrom(hpc.login, 'squeue -h -o %n'), ['cn02']);
    await editor.command('View: Close All Editors');
  });

  it('keeps the row of a cluster with a bad field, and adds no second entry for it', async () => {
    const clusters = [{ host: 'hpc', walltime: '1:30' }];
    await editor.restartWith({ 'remoteProfiler.clusters': clusters });
    await editor.openSidebar();
    await shows(editor.treeItem(/^hpc/), /walltime: "1:30" could mean/);
    await editor.screenshot('mistake');
    await editor.command('Notifications: Clear All Notifications');
    await editor.command('Remote Profiler: Add Cluster');
    await editor.pick('hpc');
    await editor.notification('walltime is not valid').waitFor();
    assert.deepEqual(editor.settings['remoteProfiler.clusters'], clusters);
  });
});
