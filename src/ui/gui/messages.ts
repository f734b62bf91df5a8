// What the extension, the panel's own page and the framed tool say to one another.

export type PanelAction =
  | 'reload'
  | 'reconnect'
  | 'startAgain'
  | 'diagnoseConnection'
  | 'showJobLog'
  | 'showLog'
  | 'integratedBrowser'
  | 'systemBrowser';

export interface Notice {
  /** A banner leaves the tool's page in view. A screen replaces it. */
  readonly layout: 'banner' | 'screen';
  readonly isWaiting: boolean;
  readonly title: string;
  readonly detail: string;
  readonly actions: readonly { readonly action: PanelAction; readonly label: string }[];
}

/** What VS Code keeps of a panel across a reload. The tool's command may hold a secret, and is kept apart. */
export interface PanelState {
  readonly format: 1;
  readonly cluster: string;
  readonly tool: string;
  readonly allocation: string;
}

export type ToPanel =
  | { readonly type: 'remember'; readonly state: PanelState }
  | { readonly type: 'load'; readonly url: string }
  | { readonly type: 'notice'; readonly notice: Notice | undefined }
  | ClipboardText;

export interface ClipboardText {
  readonly type: 'clipboardText';
  readonly text: string;
}

interface Keystroke {
  readonly key: string;
  readonly code: string;
  readonly keyCode: number;
  readonly altKey: boolean;
  readonly ctrlKey: boolean;
  readonly metaKey: boolean;
  readonly shiftKey: boolean;
}

/** What a framed page may ask of the extension, and only in answer to the user's click or key. */
type FrameRequest =
  | { readonly type: 'copy'; readonly text: string }
  | { readonly type: 'readClipboard' }
  | { readonly type: 'openWindow'; readonly url: string }
  | { readonly type: 'showPalette' };

/** A page has come up in the frame, or has changed its address. */
interface FrameReport {
  readonly type: 'at';
  readonly path: string;
}

export type FromFrame =
  FrameRequest | FrameReport | { readonly type: 'keydown' | 'keyup'; readonly keystroke: Keystroke };

export type FromPanel =
  FrameRequest | FrameReport | { readonly type: 'started' } | { readonly type: 'action'; readonly action: PanelAction };
