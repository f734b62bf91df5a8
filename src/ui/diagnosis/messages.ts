export interface CheckRow {
  readonly title: string;
  readonly state: 'running' | 'ok' | 'skipped' | 'warning' | 'failed';
  readonly message: string;
  readonly advice: { readonly remedy: string; readonly code: string } | undefined;
}

/** What the extension sends to the diagnosis's page. The page's only message says that it has started. */
export interface DiagnosisPage {
  readonly title: string;
  readonly status: string;
  readonly rows: readonly CheckRow[];
}
