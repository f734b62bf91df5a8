/** In a webview the page is third-party, so a cookie without these attributes is dropped. */
export function keepScriptCookies(): void {
  const native = Object.getOwnPropertyDescriptor(Document.prototype, 'cookie');
  Object.defineProperty(Document.prototype, 'cookie', {
    ...native,
    set(this: Document, cookie: unknown) {
      // Of an attribute that is given twice, the last counts.
      native?.set?.call(this, `${String(cookie)}; SameSite=None; Secure; Partitioned`);
    },
  });
}
