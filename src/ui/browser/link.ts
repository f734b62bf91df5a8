import type { FromFrame } from '../panel/messages';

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
