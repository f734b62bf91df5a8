import * as vscode from 'vscode';
import type { Shown, ShownResult } from '../../app/results/shownResult';
import { getOrAdd } from '../../base/collections';
import { marksIn, type Mark } from '../../profile/source';
import type { LineTime } from '../../profile/summary';
import { badgeOf, factsOfLine, hotLinesOf, isCallOnly, noteAfter } from '../../profile/view/hotLines';
import { inform } from '../kit/notifications';
import { completeStep } from '../kit/walkthrough';
import { offerToOpenResult } from './choice';
import type { Sources } from './sources';

const REDRAW_DELAY_MS = 150;

/** From the hottest down, each with the share from which it applies. */
const LEVELS = [
  { share: 0.2, fill: '#c62828', ink: '#fff' },
  { share: 0.05, fill: '#f59f00', ink: '#000' },
  { share: 0, fill: '#e6d58a', ink: '#000' },
];
const GREY = '#8b8b8b';

const levelOf = (hot: LineTime): (typeof LEVELS)[number] | undefined => LEVELS.find(({ share }) => hot.share >= share);

/** A badge for the gutter, which stays in view however long the line is. It is hollow if the line only calls, and dashed if it is stale. */
function badgeSvg({ hot, isStale }: Mark<LineTime>, foreground: string): string {
  const level = isStale || isCallOnly(hot) ? undefined : levelOf(hot);
  const text = isStale ? '?' : badgeOf(hot);
  const box = level ? `fill="${level.fill}"` : `fill="none" stroke="${GREY}"${isStale ? ' stroke-dasharray="2"' : ''}`;
  const font = `font-family="sans-serif" font-weight="bold" font-size="${text.length > 2 ? 8.5 : 11}"`;
  return `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 18 18"><rect x=".5" y="1.5" width="17" height="15" rx="2" ${box}/><text x="9" y="13" text-anchor="middle" ${font} fill="${level?.ink ?? foreground}">${text}</text></svg>`;
}

function decorationTypeFor(mark: Mark<LineTime>): vscode.TextEditorDecorationType {
  const icon = (foreground: string): vscode.ThemableDecorationRenderOptions => ({
    gutterIconPath: vscode.Uri.parse(`data:image/svg+xml;base64,${btoa(badgeSvg(mark, foreground))}`),
    gutterIconSize: 'contain',
  });
  return vscode.window.createTextEditorDecorationType({
    light: icon('#444'),
    dark: icon('#ccc'),
    overviewRulerColor: mark.isStale ? GREY : (levelOf(mark.hot)?.fill ?? GREY),
    after: {
      margin: '0 0 0 2em',
      color: new vscode.ThemeColor(mark.isStale ? 'disabledForeground' : 'editorCodeLens.foreground'),
    },
  });
}

/** Marks the shown result's hot lines in whichever editors show their files. */
export class Heat implements vscode.Disposable {
  /** One decoration type for each different badge, by its SVG. */
  private readonly types = new Map<string, vscode.TextEditorDecorationType>();
  private timer: NodeJS.Timeout | undefined;
  private readonly listeners: vscode.Disposable;

  constructor(
    private readonly shown: ShownResult,
    private readonly sources: Sources,
  ) {
    const isVisible = (document: vscode.TextDocument): boolean =>
      vscode.window.visibleTextEditors.some((editor) => editor.document === document);
    this.listeners = vscode.Disposable.from(
      shown.onDidChange(() => this.drawSoon()),
      shown.onDidOpen(() => this.drawSoon(0)),
      vscode.window.onDidChangeVisibleTextEditors(() => this.drawSoon()),
      vscode.workspace.onDidChangeTextDocument(({ document }) => isVisible(document) && this.drawSoon()),
      vscode.workspace.onDidChangeConfiguration(() => this.drawSoon()),
      vscode.languages.registerHoverProvider('*', { provideHover: (document, { line }) => this.hover(document, line) }),
    );
  }

  /** Steps through the hot lines of all files, from the hottest down. From any other line, it goes to the hottest. */
  async goToNext(step: 1 | -1): Promise<void> {
    this.shown.setMarks(true);
    const { current } = this.shown;
    const lines = current ? hotLinesOf(current.view, current.state).filter((hot) => !isCallOnly(hot)) : [];
    const editor = vscode.window.activeTextEditor;
    const marks = editor ? await this.marksOf(editor.document, current) : [];
    const here = marks.filter(({ index }) => index === editor?.selection.active.line).map(({ hot }) => hot);
    // A stale mark can share its place with another, and must not keep the cursor there.
    const isHere = ({ file, line }: LineTime): boolean => here.some((hot) => hot.file === file && hot.line === line);
    const position = step > 0 ? lines.findLastIndex(isHere) : lines.findIndex(isHere);
    const next = position < 0 ? lines[0] : lines.at((position + step) % lines.length);
    if (next) await this.sources.open(next, editor?.viewColumn);
    else if (current) inform('This result has no hot lines.');
    else offerToOpenResult();
  }

  dispose(): void {
    clearTimeout(this.timer);
    vscode.Disposable.from(this.listeners, ...this.types.values()).dispose();
  }

  private async marksOf(document: vscode.TextDocument, shown: Shown | undefined): Promise<Mark<LineTime>[]> {
    const original = shown?.hasMarks && (await this.sources.originalOf(document));
    if (!shown || !original) return [];
    return marksIn(
      document.getText(),
      hotLinesOf(shown.view, shown.state).filter(({ file }) => file === original),
    );
  }

  private async hover(document: vscode.TextDocument, line: number): Promise<vscode.Hover | undefined> {
    const { current } = this.shown;
    const marks = (await this.marksOf(document, current)).filter(({ index }) => index === line);
    const mark = marks.find(({ isStale }) => !isStale) ?? marks[0];
    if (!current || !mark) return undefined;
    const text = new vscode.MarkdownString();
    if (mark.isStale) text.appendText(`Line ${mark.hot.line} has changed since it was profiled.\n`);
    for (const [heading, fact] of factsOfLine(current.view, current.state, mark.hot))
      text.appendMarkdown(`**${heading}:** `).appendText(fact).appendMarkdown('  \n');
    return new vscode.Hover(text, document.lineAt(line).range);
  }

  private drawSoon(delayMs = REDRAW_DELAY_MS): void {
    clearTimeout(this.timer);
    if (!this.shown.current && this.types.size === 0) return;
    this.timer = setTimeout(() => {
      for (const editor of vscode.window.visibleTextEditors) void this.draw(editor);
    }, delayMs);
  }

  private async draw(editor: vscode.TextEditor): Promise<void> {
    const { current } = this.shown;
    const marks = await this.marksOf(editor.document, current);
    if (current !== this.shown.current) return;
    if (marks.length > 0) completeStep('heat');

    const decorations = new Map<vscode.TextEditorDecorationType, vscode.DecorationOptions[]>();
    for (const mark of marks) {
      const type = getOrAdd(this.types, badgeSvg(mark, ''), () => decorationTypeFor(mark));
      const { end } = editor.document.lineAt(mark.index).range;
      const contentText = current ? noteAfter(current.view.figures(current.state).metric, mark.hot, mark.isStale) : '';
      getOrAdd(decorations, type, () => []).push({
        range: new vscode.Range(end, end),
        renderOptions: { after: { contentText } },
      });
    }
    for (const type of this.types.values()) editor.setDecorations(type, decorations.get(type) ?? []);
  }
}
