// How the script in a tool's page reaches the panel and the proxy.
import type { FromFrame } from '../gui/messages';

/** The panel is the nearest window above that is not the tool's own: tools have frames too. */
function findPanel(): Window {
  let current: Window = window;
  while (current.frameElement) current = current.parent;
  return current.parent;
}

export const panel = findPanel();

export function tellPanel(message: FromFrame): void {
  panel.postMessage(message, '*');
}

/** Synchronous, for things that must be settled before the page goes on. Undefined if it fails. */
export function askProxy(path: string, body: string): string | undefined {
  const request = new XMLHttpRequest();
  request.open('POST', `${location.origin}/.remote-profiler/${path}`, false);
  try {
    request.send(body);
    return request.status === 200 ? request.responseText : undefined;
  } catch {
    return undefined;
  }
}
