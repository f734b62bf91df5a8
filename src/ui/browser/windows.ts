import { tellPanel } from './channels';

function openWindow(url: string | URL): void {
  tellPanel({ type: 'openWindow', url: new URL(url, document.baseURI).href });
}

/** Pages often open an empty window first, and give it an address afterwards. */
function placeholderWindow(): Window {
  const location = {
    assign: openWindow,
    replace: openWindow,
    set href(url: string) {
      openWindow(url);
    },
  };
  const nothing = (): void => undefined;
  const members = { closed: false, opener: null, close: nothing, focus: nothing, postMessage: nothing };
  return Object.defineProperty(members, 'location', { get: () => location, set: openWindow }) as unknown as Window;
}

const isExistingWindow = (target: string): boolean =>
  target === '_self' || document.querySelector(`iframe[name="${CSS.escape(target)}"]`) !== null;

function onClick(event: MouseEvent): void {
  const link = event.composedPath().find((element) => element instanceof HTMLAnchorElement);
  if (event.defaultPrevented || event.button > 1 || !link || link.hasAttribute('download')) return;
  if (!/^(https?|mailto):/.test(link.href)) return;

  const isOwn = link.origin === location.origin;
  const isModified = event.button === 1 || event.ctrlKey || event.metaKey;
  const staysHere = link.target === '' || isExistingWindow(link.target);
  if (isOwn && staysHere && !isModified) return;

  event.preventDefault();
  if (isOwn && !isModified && (link.target === '_top' || link.target === '_parent')) location.assign(link.href);
  else openWindow(link.href);
}

/** The sandbox allows no new windows, and the panel frames no other site. */
export function bridgeWindows(): void {
  const nativeOpen = window.open.bind(window);
  window.open = (url, target = '_blank'): Window | null => {
    if (isExistingWindow(target)) return nativeOpen(url, target);
    if (url && String(url) !== 'about:blank') openWindow(url);
    return placeholderWindow();
  };
  window.addEventListener('click', onClick);
  window.addEventListener('auxclick', onClick);
}
