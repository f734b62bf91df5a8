import { askProxy } from './channels';

/** For this one click, the link leads to a URL that needs no cookie. proxy/downloads.ts says why. */
function prepare(link: EventTarget | undefined): void {
  if (!(link instanceof HTMLAnchorElement) || !link.hasAttribute('download')) return;
  if (!link.href.startsWith(`${location.origin}/`) || link.pathname.startsWith('/.remote-profiler/')) return;

  const original = link.href;
  const once = askProxy('download/', link.pathname + link.search);
  if (once === undefined) return;
  link.href = once;
  setTimeout(() => {
    if (link.href === once) link.href = original;
  });
}

export function bridgeDownloads(): void {
  window.addEventListener('click', (event) => event.composedPath().forEach(prepare), { capture: true });

  // Scripts often click a link that is in no document, and the window never hears of that.
  HTMLAnchorElement.prototype.click = function (this: HTMLAnchorElement): void {
    prepare(this);
    HTMLElement.prototype.click.call(this);
  };
  HTMLAnchorElement.prototype.dispatchEvent = function (this: HTMLAnchorElement, event): boolean {
    if (event.type === 'click') prepare(this);
    return EventTarget.prototype.dispatchEvent.call(this, event);
  };
}
