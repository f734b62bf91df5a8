import { until } from './until';

/** What a user reads off the result view and the editor beside it. */
export function resultView(editor) {
  const section = (title) => editor.panel.locator('section', { has: editor.panel.locator('h2', { hasText: title }) });
  const cells = (title, name) => section(title).locator('tr', { hasText: name }).locator('td').allTextContents();

  /** The text of each line that has heat, and what is written after it. */
  const heat = () =>
    editor.page.locator('.editor-instance .view-line').evaluateAll((lines) =>
      lines.flatMap((line) =>
        [...line.querySelectorAll('span')]
          .map((span) => globalThis.getComputedStyle(span, '::after').content)
          .filter((content) => /\d s/.test(content))
          .map((content) => `${line.textContent.replace(/\s+/g, ' ').trim()} ${content}`),
      ),
    );

  return {
    section,
    cells,
    figures: async (title, name) => (await cells(title, name)).map(parseFloat),
    showsHeat: (pattern) =>
      until(`heat like ${pattern}`, async () => (await heat()).some((line) => pattern.test(line))),
  };
}
