import { z } from 'zod';
import type { Json, JsonObject } from '../core/json.ts';
import { money } from '../workflow/fields.ts';

export const run = z.string().describe("The run's id.");
export const step = z.string().describe('A step, or an instance such as profile[0].');
export const budget = money('The cap in all.', 'Give dollars, such as 5 or "$0.50", with no commas.');
export const cursor = z.string().optional().describe('The next of the page before.');
export const json = z.unknown().meta({ description: 'Any JSON.' }) as z.ZodType<Json, Json>;
export const jsonObject = z.record(z.string(), json) as z.ZodType<JsonObject, JsonObject>;

/** For a cursor that counts items. */
export const offset = z
  .string()
  .regex(/^\d{1,9}$/, 'It is not the next of an earlier page.')
  .optional()
  .describe('The next of the page before.');

export function limit(usual: number, most: number): z.ZodDefault<z.ZodInt> {
  return z.int().min(1).max(most).default(usual).describe('The most items in a page.');
}

export function nextOffset(start: number, length: number, total: number): string | undefined {
  return start + length < total ? String(start + length) : undefined;
}
