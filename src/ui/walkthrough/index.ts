import * as vscode from 'vscode';
import { completeStep, openWalkthrough } from '../kit/walkthrough';
import type { Uses } from '../services';

type Deps = Uses<'clusters' | 'commands' | 'shown'>;

export function register({ clusters, commands, shown }: Deps): vscode.Disposable {
  function noteClusters(): void {
    if (clusters.all.length > 0) completeStep('cluster');
  }
  noteClusters();
  return vscode.Disposable.from(
    clusters.onDidChange(noteClusters),
    shown.onDidOpen(() => {
      if (shown.current?.baseline) completeStep('verdict');
    }),
    commands.register({ openWalkthrough }),
  );
}
