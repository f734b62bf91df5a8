import assert from 'node:assert/strict';
import axe from 'axe-core';
import { shows } from './editor';
import { until } from './until';

/** What a user reads off a result's page. `page` gives the page or its frame. */
export function resultPage(page) {
  const rows = () => page().locator('tbody tr');
  const row = (name) => rows().filter({ has: page().locator('.name', { hasText: name }) });
  const cells = (name) =>
    row(name)
      .first()
      .waitFor()
      .then(() => row(name).first().locator('td').allTextContents());

  return {
    rows,
    row,
    cells,
    figures: async (name) => (await cells(name)).map(parseFloat),
    /** One to a line. */
    names: () => rows().locator('.name'),

    async openTab(name) {
      await page().getByRole('tab', { name }).click();
      await page().getByRole('tabpanel', { name }).waitFor();
    },

    async assertAccessible(where) {
      const frame = await (await page().locator('main').elementHandle()).ownerFrame();
      if (!(await frame.evaluate('window.axe !== undefined'))) await frame.evaluate(axe.source);
      const { violations, passes } = await frame.evaluate('axe.run()');
      const serious = violations.filter(({ impact }) => ['serious', 'critical'].includes(impact));
      assert.deepEqual(
        serious.flatMap(({ id, nodes }) =>
          nodes.map(({ html, failureSummary }) => `${where}, ${id}: ${html} ${failureSummary}`),
        ),
        [],
      );
      assert.ok(passes.some(({ id }) => id === 'color-contrast'));
    },
  };
}

/** The result's view in VS Code, and the editor beside it. */
export function resultView(editor) {
  /** The text of each line that has heat, and what is written after it. */
  const heat = () =>
    editor.page.locator('.editor-instance .view-line').evaluateAll((lines) =>
      lines.flatMap((line) =>
        [...line.querySelectorAll('span')]
          .map((span) => globalThis.getComputedStyle(span, '::after').content)
          .filter((content) => /\d[ %]/.test(content))
          .map((content) => `${line.textContent.replace(/\s+/g, ' ').trim()} ${content}`),
      ),
    );

  return {
    ...resultPage(() => editor.panel),
    heat,
    showsHeat: (pattern) =>
      until(`heat like ${pattern}`, async () => (await heat()).some((line) => pattern.test(line))),
    showsNoHeat: (pattern = /./) =>
      until(`no heat like ${pattern}`, async () => !(await heat()).some((line) => pattern.test(line))),

    /** The text of each badge in the gutter, from the top. */
    badges: () =>
      editor.page.locator('.glyph-margin-widgets .cgmr').evaluateAll((badges) =>
        badges
          .toSorted((a, b) => a.offsetTop - b.offsetTop)
          .map((badge) => /base64,([^"]*)/.exec(globalThis.getComputedStyle(badge).backgroundImage)[1])
          .map((svg) => /([^>]*)<\/text>/.exec(atob(decodeURIComponent(svg)))[1]),
      ),

    /** Clicks, and has the webview tell VS Code of its focus at the last moment at which its poll could. */
    async clickWithLateFocus(link) {
      const frame = (await (await link.elementHandle()).ownerFrame()).parentFrame();
      await frame.evaluate(() => {
        const { contentWindow } = globalThis.document.getElementById('active-frame');
        const { postMessage } = MessagePort.prototype;
        MessagePort.prototype.postMessage = function (...args) {
          MessagePort.prototype.postMessage = postMessage;
          this.postMessage(...args);
          // The link's blur comes just before the window's.
          contentWindow.addEventListener(
            'blur',
            () => {
              this.postMessage({ channel: 'did-focus' });
              this.postMessage({ channel: 'did-blur' });
              globalThis.hasTold = true;
            },
            { capture: true, once: true },
          );
        };
      });
      await link.click();
      await until('the late notice', () => frame.evaluate('window.hasTold'));
    },

    /** Waits for the cursor to be on that line of a file whose path ends so. */
    async showsLine(file, line) {
      await editor.page.locator(`.editor-group-container.active .monaco-editor[data-uri*="${file}"]`).waitFor();
      await shows(editor.page.locator('[id="status.editor.selection"]'), new RegExp(`Ln ${line},`));
    },
  };
}
