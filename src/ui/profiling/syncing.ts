import { posix } from 'node:path';
import * as vscode from 'vscode';
import type { Answer, ConflictQuestion, SyncFrontEnd } from '../../app/sync/questions';
import { abortable } from '../../base/abort';
import type { Documents } from '../kit/documents';
import { confirm } from '../kit/notifications';
import { choose, untilAborted } from '../kit/quickInput';

interface Item extends vscode.QuickPickItem {
  /** The item that shows the difference has no answer. */
  readonly answer?: Answer;
}

/** Asks in a quick pick, which unlike a dialog leaves the difference in view and free to scroll. */
export function syncQuestions(
  place: string,
  documents: Documents,
  signal: AbortSignal,
): Omit<SyncFrontEnd, 'onProgress'> {
  return {
    confirmLarge: (question, detail) => abortable(confirm(question, detail, 'Send'), signal),
    async settle(question) {
      const options = { title: question.text, placeHolder: 'Choose what the sync does, or press Escape to stop it' };
      for (;;) {
        const item = await untilAborted(signal, (token) => choose(itemsFor(question, place), options, token));
        if (!item || item.answer) return item?.answer;
        await showDifference(question, place, documents);
      }
    },
  };
}

function itemsFor({ count, readBoth }: ConflictQuestion, place: string): Item[] {
  const answers = (isForAll: boolean, suffix: string): Item[] => [
    {
      label: `$(cloud-upload) Overwrite${suffix}`,
      description: `A copy of what ${place} has is saved there`,
      answer: { choice: 'overwrite', isForAll },
    },
    {
      label: `$(pinned) Keep${suffix}`,
      description: `What ${place} has stays, until you change yours`,
      answer: { choice: 'keep', isForAll },
    },
  ];
  return [
    ...(readBoth ? [{ label: '$(diff) Show the Difference' }] : []),
    ...answers(false, ''),
    ...(count > 1 ? answers(true, ` All ${count}`) : []),
  ];
}

async function showDifference(
  { path, readBoth }: ConflictQuestion,
  place: string,
  documents: Documents,
): Promise<void> {
  const texts = await readBoth?.();
  if (!texts) return;
  const there = await documents.open(posix.join('/', place, path), texts.there);
  const here = await documents.open(posix.join('/', path), texts.here);
  const title = `${posix.basename(path)} (on ${place} ↔ here)`;
  await vscode.commands.executeCommand('vscode.diff', there.uri, here.uri, title);
}
