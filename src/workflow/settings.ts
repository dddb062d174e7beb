import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { UsageError } from '../core/errors.ts';
import { findPrice, listPrices, MODEL_ALIASES } from '../core/models.ts';
import { DEFAULT_PRINCIPAL, fitsNoTool, PRINCIPAL_ID, PRINCIPAL_TOOLS, type Principal } from '../core/principal.ts';
import type { Price } from '../core/workflow.ts';
import { age, listOf, text } from './fields.ts';
import { parseLeniently } from './parse.ts';
import { principalSchema, toPrincipal } from './principals.ts';
import { loadServing, type Serving, servingShape } from './serving.ts';
import { type Path, Source } from './source.ts';
import { suggest } from './suggest.ts';

export const SETTINGS_FILE = 'gatework.yaml';
export const DEFAULT_MODEL = 'sonnet';

const WAIVABLE = ['facts', 'quality', 'sandbox', 'delegates'] as const;

const rate = z.number().min(0).max(1000);

const settingsSchema = z
  .strictObject({
    judge: text.describe('The model that judges facts and quality.'),
    forbidWaivers: listOf(z.enum(WAIVABLE)).describe(
      'What no workflow may waive, of facts, quality, sandbox and delegates.',
    ),
    retention: age('How long finished runs are kept.'),
    principals: z.record(z.string().regex(PRINCIPAL_ID), principalSchema).describe('Who runs can act as, by name.'),
    models: z.record(text, text).describe('Aliases, as name: model id.'),
    prices: z
      .record(text, z.strictObject({ input: rate, output: rate, cacheWrite: rate, cacheRead: rate }))
      .describe('For each model id, its input, output, cacheWrite and cacheRead in dollars per million tokens.'),
    ...servingShape,
  })
  .partial()
  .describe('The settings are a map, with keys such as principals, workflows, schedules and webhooks.');

/** The operator's side of a run. */
export interface Settings extends Serving {
  judgeModel: string;
  forbidWaivers: (typeof WAIVABLE)[number][];
  retentionMs: number | undefined;
  principals: Map<string, Principal>;
  aliases: Map<string, string>;
  prices: Record<string, Price>;
}

export async function readSettings(cwd: string): Promise<Settings> {
  const source = existsSync(join(cwd, SETTINGS_FILE))
    ? await Source.read(SETTINGS_FILE, cwd)
    : new Source(SETTINGS_FILE, '');
  const {
    judge = DEFAULT_MODEL,
    forbidWaivers = [],
    retention: retentionMs,
    models,
    principals: entries = {},
    prices = {},
    ...others
  } = parseLeniently(source, settingsSchema, source.readValue() ?? {}) ?? {};
  const known = { aliases: new Map(Object.entries({ ...MODEL_ALIASES, ...models })), prices };
  const judgeModel = resolveModel(judge, known, source, ['judge']);
  const principals = new Map<string, Principal>();
  for (const [id, entry] of Object.entries(entries)) {
    const allowed = entry.models?.map((name) => resolveModel(name, known, source, ['principals', id, 'models']));
    for (const key of ['tools', 'approve'] as const) {
      for (const name of entry[key]?.filter(fitsNoTool) ?? [])
        source.report(['principals', id, key], `There is no tool ${name}.`, suggest(name, PRINCIPAL_TOOLS, ''));
    }
    principals.set(id, toPrincipal(id, entry, allowed));
  }
  const serving = await loadServing(source, others, [...principals.keys()]);
  source.throwIfProblems();
  return { ...known, ...serving, judgeModel, forbidWaivers, retentionMs, principals };
}

/** The model's id. One without a price is reported, since no cap could hold for it. */
export function resolveModel(
  name: string,
  { aliases, prices }: Pick<Settings, 'aliases' | 'prices'>,
  source: Source,
  path: Path,
): string {
  const model = aliases.get(name) ?? aliases.get(name.toLowerCase()) ?? name;
  const priceList = listPrices(prices);
  if (!findPrice(priceList, model)) {
    const hint = suggest(model, [...aliases.keys(), ...priceList.keys()], '');
    source.report(
      path,
      `The model ${model} has no price.`,
      `${hint} A new model goes under prices in ${SETTINGS_FILE}.`,
    );
  }
  return model;
}

/** `given` is a name, or a principal that a program has made. */
export function findPrincipal(
  { principals, aliases }: Settings,
  given: string | Principal = DEFAULT_PRINCIPAL.id,
): Principal {
  if (typeof given !== 'string') {
    const caps = (given.keepsCaps && principals.get(given.id)?.caps) || given.caps;
    return { ...given, caps, models: given.models?.map((name) => aliases.get(name) ?? name) };
  }
  const principal = principals.get(given) ?? (given === DEFAULT_PRINCIPAL.id ? DEFAULT_PRINCIPAL : undefined);
  if (principal) return principal;
  const hint = suggest(given, [...principals.keys()], `Define it under principals in ${SETTINGS_FILE}.`);
  throw new UsageError(`There is no principal named ${given}. ${hint}`);
}
