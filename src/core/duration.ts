import parseDuration from 'parse-duration';

/** The library makes something of nearly any text, so what it is given is checked first. It skips `msec` as unknown. */
const DURATION =
  /^(\s*\d*\.?\d+\s*(ms|msecs?|milliseconds?|s|secs?|seconds?|m|mins?|minutes?|h|hrs?|hours?|d|days?))+\s*$/i;

/** A bare number other than 0 is refused, since other tools read it as anything from milliseconds to minutes. */
export function parseDurationMs(text: string): number | undefined {
  if (text === '0') return 0;
  const ms = text.length < 64 && DURATION.test(text) ? parseDuration(text.replace(/msecs?/gi, 'ms')) : null;
  return ms === null ? undefined : Math.round(ms);
}
