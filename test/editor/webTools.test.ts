import assert from 'node:assert/strict';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { shows, useEditor } from '../support/editor';
import { homeOf, MAKE_TLS_PEM, on, SITES, useLab } from '../support/lab';
import { until } from '../support/until';

const home = homeOf(SITES.hpc);
const JUPYTER = 'cd ~/notebooks && jupyter lab --no-browser --port $PORT --certfile ~/tls.pem';
const WRITE_RUN = `
from tensorboard.summary import Writer
writer = Writer("runs/stencil-v1")
for step in range(20):
    writer.add_scalar("residual", 1 / (step + 1), step)
writer.close()
`;

describe('real web tools, on a compute node behind the jump host', () => {
  const editor = useEditor({
    'remoteProfiler.clusters': [{ host: 'hpc', setup: ['PATH=/opt/lab/web-tools/bin:$PATH'] }],
    'remoteProfiler.webTools': { JupyterLab: JUPYTER },
  });
  useLab();

  it('JupyterLab, with self-signed TLS and a token, runs a cell and saves the notebook', async () => {
    assert.equal(on('hpc-login', `mkdir -p notebooks && ${MAKE_TLS_PEM}`, 'u200').status, 0);
    await editor.command('Remote Profiler: Open Web Tool');
    await editor.pick('JupyterLab');

    await editor.tool.locator('.jp-LauncherCard[data-category="Notebook"]').first().click();
    await editor.tool.getByText('Python 3 (ipykernel) | Idle').waitFor();
    await editor.tool.locator('.jp-Cell .cm-content').fill('import socket; print(socket.gethostname(), 6 * 7)');
    await editor.page.keyboard.press('Shift+Enter');
    await shows(editor.tool.locator('.jp-OutputArea-output'), /^cn0\d 42$/);

    await editor.page.keyboard.press('Control+s');
    await editor.tool.getByRole('textbox', { name: 'File name' }).fill('proof.ipynb');
    await editor.page.keyboard.press('Enter');
    const notebook = `${home}/notebooks/proof.ipynb`;
    await until('the saved output', () => existsSync(notebook) && /"cn0\d 42\\n"/.test(readFileSync(notebook, 'utf8')));
    await editor.screenshot('jupyterlab');

    await editor.command('Remote Profiler: Stop');
    await editor.command('View: Close All Editors');
  });

  it('TensorBoard shows a run, after one warning that it has no login', async () => {
    writeFileSync(`${home}/write_run.py`, WRITE_RUN);
    assert.equal(on('hpc-login', '/opt/lab/web-tools/bin/python write_run.py', 'u200').status, 0);

    const open = async () => {
      await editor.command('Remote Profiler: Open Web Tool');
      await editor.pick('TensorBoard');
      await editor.answer('log directory', '~/runs');
    };
    const showsRun = async () => {
      await editor.tool.getByText('stencil-v1').first().waitFor();
      await editor.tool.locator('scalar-card', { hasText: 'residual' }).waitFor();
    };

    await open();
    await editor
      .dialog(/TensorBoard has no login.*cn0\d/)
      .getByRole('button', { name: 'Open Anyway' })
      .click();
    await showsRun();
    await editor.screenshot('tensorboard');
    await editor.command('Remote Profiler: Stop');
    await editor.command('View: Close All Editors');

    await open();
    await showsRun();
  });
});
