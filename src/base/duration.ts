const UNITS = /^(?:(\d+)d)?\s*(?:(\d+(?:\.\d+)?)h)?\s*(?:(\d+)m(?:in)?)?\s*(?:(\d+)s)?$/i;
const CLOCK = /^(?:(\d+)-)?(\d+):(\d\d):(\d\d)$/;

/** Seconds in "90m", "2h", "1h30m", "1:30:00" or "1-00:00:00". Throws a reason for anything else. */
export function parseDuration(typed: string): number {
  const text = typed.trim();
  const ambiguous = /^(\d+):(\d\d)$/.exec(text);
  if (ambiguous) {
    const [, first = '', second = ''] = ambiguous;
    throw new Error(`"${text}" could mean ${first}h${second}m or ${first}m${second}s: write one of those`);
  }

  const [, days = 0, hours = 0, minutes = 0, seconds = 0] = CLOCK.exec(text) ?? UNITS.exec(text) ?? [];
  const total = Math.round(((+days * 24 + +hours) * 60 + +minutes) * 60 + +seconds);
  if (total === 0) throw new Error(`"${text}" is not a length of time such as 90m, 2h or 1:30:00`);
  return total;
}

/** "HH:MM:SS", which every scheduler reads the same way. */
export function formatClock(seconds: number): string {
  return [Math.floor(seconds / 3600), Math.floor(seconds / 60) % 60, seconds % 60]
    .map((part) => String(part).padStart(2, '0'))
    .join(':');
}

/** As people write it, and as `parseDuration` reads it: "1d 12h" or "1h 30m". */
export function formatDuration(seconds: number): string {
  const parts = { d: seconds / 86_400, h: (seconds / 3600) % 24, m: (seconds / 60) % 60, s: seconds % 60 };
  return Object.entries(parts)
    .flatMap(([unit, amount]) => (amount >= 1 ? `${Math.floor(amount)}${unit}` : []))
    .join(' ');
}

/** For a time that is an estimate. */
export function formatStart(startsAt: number): string {
  const minutes = Math.round((startsAt - Date.now()) / 60_000);
  return minutes < 1 ? 'may start any moment' : `may start in ${formatDuration(minutes * 60)}`;
}

export function formatTimeLeft(endsAt: number, now = Date.now()): string {
  const minutes = Math.floor((endsAt - now) / 60_000);
  if (minutes < 1) return 'under 1m left';
  return minutes < 60 ? `${minutes}m left` : `${Math.floor(minutes / 60)}h ${minutes % 60}m left`;
}
