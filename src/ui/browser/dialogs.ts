/** The request is synchronous because these functions are: the page stands still until the answer. */
function ask(kind: string, message: unknown, suggestion: unknown): unknown {
  const request = new XMLHttpRequest();
  request.open('POST', `${location.origin}/.remote-profiler/dialog`, false);
  try {
    request.send(JSON.stringify({ kind, message: String(message), suggestion: String(suggestion) }));
    return JSON.parse(request.responseText);
  } catch {
    return null;
  }
}

export function bridgeDialogs(): void {
  window.alert = (message = ''): void => void ask('alert', message, '');
  window.confirm = (message = ''): boolean => ask('confirm', message, '') === true;
  window.prompt = (message = '', suggestion = ''): string | null => ask('prompt', message, suggestion) as string | null;
}
