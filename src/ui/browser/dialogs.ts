import { askProxy } from './channels';

function ask(kind: string, message: unknown, suggestion: unknown): unknown {
  const dialog = { kind, message: String(message), suggestion: String(suggestion) };
  return JSON.parse(askProxy('dialog', JSON.stringify(dialog)) ?? 'null');
}

export function bridgeDialogs(): void {
  window.alert = (message = ''): void => void ask('alert', message, '');
  window.confirm = (message = ''): boolean => ask('confirm', message, '') === true;
  window.prompt = (message = '', suggestion = ''): string | null => ask('prompt', message, suggestion) as string | null;
}
