type Policy = Map<string, string[]>;

/** Applies `change` to each policy of a Content-Security-Policy value, which may hold several. */
function edit(value: string, change: (policy: Policy) => void): string {
  return value
    .split(',')
    .map((text) => {
      const policy: Policy = new Map();
      for (const directive of text.split(';')) {
        const [name = '', ...sources] = directive.trim().split(/\s+/);
        if (name !== '' && !policy.has(name.toLowerCase())) policy.set(name.toLowerCase(), sources);
      }
      change(policy);
      return [...policy].map(([name, sources]) => [name, ...sources].join(' ')).join('; ');
    })
    .join(', ');
}

/** The guard decides who may frame the page, and the browser's side is plain HTTP. */
export function liftFrameRules(value: string): string {
  return edit(value, (policy) => {
    policy.delete('frame-ancestors');
    policy.delete('upgrade-insecure-requests');
  });
}

/** Lets the page load scripts from, and talk to, `ownUrl`. Everything else stays as strict as it was. */
export function allowOwnScript(value: string, ownUrl: string, nonce: string): string {
  return edit(value, (policy) => {
    const allow = (name: string, inherited: string[] | undefined): void => {
      const sources = policy.get(name) ?? inherited;
      if (!sources) return;
      // 'strict-dynamic' ignores URLs. Anywhere else a nonce would switch off 'unsafe-inline'.
      const source = name.startsWith('script') && sources.includes("'strict-dynamic'") ? `'nonce-${nonce}'` : ownUrl;
      policy.set(name, [...sources.filter((existing) => existing !== "'none'"), source]);
    };
    allow('script-src', policy.get('default-src'));
    allow('script-src-elem', undefined);
    allow('connect-src', policy.get('default-src'));
  });
}
