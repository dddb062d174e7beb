import { formatDuration } from '../../../src/core/text.ts';

export { formatUsd } from '../../../src/core/money.ts';
export { count } from '../../../src/core/text.ts';

const AGES = [
  ['day', 86_400_000],
  ['hour', 3_600_000],
  ['minute', 60_000],
] as const;
const relative = new Intl.RelativeTimeFormat('en', { style: 'narrow' });
const moment = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'medium' });
const clock = new Intl.DateTimeFormat(undefined, { timeStyle: 'medium', hourCycle: 'h23' });

export const formatMoment = (time: string): string => moment.format(new Date(time));
export const formatClock = (time: string): string => clock.format(new Date(time));
export const percent = (part: number, whole: number): string => `${whole > 0 ? (100 * part) / whole : 0}%`;

export function formatAge(time: string, now: number): string {
  const ms = Date.parse(time) - now;
  const age = AGES.find(([, length]) => Math.abs(ms) >= length);
  if (!age) return ms > 2000 ? 'in under 1m' : 'just now';
  return relative.format(Math.trunc(ms / age[1]), age[0]);
}

export function formatSpan(ms: number): string {
  return ms < 1000 ? `${Math.max(0, Math.round(ms))}ms` : formatDuration(ms);
}

export function formatBytes(bytes: number): string {
  if (bytes < 1000) return `${bytes} B`;
  return bytes < 1e6 ? `${(bytes / 1e3).toFixed(1)} kB` : `${(bytes / 1e6).toFixed(1)} MB`;
}

/** Text as it is, and anything else as indented JSON. */
export function formatValue(value: unknown): string {
  return typeof value === 'string' ? value : (JSON.stringify(value, undefined, 2) ?? '');
}

/** Round numbers from 0, about `wanted` of them, up to the first that is at least `most`. */
export function listTicks(most: number, wanted: number): number[] {
  const rough = (most || 1) / wanted;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * ([1, 2, 5].find((factor) => factor * power >= rough) ?? 10);
  return Array.from({ length: Math.ceil((most || 1) / step) + 1 }, (_, at) => at * step);
}
