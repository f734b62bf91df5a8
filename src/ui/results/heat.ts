import * as vscode from 'vscode';
import { readSetting } from '../../app/settings';
import { joinFacts } from '../../base/words';
import { costOf, describeCallee, formatShare } from '../../profile/format';
import { best, marksFor, pathMatchScore, type Mark, type PathMappings } from '../../profile/source';
import type { LineTime, Summary } from '../../profile/summary';
import { editorSettings } from '../kit/frontEnd';
import { inform } from '../kit/notifications';
import { completeStep } from '../kit/walkthrough';

const LEAST_SHARE = 0.005;
const REDRAW_DELAY_MS = 150;

/** From the hottest down, each with the share from which it applies. */
const LEVELS = [
  { share: 0.2, colour: '#e5484d' },
  { share: 0.05, colour: '#f08c00' },
  { share: 0, colour: '#c9a227' },
];

function decorationType(colour: string, isStale = false): vscode.TextEditorDecorationType {
  const bar = `<rect x="5.5" y="1" width="5" height="14" rx="1" ${isStale ? `fill="none" stroke="${colour}"` : `fill="${colour}"`}/>`;
  const icon = Buffer.from(`<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 16 16">${bar}</svg>`).toString(
    'base64',
  );
  return vscode.window.createTextEditorDecorationType({
    gutterIconPath: vscode.Uri.parse(`data:image/svg+xml;base64,${icon}`),
    gutterIconSize: 'contain',
    overviewRulerColor: colour,
    after: {
      margin: '0 0 0 2em',
      color: new vscode.ThemeColor(isStale ? 'disabledForeground' : 'editorCodeLens.foreground'),
    },
  });
}

const mappings = (): PathMappings => readSetting(editorSettings, 'pathMappings');

/** Marks one result's hot lines in whichever editors show their files. */
export class Heat implements vscode.Disposable {
  private readonly types = LEVELS.map(({ colour }) => decorationType(colour));
  private readonly staleType = decorationType('#8b8b8b', true);
  private summary: Summary | undefined;
  private lines: readonly LineTime[] = [];
  private timer: NodeJS.Timeout | undefined;
  private readonly listeners = vscode.Disposable.from(
    vscode.window.onDidChangeVisibleTextEditors(() => this.drawSoon()),
    vscode.workspace.onDidChangeTextDocument(() => this.drawSoon()),
    vscode.workspace.onDidChangeConfiguration(() => this.drawSoon()),
  );

  show(summary: Summary | undefined): void {
    this.summary = summary;
    this.lines = summary?.lines.filter(({ totalShare }) => totalShare >= LEAST_SHARE) ?? [];
    this.draw();
  }

  /** Opens the workspace's copy of a hot line's file, at where that line is now. */
  async reveal(hot: LineTime, viewColumn: vscode.ViewColumn): Promise<void> {
    const name = hot.file.slice(hot.file.lastIndexOf('/') + 1).replace(/[[\]{}*?]/g, '?');
    const known = [
      ...(await vscode.workspace.findFiles(`**/${name}`)),
      ...vscode.workspace.textDocuments.map(({ uri }) => uri),
    ];
    const candidates = [...new Map(known.map((uri) => [uri.toString(), uri])).values()];
    const uri = best(candidates, ({ path }) => pathMatchScore(hot.file, path, mappings()));
    if (!uri) {
      inform(`No one file here stands for ${hot.file}. The setting remoteProfiler.pathMappings can say which does.`);
      return;
    }
    const document = await vscode.workspace.openTextDocument(uri);
    const line = marksFor([hot], uri.path, document.getText(), mappings())[0]?.index ?? hot.line - 1;
    await vscode.window.showTextDocument(document, {
      selection: new vscode.Range(line, 0, line, 0),
      viewColumn,
    });
  }

  dispose(): void {
    clearTimeout(this.timer);
    vscode.Disposable.from(this.listeners, this.staleType, ...this.types).dispose();
  }

  private drawSoon(): void {
    clearTimeout(this.timer);
    if (this.lines.length > 0) this.timer = setTimeout(() => this.draw(), REDRAW_DELAY_MS);
  }

  private draw(): void {
    const { summary } = this;
    for (const editor of vscode.window.visibleTextEditors) {
      const { document } = editor;
      const marks = marksFor(this.lines, document.uri.path, document.getText(), mappings());
      if (marks.length > 0) completeStep('heat');
      const typeOf = ({ hot, isStale }: Mark): unknown =>
        isStale ? this.staleType : this.types[LEVELS.findIndex(({ share }) => hot.share >= share)];
      for (const type of [...this.types, this.staleType]) {
        editor.setDecorations(
          type,
          summary
            ? marks.filter((mark) => typeOf(mark) === type).map((mark) => decoration(document, summary, mark))
            : [],
        );
      }
    }
  }
}

function decoration(
  document: vscode.TextDocument,
  summary: Summary,
  { hot, index, isStale }: Mark,
): vscode.DecorationOptions {
  const { end } = document.lineAt(index).range;
  const cost = costOf(summary, hot);
  const total = hot.totalShare - hot.share >= LEAST_SHARE && `${formatShare(hot.totalShare)} with its calls`;
  const own = hot.share >= LEAST_SHARE || !total ? [cost, formatShare(hot.share), describeCallee(hot)] : [];
  const contentText = isStale
    ? `stale: the old line ${hot.line} took ${total && own.length === 0 ? total : cost}`
    : joinFacts([...own, total]);
  return { range: new vscode.Range(end, end), renderOptions: { after: { contentText } } };
}
