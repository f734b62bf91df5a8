import { tellPanel } from './channels';

/** Keys that edit text or move the caret, whatever modifier is held. */
const EDITING_KEYS = /^([acvxyz]|Arrow.*|Backspace|Delete|Insert|Home|End|Enter)$/i;

function isPalette({ key, ctrlKey, metaKey, shiftKey }: KeyboardEvent): boolean {
  return key === 'F1' || ((ctrlKey || metaKey) && shiftKey && key.toLowerCase() === 'p');
}

function isShortcut(event: KeyboardEvent): boolean {
  // On Windows, AltGr looks like Ctrl+Alt, and it types characters.
  const isModified = (event.ctrlKey || event.metaKey) && !event.getModifierState('AltGraph');
  return (isModified && !EDITING_KEYS.test(event.key)) || /^F\d+$/.test(event.key);
}

function forward(type: 'keydown' | 'keyup', event: KeyboardEvent): void {
  // eslint-disable-next-line @typescript-eslint/no-deprecated -- VS Code's key bindings still read keyCode
  const { key, code, keyCode, altKey, ctrlKey, metaKey, shiftKey } = event;
  tellPanel({ type, keystroke: { key, code, keyCode, altKey, ctrlKey, metaKey, shiftKey } });
}

/** The palette always opens. Any other shortcut is VS Code's only if the tool does not use it. */
export function forwardShortcuts(): void {
  const openPalette = (event: KeyboardEvent): void => {
    if (!isPalette(event)) return;
    event.preventDefault();
    event.stopImmediatePropagation();
    tellPanel({ type: 'showPalette' });
  };
  window.addEventListener('keydown', openPalette, { capture: true });

  afterThePage('keydown', (event) => {
    if (event.defaultPrevented || !isShortcut(event)) return;
    event.preventDefault();
    forward('keydown', event);
  });
  window.addEventListener('keyup', (event) => {
    if (event.key === 'Control' || event.key === 'Meta') forward('keyup', event);
  });
}

/** Listens after all of the page's own listeners, though this script ran before they were added. */
function afterThePage(type: 'keydown', listener: (event: KeyboardEvent) => void): void {
  const moveToEnd = (): void => {
    window.removeEventListener(type, listener);
    window.addEventListener(type, listener);
  };
  window.addEventListener(type, moveToEnd, { capture: true });
}
