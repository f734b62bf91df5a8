import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { HOSTED_NAME } from '../support/browser';
import { shows, useEditor } from '../support/editor';
import { assertNothingLeft, lastJobNumber, on, SITES } from '../support/lab';
import { until } from '../support/until';

describe('the panel behaves like a browser tab, with third-party cookies blocked', () => {
  const editor = useEditor({
    // With the whole node, a tool that has no login opens without a question.
    'remoteProfiler.clusters': [{ host: 'hpc', schedulerArgs: '--exclusive' }],
    'remoteProfiler.webTools': { Playground: '/opt/lab/playground/server.mjs' },
  });

  const output = () => editor.tool.locator('output');
  const press = (name) => editor.tool.getByRole('button', { name, exact: true }).click();
  const follow = (name) => editor.tool.getByRole('link', { name }).click();
  const field = (name) => editor.tool.getByLabel(name, { exact: true });
  const isHome = () => editor.tool.getByRole('button', { name: 'Confirm' }).waitFor();
  const clipboard = () => editor.page.evaluate(() => navigator.clipboard.readText());
  const clipboardHas = (text) => until(`"${text}" in the clipboard`, async () => (await clipboard()) === text);
  const tabs = () => editor.page.locator('.tabs-container .tab');

  async function openPlayground() {
    await editor.command('Remote Profiler: Open Web Tool');
    await editor.pick('Playground');
  }

  async function openedExternally(action) {
    const [tab] = await Promise.all([editor.context.waitForEvent('page'), action()]);
    return tab;
  }

  before(async () => {
    await openPlayground();
    await isHome();
  });

  after(async () => {
    on('hpc-login', 'scancel -u u200');
    await assertNothingLeft(SITES.hpc);
  });

  it('lets scripts read and write cookies', async () => {
    const hasThirdPartyCookies = await output().evaluate(() => document.hasStorageAccess());
    assert.equal(hasThirdPartyCookies, false);
    await press('Write cookie');
    await shows(output(), 'fromScript=1 fromServer=1');
    await follow('Cookies');
    await shows(editor.tool.locator('pre'), 'fromScript=1 fromServer=1 hidden=1');
    await follow('Back');
    await isHome();
  });

  it('shows confirm(), and returns the answer', async () => {
    for (const [button, answer] of [
      ['OK', true],
      ['Cancel', false],
    ]) {
      const pressed = press('Confirm');
      await editor.dialog('Delete the result?').getByRole('button', { name: button }).click();
      await pressed;
      await shows(output(), `returned ${answer}`);
    }
  });

  it('shows alert()', async () => {
    const pressed = press('Alert');
    await editor.dialog('All done').getByRole('button', { name: 'OK' }).click();
    await pressed;
    await shows(output(), 'returned undefined');
  });

  it('shows prompt()', async () => {
    const pressed = press('Prompt');
    await editor.answer('Name it', 'r001');
    await pressed;
    await shows(output(), 'returned r001');
  });

  it('copies and pastes with the keyboard, once', async () => {
    await field('From').fill('typed text');
    for (const key of ['Control+a', 'Control+c']) await field('From').press(key);
    await clipboardHas('typed text');
    await field('To').press('Control+v');
    await press('Read clipboard');
    await shows(output(), 'typed text');
    assert.equal(await field('To').inputValue(), 'typed text');
  });

  it("copies and pastes through VS Code's clipboard where the browser does not act on the keys", async () => {
    // The browser does nothing for a synthetic key, just as for Cmd+C in a nested frame on macOS.
    const inertKey = async (locator, key) => {
      await locator.press('Shift');
      await locator.dispatchEvent('keydown', { key, metaKey: true });
    };
    await field('From').click();
    await field('From').fill('cut text');
    await inertKey(field('From'), 'a');
    await until('the selection', () => field('From').evaluate((input) => input.selectionStart === 0));
    await inertKey(field('From'), 'x');
    await clipboardHas('cut text');
    assert.equal(await field('From').inputValue(), '');

    await field('To').fill('');
    await inertKey(field('To'), 'v');
    await until('the paste', async () => (await field('To').inputValue()) === 'cut text');

    await inertKey(editor.tool.locator('#grid'), 'c');
    await clipboardHas('cell 1\tcell 2');
  });

  it('lets scripts write the clipboard', async () => {
    await press('Write clipboard');
    await clipboardHas('from the page');
  });

  it("opens the palette, and runs VS Code's shortcuts that the tool does not use", async () => {
    for (const key of ['Control+Shift+P', 'F1']) {
      await field('From').click();
      await editor.page.keyboard.press(key);
      await until(
        'the palette',
        async () => (await editor.quickInput.isVisible()) && (await editor.quickInput.inputValue()) === '>',
      );
      await editor.quickInput.press('Escape');
    }

    const sidebar = editor.page.locator('.part.sidebar');
    await field('From').click();
    await editor.page.keyboard.press('Control+b');
    await shows(output(), 'the tool took Ctrl+B');
    await editor.page.keyboard.press('Control+j');
    await editor.page.locator('.part.panel').waitFor();
    assert.ok(await sidebar.isVisible());
    await editor.command('View: Toggle Panel Visibility');
  });

  const downloads = [
    ['an attachment', () => follow('Attachment'), 'result.csv', 'a,b\n1,2\n'],
    ['a link with the download attribute', () => follow('Download link'), 'plain.txt', 'plain text'],
    ['a redirected link that a script clicks', () => press('Save moved'), 'named.txt', 'plain text'],
    ['a blob', () => press('Save blob'), 'blob.txt', 'made here'],
  ];
  for (const [what, start, name, content] of downloads) {
    it(`downloads ${what}`, async () => {
      const [download] = await Promise.all([editor.page.waitForEvent('download'), start()]);
      assert.deepEqual([download.suggestedFilename(), readFileSync(await download.path(), 'utf8')], [name, content]);
    });
  }

  it('uploads a file', async () => {
    const [chooser] = await Promise.all([editor.page.waitForEvent('filechooser'), field('File').click()]);
    await chooser.setFiles({ name: 'input.dat', mimeType: 'text/plain', buffer: Buffer.from('from the laptop') });
    await press('Upload');
    await shows(editor.tool.locator('pre'), /input\.dat[^]*from the laptop/);
    await follow('Back');
    await isHome();
  });

  it("opens the tool's new windows as panels, and keeps its state while hidden", async () => {
    await field('From').fill('still here');
    for (const [open, path] of [
      [() => follow('New window'), '/second'],
      [() => press('Open later'), '/third'],
    ]) {
      await open();
      await until('a second tab', async () => (await tabs().count()) === 2);
      await editor.page.locator('iframe.webview').nth(1).waitFor();
      await shows(editor.tool.locator('pre'), `You are at ${path}`);
      await editor.command('View: Close Editor');
      await until('one webview', async () => (await editor.page.locator('iframe.webview').count()) === 1);
      assert.equal(await field('From').inputValue(), 'still here');
    }
  });

  it('opens other sites in the browser', async () => {
    const requested = editor.context.waitForEvent(
      'request',
      (request) => request.url() === 'http://docs.localhost/docs',
    );
    await editor.context.route('http://docs.localhost/**', (route) => route.fulfill({ body: 'docs' }));
    const tab = await openedExternally(() => follow('Other site'));
    await requested;
    await tab.close();
    await isHome();
  });

  it('reloads the page that it is on', async () => {
    await follow('Cookies');
    await editor.tool.locator('pre').evaluate((element) => (element.textContent = 'stale'));
    await editor.page.locator('.editor-actions').getByRole('button', { name: 'Reload GUI' }).click();
    await shows(editor.tool.locator('pre'), /fromServer/);
    await follow('Back');
    await isHome();
  });

  it("hides one tool's cookies from another that is open beside it, and asks before Stop ends both", async () => {
    await press('Write cookie');
    await editor.command('Remote Profiler: Open Web Tool');
    await editor.pick('Another command');
    await editor.answer('A shell command', 'exec /opt/lab/playground/server.mjs');
    await shows(editor.statusBar, /\(\+1\)$/);
    await editor.page.locator('iframe.webview').nth(1).waitFor();
    await follow('Cookies');
    await shows(editor.tool.locator('pre'), 'fromServer=1 hidden=1');

    await editor.command('Remote Profiler: Stop');
    await editor.dialog('Playground and server.mjs run in it').getByRole('button', { name: 'Stop' }).click();
    await assertNothingLeft(SITES.hpc);
    await editor.command('View: Close All Editors');
    await openPlayground();
    await isHome();
  });

  it("keeps the tool's localStorage for a new allocation in a new window", async () => {
    await press('Count visit');
    await shows(output(), 'visit 1');
    await editor.command('Remote Profiler: Stop');
    await assertNothingLeft(SITES.hpc);
    await editor.command('View: Close All Editors');
    await editor.goTo(editor.server.url);

    await openPlayground();
    await press('Count visit');
    await shows(output(), 'visit 2');
  });

  it('says so when the frame stays silent, and offers the browser', async () => {
    // What a host that blocks the frame looks like from the panel.
    const blocked = /\/\.remote-profiler\/enter\//;
    await editor.page.route(blocked, (route) => route.abort('blockedbyclient'));
    await editor.command('Remote Profiler: Reload GUI');
    await shows(editor.panel.locator('h1'), 'Playground has not appeared in this panel');
    await editor.screenshot('fallback');
    assert.deepEqual(await editor.panel.getByRole('button').allTextContents(), ['Open in Browser', 'Reload']);

    const tab = await openedExternally(() => editor.panel.getByRole('button', { name: 'Open in Browser' }).click());
    await shows(tab.locator('h1'), 'Playground');
    await tab.close();

    await editor.page.unroute(blocked);
    await editor.panel.getByRole('button', { name: 'Reload' }).click();
    await isHome();
    await editor.panel.locator('#notice').waitFor({ state: 'hidden' });
  });

  it('opens in the browser instead when the setting says so', async () => {
    // This VS Code has no integrated browser, so the system's takes its place.
    await editor.restartWith({ 'remoteProfiler.openIn': 'integratedBrowser' });
    await isHome();
    await editor.command('View: Close All Editors');

    const tab = await openedExternally(openPlayground);
    await shows(tab.locator('h1'), 'Playground');
    await tab.close();
    assert.equal(await tabs().count(), 0);
  });

  it('says plainly, before it reserves anything, that a hosted code-server cannot work', async () => {
    const before = lastJobNumber(SITES.devcloud);
    await editor.goTo(editor.server.url.replace('localhost', HOSTED_NAME));
    await editor.command('Remote Profiler: Profile on DevCloud');
    await editor.notification(`running on ${HOSTED_NAME}, whose loopback address your browser cannot reach`).waitFor();
    assert.equal(lastJobNumber(SITES.devcloud), before);
  });
});
