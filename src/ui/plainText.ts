/** Notifications and prompts turn [text](command:…) into a link, and much of their text is a cluster's. */
export function plain(text: string): string {
  return text.replaceAll('](', '] (');
}
