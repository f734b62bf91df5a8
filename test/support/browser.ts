import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { chromium } from 'playwright-core';

/** A name that is not loopback to a web page, though it leads there. */
export const HOSTED_NAME = 'hosted.test';

/** One wait for a page may cover a login, a job, a build and a run, on a machine that other tests keep busy. */
export const PAGE_WAIT_SECONDS = 120;

/** Most are parts of the toolbar, which a headless Chromium would still load as web pages. */
const UNUSED_FEATURES = [
  ...['Translate', 'MediaRouter', 'OptimizationHints', 'LensOverlay'],
  ...['InitialWebUI', 'PreloadTopChromeWebUI', 'WebUIReloadButton'],
  ...['WebUIOmniboxPopup', 'WebUIOmniboxAimPopup', 'WebUIOmniboxFullPopup'],
];

/** With no GPU, VS Code's spinners and progress bars would keep a core busy drawing while a test waits. */
const STOP_SPINNERS = `if (window === top && location.search.includes('folder=')) {
  const sheet = new CSSStyleSheet();
  sheet.replaceSync('.codicon, .codicon::before, .badge-content::before, .progress-bit { animation: none !important }');
  document.adoptedStyleSheets.push(sheet);
}`;

/** The system's Chromium, with third-party cookies blocked and no name leading off this machine. */
export async function startBrowser(profile: string, args = []) {
  mkdirSync(join(profile, 'Default'), { recursive: true });
  writeFileSync(join(profile, 'Default/Preferences'), JSON.stringify({ profile: { cookie_controls_mode: 1 } }));

  const context = await chromium.launchPersistentContext(profile, {
    executablePath: process.env.PATH.split(delimiter)
      .map((directory) => join(directory, 'chromium'))
      .find(existsSync),
    viewport: { width: 1200, height: 700 },
    args: [
      '--disable-gpu',
      '--disable-quic',
      '--disable-background-networking',
      '--disable-component-update',
      '--disable-sync',
      '--no-proxy-server',
      // This also replaces Playwright's own list, which would turn storage partitioning off.
      `--disable-features=${UNUSED_FEATURES.join()}`,
      `--host-resolver-rules=MAP ${HOSTED_NAME} 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE *.localhost, EXCLUDE 127.0.0.1`,
      ...args,
    ],
  });
  await context.addInitScript(STOP_SPINNERS);
  context.setDefaultTimeout(PAGE_WAIT_SECONDS * 1000);
  return context;
}
