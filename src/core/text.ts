export function clip(text: string, maxLength: number): string {
  return text.length > maxLength ? `${text.slice(0, maxLength - 1)}…` : text;
}

/** Keeps both ends, since a command's verdict is as often last as first. */
export function clipMiddle(text: string, maxLength: number): string {
  if (text.length <= maxLength) return text;
  return `${text.slice(0, maxLength / 2)}\n…\n${text.slice(-maxLength / 2)}`;
}

export function findCommonStart(a: string, b: string): string {
  if (b.startsWith(a)) return a;
  let length = 0;
  while (a[length] === b[length]) length++;
  return a.slice(0, length);
}

/** The matches of a global `pattern`. `matchAll` copies its pattern, which for a long one costs more than the search. */
export function findMatches(text: string, pattern: RegExp): RegExpExecArray[] {
  const matches: RegExpExecArray[] = [];
  pattern.lastIndex = 0;
  for (let match = pattern.exec(text); match; match = pattern.exec(text)) {
    matches.push(match);
    if (match[0] === '') pattern.lastIndex++;
  }
  return matches;
}

export function splitCamelCase(text: string): string {
  return text.replace(/[A-Z](?<=[a-z].)/g, ' $&');
}

export function count(amount: number, noun: string): string {
  // The first use of a locale costs some 20 ms.
  return `${amount < 1000 ? amount : amount.toLocaleString('en-US')} ${noun}${amount === 1 ? '' : 's'}`;
}

export function formatDuration(ms: number): string {
  if (ms < 59_950) return `${(ms / 1000).toFixed(1)}s`;
  const seconds = Math.round(ms / 1000);
  const minutes = Math.floor(seconds / 60);
  const pad = (part: number): string => String(part % 60).padStart(2, '0');
  return minutes < 60 ? `${minutes}m${pad(seconds)}s` : `${Math.floor(minutes / 60)}h${pad(minutes)}m`;
}

/** In this machine's time zone, as 2027-01-31. */
export function formatDay(ms: number): string {
  return new Date(ms).toLocaleDateString('sv-SE');
}

export function toTime(ms: number): string;
export function toTime(ms: number | null): string | undefined;
export function toTime(ms: number | null): string | undefined {
  return ms === null ? undefined : new Date(ms).toISOString();
}
