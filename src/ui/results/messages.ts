// What the extension and the result's page say to one another. All of it is text, and never markup.

export interface Table {
  readonly title: string;
  readonly headings: readonly string[];
  /** The first cell names the row. Each has a share from 0 to 1, for its bar. */
  readonly rows: readonly (readonly [share: number, ...cells: string[]])[];
  /** Whether choosing a row opens its line. */
  readonly hasLinks?: boolean;
  /** Whether each row is a heading and a paragraph. */
  readonly isProse?: boolean;
}

export interface ResultPage {
  readonly title: string;
  readonly facts: string;
  readonly notes: readonly string[];
  readonly actions: readonly { readonly action: ResultAction; readonly label: string }[];
  readonly tables: readonly Table[];
}

export type ResultAction = 'flameGraph' | 'exportCsv' | 'compareResults' | 'openInVtune' | 'openInNsight';

export type FromResultPage =
  | { readonly type: 'started' }
  | { readonly type: 'action'; readonly action: ResultAction }
  | { readonly type: 'openLine'; readonly index: number };
