import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { errors, type BrowserContext, type Page } from 'playwright-core';
import { PAGE_WAIT_SECONDS, startBrowser } from './browser';
import { startCodeServer, VSIX } from './codeServer';
import { until } from './until';

const SCREENSHOTS = join(tmpdir(), 'remote-profiler-screenshots');

const SOON = { timeout: 2000 };

/** Starts the steps again whenever one times out, as a user does when the window has swallowed a gesture. */
function persistently(what, steps) {
  return until(what, async () => {
    try {
      await steps();
      return true;
    } catch (error) {
      if (error instanceof errors.TimeoutError) return false;
      throw error;
    }
  });
}

/** VS Code with the packaged extension installed, driven as a user would drive it. */
export class Editor {
  server: Awaited<ReturnType<typeof startCodeServer>>;
  context: BrowserContext;
  page: Page;
  lastIcon: string;

  async start(settings, workspace) {
    this.server = await startCodeServer({
      vsix: VSIX,
      ...workspace,
      settings: { 'workbench.colorTheme': 'Dark Modern', ...settings },
    });
    this.context = await startBrowser(join(this.server.directory, 'browser'));
    // VS Code in a browser reads the clipboard with the page's permission.
    await this.context.grantPermissions(['clipboard-read', 'clipboard-write'], {
      origin: new URL(this.server.url).origin,
    });
    [this.page] = this.context.pages();
    this.lastIcon = 'vsix' in workspace ? 'Extensions' : 'Remote Profiler';
    await this.goTo(this.server.url);
  }

  async goTo(url) {
    await this.page.goto(url);
    await this.page.locator(`.activitybar a[aria-label^="${this.lastIcon}"]`).waitFor();
  }

  async stop() {
    await this.context?.close();
    this.server?.stop();
  }

  async openSidebar() {
    if (await this.page.locator('.sidebar h2', { hasText: 'Remote Profiler' }).isVisible()) return;
    await this.page.locator('.activitybar a[aria-label="Remote Profiler"]').click();
  }

  get quickInput() {
    return this.page.locator('.quick-input-widget input');
  }

  /**
   * It may take several tries. Just after a load, the palette adds the extension's commands only when retyped. And a
   * webview gets the focus back a moment after one palette closes, which dismisses the next.
   */
  async command(title) {
    const center = this.page.locator('.command-center');
    await center.click();
    await persistently(`the command ${title}`, async () => {
      if (!(await this.quickInput.isVisible())) await center.click(SOON);
      await this.quickInput.fill('>', SOON);
      await this.quickInput.fill(`>${title}`, SOON);
      await this.choice(title).waitFor(SOON);
      // Long enough that a click which has landed is never repeated.
      await this.choice(title).click({ timeout: 15_000 });
    });
  }

  /** Just after a load, the palette may offer another command in the place of Run Task. */
  async runTask(label) {
    await persistently(`the task ${label}`, async () => {
      await this.page.keyboard.press('Escape');
      await this.command('Tasks: Run Task');
      await this.choice(label).waitFor({ timeout: 10_000 });
    });
    await this.pick(label);
  }

  choice(label) {
    return this.page.locator('.quick-input-list .monaco-list-row', { hasText: label }).first();
  }

  pick(label) {
    return this.choice(label).click();
  }

  async answer(prompt, text) {
    await this.page.locator('.quick-input-message', { hasText: prompt }).waitFor();
    await this.quickInput.fill(text);
    await this.quickInput.press('Enter');
  }

  treeItem(name) {
    return this.page.getByRole('treeitem').filter({ hasText: name });
  }

  /** A redraw of the tree that is under way can undo the click. */
  unfold(name, child) {
    return persistently(`${child} under ${name}`, async () => {
      if ((await this.treeItem(name).getAttribute('aria-expanded')) !== 'true') await this.treeItem(name).click();
      await this.treeItem(child).waitFor(SOON);
    });
  }

  /** Clicks one of the buttons that a row shows under the pointer. */
  async clickInRow(name, button) {
    await this.treeItem(name).hover();
    await this.treeItem(name).getByRole('button', { name: button }).click();
  }

  async openMenuOf(name) {
    await this.treeItem(name).click({ button: 'right' });
    await this.page.getByRole('menu').waitFor();
  }

