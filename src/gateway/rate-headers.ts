import type { IncomingHttpHeaders } from 'node:http';
import type { Pace } from '../budget/pace.ts';
import { LIMITS } from '../core/limits.ts';

/** Calls are spaced out once less than this share of a limit is left. */
const LOW_SHARE = 0.1;
const LONGEST_GAP_MS = 60_000;
const USUAL_REPLY_TOKENS = 1000;
/** A five-hour or weekly window is reported only as a share, so a call is taken to use this much of one. */
const WINDOW_SHARE_PER_CALL = 0.001;

interface Allowance {
  shareLeft: number;
  callsLeft: number;
  resetAt: number;
}

/** How the next calls are to be spaced so that no limit in a reply's headers is hit. `undefined` when none is near. */
export function readPace(headers: IncomingHttpHeaders, promptTokens: number, now: number): Pace | undefined {
  const low = listAllowances(headers, promptTokens, now).filter(({ shareLeft }) => shareLeft < LOW_SHARE);
  if (low.length === 0) return undefined;
  const gaps = low.map(({ callsLeft, resetAt }) => Math.min((resetAt - now) / (callsLeft + 1), LONGEST_GAP_MS));
  const gapMs = Math.ceil(Math.max(...gaps));
  const spent = low.filter(({ shareLeft }) => shareLeft <= 0).map(({ resetAt }) => resetAt);
  // After a reset there is room again, and the next reply will say how much.
  return spent.length > 0 ? { nextAt: Math.max(...spent), gapMs: 0 } : { nextAt: now + gapMs, gapMs };
}

/** How long a refusal says to stay away: by `retry-after`, or else until all that is used up has been reset. */
export function readRetryAfterMs(headers: IncomingHttpHeaders, now: number): number | undefined {
  const value = headers['retry-after'] || 'none';
  const statedMs = Number.isNaN(Number(value)) ? Date.parse(value) - now : Number(value) * 1000;
  if (Number.isFinite(statedMs)) return Math.min(Math.max(0, Math.ceil(statedMs)), LIMITS.durationMs);
  const spent = listAllowances(headers, 1, now).filter(({ shareLeft }) => shareLeft <= 0);
  return spent.length > 0 ? Math.max(...spent.map(({ resetAt }) => resetAt)) - now : undefined;
}

function listAllowances(headers: IncomingHttpHeaders, promptTokens: number, now: number): Allowance[] {
  const read = (name: string): string | undefined => headers[`anthropic-ratelimit-${name}`]?.toString() || undefined;
  const perCall: Record<string, number> = {
    requests: 1,
    'input-tokens': Math.max(1, promptTokens),
    'output-tokens': USUAL_REPLY_TOKENS,
    tokens: promptTokens + USUAL_REPLY_TOKENS,
  };
  // With paid overage, calls go on past a window's end.
  const hasOverage = read('unified-overage-status')?.startsWith('allowed');
  const allowances: Allowance[] = [];
  for (const header of Object.keys(headers)) {
    const [, name = ''] = /^anthropic-ratelimit-(.+)-reset$/.exec(header) ?? [];
    const reset = read(`${name}-reset`) ?? '';
    const stated = /^[\d.]+$/.test(reset) ? Math.ceil(Number(reset) * 1000) : Date.parse(reset);
    if (!(stated > now)) continue;
    const resetAt = Math.min(stated, now + LIMITS.durationMs);
    const cost = perCall[name];
    if (cost) {
      const left = Math.max(0, Number(read(`${name}-remaining`)));
      const shareLeft = left === 0 ? 0 : left / Number(read(`${name}-limit`));
      allowances.push({ shareLeft, callsLeft: Math.floor(left / cost), resetAt });
    } else if (/^unified(-\d|$)/.test(name) && !hasOverage) {
      const shareLeft = read(`${name}-status`) === 'rejected' ? 0 : 1 - Number(read(`${name}-utilization`));
      allowances.push({ shareLeft, callsLeft: Math.max(0, shareLeft / WINDOW_SHARE_PER_CALL), resetAt });
    }
  }
  return allowances;
}
