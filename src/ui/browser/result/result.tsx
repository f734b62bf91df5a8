// The result's page in VS Code. The extension works out each view.
import { render } from 'preact';
import type { FromResultPage, ResultPage } from '../../results/messages';
import type { Host } from './host';
import { Page } from './page';
import './result.css';

declare function acquireVsCodeApi(): { postMessage(message: FromResultPage): void };

const extension = acquireVsCodeApi();
const host: Host = {
  choose: (choice) => extension.postMessage({ type: 'choose', choice }),
  follow: (link) => extension.postMessage({ type: 'follow', link }),
  open: (path) => extension.postMessage({ type: 'open', path }),
  act: (action) => extension.postMessage({ type: 'action', action }),
};

window.addEventListener('message', ({ data }) => render(<Page {...(data as ResultPage)} host={host} />, document.body));
window.addEventListener('blur', () => extension.postMessage({ type: 'blurred' }));
extension.postMessage({ type: 'started' });
