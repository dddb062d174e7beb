import { z } from 'zod';
import { parseDurationMs } from '../core/duration.ts';
import { LIMITS } from '../core/limits.ts';
import { parseUsd } from '../core/money.ts';

function convert<T>(read: (value: string | number) => T | undefined, message?: string): z.ZodType<T, string | number> {
  return z.union([z.string(), z.number()]).transform((value, context) => {
    const converted = read(value);
    if (converted === undefined) context.addIssue({ code: 'custom', message });
    return converted as T;
  });
}

export function duration(what: string, leastMs = 0): z.ZodType<number, string | number> {
  return convert((value) => {
    const ms = parseDurationMs(String(value));
    return ms !== undefined && ms >= leastMs && ms <= LIMITS.durationMs ? ms : undefined;
  }).describe(`${what} Give a unit, such as 30s, 10m or 1h30m, up to 20 days.`);
}

/** In milliseconds, with no upper limit, since no timer is set for it. */
export function age(what: string): z.ZodType<number, string | number> {
  return convert((value) => parseDurationMs(String(value))).describe(`${what} Give a unit, such as 12h or 90d.`);
}

export function money(what: string, message?: string): z.ZodType<number, string | number> {
  return convert(parseUsd, message).describe(`${what} In dollars, such as 5 or "$0.50", with no commas.`);
}

export const text = z.string().regex(/\S/);

/** A list, or a single item written without the brackets. */
export function listOf<T, Written>(item: z.ZodType<T, Written>): z.ZodType<T[], Written | Written[]> {
  return z.union([z.array(item), item]).transform((value) => (Array.isArray(value) ? value : [value]));
}

export const variableName = z
  .string()
  .regex(/^[A-Za-z_]\w*$/, 'Use letters, digits and _, and do not start with a digit.');

export const mcpPattern = z
  .string()
  .regex(/^(\*|mcp__[\w-]+?__([\w-]+\*?|\*))$/, 'Write mcp__server__tool, or end it with *.');

export const toolPattern = z.string().regex(/^([\w-]+\*?|\*)$/, "Write a tool's name, or the start of one and *.");
