/* eslint-disable @typescript-eslint/no-deprecated -- execCommand is the only way to edit with undo */
import type { ClipboardText } from '../gui/messages';
import { panel, tellPanel } from './channels';

type Edit = 'copy' | 'cut' | 'paste' | 'selectstart';

const EDITS: Readonly<Record<string, Edit>> = { c: 'copy', x: 'cut', v: 'paste', a: 'selectstart' };
/** The panel does not answer a page that asks without a click or key. */
const ANSWER_MS = 2000;

function readClipboard(): Promise<string> {
  return new Promise((resolve, reject) => {
    const signal = AbortSignal.timeout(ANSWER_MS);
    signal.addEventListener('abort', () => {
      reject(new DOMException('The clipboard may not be read now', 'NotAllowedError'));
    });
    const onMessage = ({ source, data }: MessageEvent<ClipboardText | undefined>): void => {
      if (source === panel && data?.type === 'clipboardText') resolve(data.text);
    };
    window.addEventListener('message', onMessage, { signal });
    tellPanel({ type: 'readClipboard' });
  });
}

function focused(): Element {
  let element = document.activeElement ?? document.body;
  while (element.shadowRoot?.activeElement) element = element.shadowRoot.activeElement;
  return element;
}

function selectedText(): string {
  const field = focused();
  if (field instanceof HTMLInputElement && field.type === 'password') return '';
  return field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement
    ? field.value.slice(field.selectionStart ?? 0, field.selectionEnd ?? 0)
    : String(getSelection());
}

/** Does what the browser would have done. The page's own handlers, such as a grid's, come first. */
async function perform(edit: Edit): Promise<void> {
  if (edit === 'selectstart') {
    document.execCommand('selectAll');
    return;
  }
  const clipboardData = new DataTransfer();
  if (edit === 'paste') clipboardData.setData('text/plain', await readClipboard());
  const options = { clipboardData, bubbles: true, cancelable: true, composed: true };
  const isLeftToUs = focused().dispatchEvent(new ClipboardEvent(edit, options));

  if (edit === 'paste') {
    if (isLeftToUs) document.execCommand('insertText', false, clipboardData.getData('text/plain'));
    return;
  }
  const text = isLeftToUs ? selectedText() : clipboardData.getData('text/plain');
  if (text === '') return;
  tellPanel({ type: 'copy', text });
  if (edit === 'cut' && isLeftToUs) document.execCommand('delete');
}

/** On macOS, VS Code's menu takes these keys before a nested frame can act on them. */
function onKeydown(event: KeyboardEvent): void {
  const edit = EDITS[event.key.toLowerCase()];
  if (!edit || !(event.ctrlKey || event.metaKey) || event.altKey || event.shiftKey) return;
  // On a Mac, Ctrl+A and Ctrl+V move the caret.
  if (event.ctrlKey && navigator.userAgent.includes('Macintosh')) return;

  const browserActed = new AbortController();
  const options = { capture: true, signal: browserActed.signal };
  window.addEventListener(
    edit,
    () => {
      browserActed.abort();
    },
    options,
  );
  setTimeout(() => {
    const isUnhandled = !browserActed.signal.aborted && !event.defaultPrevented;
    browserActed.abort();
    if (isUnhandled) perform(edit).catch(() => undefined);
  });
}

export function bridgeClipboard(): void {
  window.addEventListener('keydown', onKeydown, { capture: true });

  const { clipboard } = navigator;
  const writeNatively = clipboard.writeText.bind(clipboard);
  clipboard.readText = readClipboard;
  clipboard.writeText = (text): Promise<void> =>
    writeNatively(text).catch(() => {
      tellPanel({ type: 'copy', text });
    });
}
