// What the extension and the result's page say to one another. All of it is text, and never markup.
import type { PackedFiles } from '../../app/results/report';
import type { Study } from '../../profile/scaling';
import type { Verdict } from '../../profile/verdict';
import type { Chart, Choice, Link, View, ViewState } from '../../profile/view/model';
import type { Baseline } from '../../profile/view/profileView';

export type ResultAction =
  | 'showOutput'
  | 'nameResult'
  | 'compareResults'
  | 'export'
  | 'openInVtune'
  | 'openInNsight'
  | 'pinBaseline'
  | 'unpinBaseline'
  | 'showChanges'
  | 'compareAnyway'
  | 'repeatShown';

export interface Button {
  readonly action: ResultAction;
  readonly label: string;
}

/** What the page says first. */
export interface Lead {
  readonly kind: Verdict['kind'] | 'study';
  readonly headline: string;
  readonly evidence: readonly string[];
  readonly actions: readonly Button[];
}

export interface Header {
  /** It changes each time a result is opened, which resets the page's focus and inputs. */
  readonly id: string;
  readonly title: string;
  readonly facts: string;
  readonly warnings: readonly string[];
  readonly actions: readonly Button[];
  readonly lead: Lead | undefined;
  readonly history: Chart | undefined;
}

export interface ResultPage {
  readonly header: Header;
  readonly view: View;
}

export type FromResultPage =
  | { readonly type: 'started' }
  | { readonly type: 'blurred' }
  | { readonly type: 'choose'; readonly choice: Choice }
  | { readonly type: 'follow'; readonly link: Link }
  | { readonly type: 'open'; readonly path: string }
  | { readonly type: 'action'; readonly action: ResultAction };

/** What an exported page holds, to make its views from. */
export interface ExportedResult {
  readonly header: Header;
  readonly state: ViewState;
  readonly files: PackedFiles;
  readonly baseline: (Omit<Baseline, 'summary'> & { readonly summary: string }) | undefined;
  readonly study: Study | undefined;
  readonly vendored: readonly string[];
  readonly isForGpus: boolean;
}
