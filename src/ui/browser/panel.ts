// The panel's own page: it holds the frame, shows notices, and stands between the tool and the extension.
import type { FromFrame, FromPanel, Notice, PanelState, ToPanel } from '../gui/messages';

declare function acquireVsCodeApi(): { postMessage(message: FromPanel): void; setState(state: PanelState): void };

const extension = acquireVsCodeApi();
let frame: HTMLIFrameElement | undefined;
let toolOrigin: string | undefined;
let clipboardReader: MessageEventSource | null = null;

function part(selector: string): HTMLElement {
  const element = document.querySelector<HTMLElement>(selector);
  if (!element) throw new Error(`The panel has no ${selector}`);
  return element;
}

function load(url: string): void {
  frame?.remove();
  toolOrigin = new URL(url).origin;
  frame = Object.assign(document.createElement('iframe'), { src: url, title: 'Remote tool' });
  frame.allow = 'clipboard-write; fullscreen';
  document.body.append(frame);
}

function showNotice(notice: Notice | undefined): void {
  part('#notice').hidden = !notice;
  document.body.dataset.notice = notice?.layout ?? '';
  if (!notice) return;

  part('.spinner').hidden = !notice.isWaiting;
  part('h1').textContent = notice.title;
  part('p').textContent = notice.detail;
  const labels = notice.actions.map(({ label }) => label).join();
  // Making the same buttons again would take the keyboard's focus away from them.
  if (part('.actions').dataset.labels === labels) return;
  part('.actions').dataset.labels = labels;
  part('.actions').replaceChildren(
    ...notice.actions.map(({ action, label }) => {
      const button = Object.assign(document.createElement('button'), { textContent: label });
      button.addEventListener('click', () => {
        extension.postMessage({ type: 'action', action });
      });
      return button;
    }),
  );
}

function fromExtension(message: ToPanel): void {
  if (message.type === 'load') load(message.url);
  else if (message.type === 'remember') extension.setState(message.state);
  else if (message.type === 'notice') showNotice(message.notice);
  else clipboardReader?.postMessage(message, { targetOrigin: toolOrigin ?? '/' });
}

function fromTool(message: FromFrame, source: MessageEventSource | null): void {
  if (message.type === 'at') {
    if (source === frame?.contentWindow) extension.postMessage(message);
    return;
  }
  // A click or key in the frame activates this page too. Without one, the tool is acting on its own.
  if (!navigator.userActivation.isActive) return;
  switch (message.type) {
    case 'keydown':
    case 'keyup':
      // VS Code listens here for the keys of a webview, and runs the user's own key bindings.
      window.dispatchEvent(new KeyboardEvent(message.type, message.keystroke));
      break;
    case 'readClipboard':
      clipboardReader = source;
      extension.postMessage(message);
      break;
    case 'copy':
    case 'openWindow':
    case 'showPalette':
      extension.postMessage(message);
  }
}

window.addEventListener('message', ({ origin, source, data }) => {
  if (origin === toolOrigin) fromTool(data as FromFrame, source);
  else if (origin === window.origin) fromExtension(data as ToPanel);
});
window.addEventListener('focus', () => {
  if (document.body.dataset.notice === '') frame?.focus();
});
extension.postMessage({ type: 'started' });
