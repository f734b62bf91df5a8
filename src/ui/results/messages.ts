// What the extension and the result's page say to one another. All of it is text, and never markup.
import type { PackedFiles } from '../../app/results/report';
import type { Choice, Link, View, ViewState } from '../../profile/view/model';

export type ResultAction = 'showOutput' | 'nameResult' | 'compareResults' | 'export' | 'openInVtune' | 'openInNsight';

export interface Header {
  /** It is another for each result that is opened. */
  readonly id: string;
  readonly title: string;
  readonly facts: string;
  readonly warnings: readonly string[];
  readonly actions: readonly { readonly action: ResultAction; readonly label: string }[];
}

export interface ResultPage {
  readonly header: Header;
  readonly view: View;
}

export type FromResultPage =
  | { readonly type: 'started' }
  | { readonly type: 'choose'; readonly choice: Choice }
  | { readonly type: 'follow'; readonly link: Link }
  | { readonly type: 'action'; readonly action: ResultAction };

/** What an exported page holds, to make its views from. */
export interface ExportedResult {
  readonly header: Header;
  readonly state: ViewState;
  readonly files: PackedFiles;
  readonly baseline: { readonly summary: string; readonly title: string } | undefined;
  readonly vendored: readonly string[];
  readonly isForGpus: boolean;
}