  /** A menu ignores a click that comes just after it has opened, but never a key. */
  async chooseInMenu(label) {
    await this.page.getByRole('menuitem', { name: label }).hover();
    await this.page.keyboard.press('Enter');
  }

  /** A redraw takes a tooltip away, until the pointer enters the row again. */
  showTooltip(name, text) {
    return persistently(`the tooltip ${text}`, async () => {
      await this.page.mouse.move(0, 0);
      await this.treeItem(name).hover();
      await this.page.locator('.monaco-hover', { hasText: text }).waitFor(SOON);
    });
  }

  get statusBar() {
    return this.page.locator('.statusbar-item[id$=".tunnel"]');
  }

  notification(text) {
    return this.page.locator('.notification-toast', { hasText: text });
  }

  dialog(text) {
    return this.page.locator('.monaco-dialog-box', { hasText: text });
  }

  /** The page of the newest panel that is in view. */
  get panel() {
    return this.page.locator('iframe.webview:visible').last().contentFrame().frameLocator('#active-frame');
  }

  /** The tool's page inside it. */
  get tool() {
    return this.panel.frameLocator('iframe');
  }

  /** VS Code empties the file a moment before it writes it. */
  get settings() {
    const deadline = Date.now() + 10_000;
    let text = '';
    while (text === '' && Date.now() < deadline) text = readFileSync(this.server.settingsFile, 'utf8');
    return JSON.parse(text);
  }

  /** VS Code saves its global state a moment after a change, and a page that is left before that loses it. */
  untilSaved(pattern) {
    const read = `new Promise((resolve) => {
      indexedDB.open('vscode-web-state-db-global').onsuccess = ({ target: { result: database } }) => {
        database.transaction('ItemTable').objectStore('ItemTable').getAll().onsuccess = ({ target }) => {
          database.close();
          resolve(target.result.join());
        };
      };
    })`;
    return until(`${pattern} to be saved`, async () => pattern.test(await this.page.evaluate(read)));
  }

  /** Changes settings as a user does, in VS Code's own editor, so the window stays as it is. */
  async editSettings(change) {
    const text = JSON.stringify({ ...this.settings, ...change });
    await this.command('Remote Profiler: Edit Clusters');
    const modal = this.page.locator('.monaco-modal-editor-block');
    await modal.locator('.monaco-editor:has(.view-line)').first().click();
    await this.page.evaluate((json) => navigator.clipboard.writeText(json), text);
    await this.page.keyboard.press('Control+A');
    await this.page.keyboard.press('Control+V');
    await until('the settings to be saved', () => readFileSync(this.server.settingsFile, 'utf8') === text);
    await modal.getByRole('button', { name: /^Close/ }).click();
  }

  /** code-server does not notice edits to its settings file, so the window is loaded again. */
  async restartWith(change) {
    writeFileSync(this.server.settingsFile, JSON.stringify({ ...this.settings, ...change }));
    await this.goTo(this.server.url);
  }

  async screenshot(name, page = this.page) {
    mkdirSync(SCREENSHOTS, { recursive: true });
    const path = join(SCREENSHOTS, `${name.replace(/\W+/g, '-')}.png`);
    await page.screenshot({ path });
    return path;
  }
}

/** One editor for a suite. A test that fails leaves a screenshot. */
export function useEditor(settings = {}, workspace = {}) {
  const editor = new Editor();
  before(() => editor.start(settings, workspace));
  after(() => editor.stop());
  afterEach(async function () {
    if (this.currentTest.state === 'failed') console.log(await editor.screenshot(`failed ${this.currentTest.title}`));
  });
  return editor;
}

/** Waits for an element to have this text. A look fails while its frame navigates, and is repeated. */
export async function shows(locator, text: string | RegExp) {
  let seen;
  const isShown = async () => {
    seen = (await locator.allTextContents().catch(() => [])).join('\n').trim();
    return typeof text === 'string' ? seen === text : text.test(seen);
  };
  await until(`the text ${text}`, isShown, PAGE_WAIT_SECONDS).catch((error) => {
    throw new Error(`${error.message}; saw "${seen}"`);
  });
}
