// Runs first in each of the tool's pages, to give back what the webview's sandbox takes from a tab.
import { bridgeClipboard } from './clipboard';
import { keepScriptCookies } from './cookies';
import { bridgeDialogs } from './dialogs';
import { bridgeDownloads } from './downloads';
import { forwardShortcuts } from './keys';
import { tellPanel } from './channels';
import { bridgeWindows } from './windows';

function reportPath(): void {
  tellPanel({ type: 'at', path: location.pathname + location.search + location.hash });
}

// The page should find its document as it wrote it.
document.currentScript?.remove();

keepScriptCookies();
bridgeDialogs();
bridgeDownloads();
bridgeWindows();
bridgeClipboard();
forwardShortcuts();
reportPath();
(window as { navigation?: EventTarget }).navigation?.addEventListener('currententrychange', reportPath);
