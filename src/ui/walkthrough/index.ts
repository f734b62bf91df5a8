import * as vscode from 'vscode';
import { completeStep, openWalkthrough } from '../kit/walkthrough';
import type { Uses } from '../services';

type Deps = Uses<'clusters' | 'commands' | 'extensionUri' | 'shown'>;

export function register({ clusters, commands, extensionUri, shown }: Deps): vscode.Disposable {
  function noteClusters(): void {
    if (clusters.all.length > 0) completeStep('cluster');
  }
  noteClusters();
  return vscode.Disposable.from(
    clusters.onDidChange(noteClusters),
    shown.onDidOpen(() => {
      if (shown.current?.baseline) completeStep('verdict');
    }),
    commands.register({
      openWalkthrough,
      openTutorial: () =>
        vscode.commands.executeCommand(
          'markdown.showPreview',
          vscode.Uri.joinPath(extensionUri, 'docs', 'tutorial.md'),
        ),
    }),
  );
}
