import { Context, Liquid, type Template, toValue, toValueSync, Value } from 'liquidjs';
import { LRUCache } from 'lru-cache';
import { AttemptError, messageOf } from '../core/errors.ts';
import { isObject, type Json, toText, valueAt } from '../core/json.ts';
import { clip } from '../core/text.ts';

/** What a template can name. */
export interface Scope {
  inputs: Record<string, Json>;
  steps: Record<string, { status: string; output: Json }>;
  run: { id: string };
  workspace?: string;
  item?: Json;
  index?: number;
  /** Of a round of `repeat`: this one's in `until`, and the last one's in its other templates. */
  output?: Json;
  previous?: Json;
}

/** These take text, and would turn a list or an object into `[object Object]`. */
const TEXT_FILTERS =
  'append prepend upcase downcase capitalize strip lstrip rstrip strip_newlines squish truncate truncatewords ' +
  'replace replace_first replace_last remove remove_first remove_last split escape url_encode base64_encode sha256';

const show = (value: unknown): string => toText(toValue(value));

export const liquid = new Liquid({
  strictVariables: true,
  strictFilters: true,
  ownPropertyOnly: true,
  templates: {},
  // The same on every worker. Asking for the machine's own is also slow.
  locale: 'en-US',
  outputEscape: show,
  renderLimit: 10_000,
  memoryLimit: 1e9,
});

for (const name of TEXT_FILTERS.split(' ')) {
  const filter = liquid.filters[name] as (...values: unknown[]) => unknown;
  liquid.registerFilter(name, function (this: unknown, ...values: unknown[]) {
    return filter.apply(
      this,
      values.map((value) => (typeof value === 'object' ? show(value) : value)),
    );
  });
}
liquid.registerFilter('join', (list: unknown, separator = ' ') => [list ?? []].flat().map(show).join(separator));
liquid.registerFilter('raw', show);

const parsed = new LRUCache<string, Template[]>({ max: 1000, memoMethod: (template) => liquid.parse(template) });

export function isTemplate(text: string): boolean {
  return text.includes('{{') || text.includes('{%');
}

/** A template that renders as exactly this text. */
export function quoteTemplate(text: string): string {
  return isTemplate(text) ? text.replace(/\$(?=\{)|\{(?=[{%$])/g, '{{ "$&" }}') : text;
}

/** `if` and `each` are bare expressions, but people wrap them in braces out of habit. */
export function unwrapExpression(expression: string): string {
  return /^\s*\{\{((?:(?!\}\}).)*)\}\}\s*$/s.exec(expression)?.[1]?.trim() ?? expression.trim();
}

/** Values are rendered once: what they hold is never read as a template. */
export function render(template: string, scope: Scope): string {
  return isTemplate(template) ? explain(() => liquid.renderSync(parsed.memo(template), scope)) : template;
}

/** Renders up to the first tag or expression that names something which the scope lacks. */
export function renderStart(template: string, scope: Scope): { text: string; isWhole: boolean } {
  if (!isTemplate(template)) return { text: template, isWhole: true };
  const context = new Context(scope, liquid.options, { sync: true }, { liquid });
  let text = '';
  try {
    for (const part of parsed.memo(template)) text += liquid.renderSync([part], context);
    return { text, isWhole: true };
  } catch {
    return { text, isWhole: false };
  }
}

/** A template that is one expression gives its value as it is. Any other gives text. */
export function renderValue(template: string, scope: Scope): Json {
  const expression = unwrapExpression(template);
  return expression === template.trim() ? render(template, scope) : ((evaluate(expression, scope) ?? null) as Json);
}

export function evaluateCondition(expression: string, scope: Scope, key = 'if'): boolean {
  const value = evaluate(expression, scope);
  if (typeof value === 'boolean') return value;
  throw new AttemptError(
    'permanent',
    `${key} must give true or false, but ${expression} gave ${describeValue(value)}.`,
  );
}

export function evaluateList(expression: string, scope: Scope): Json[] {
  const value = evaluate(expression, scope);
  if (Array.isArray(value)) return value;
  throw new AttemptError('permanent', `each must give a list, but ${expression} gave ${describeValue(value)}.`);
}

function evaluate(expression: string, scope: Scope): unknown {
  const context = new Context(scope, liquid.options, { sync: true }, { liquid });
  return explain(() => toValue(toValueSync(new Value(expression, liquid).value(context))));
}

function describeValue(value: unknown): string {
  return value === null || value === undefined ? 'nil' : clip(JSON.stringify(value), 80);
}

function explain<T>(work: () => T): T {
  try {
    return work();
  } catch (cause) {
    throw new AttemptError('permanent', `A template failed: ${describeLiquidError(cause)}.`, { cause });
  }
}

export function describeLiquidError(error: unknown): string {
  return messageOf(error).replace(/, line:\d+, col:\d+/g, '');
}

/** The steps or inputs that these templates name, or `undefined` if that is only known as they run. */
export function listNamed(kind: 'steps' | 'inputs', templates: string[]): string[] | undefined {
  const uses = templates
    .filter((template) => template.includes(kind) && isTemplate(template))
    .flatMap((template) => liquid.analyzeSync(parsed.memo(template), { partials: false }).globals[kind] ?? []);
  const names = uses.map((variable) => variable.segments[1]);
  return names.every((name) => typeof name === 'string') ? names : undefined;
}

/**
 * Gives each property that the schema declares and the value lacks a hidden nil,
 * so that a template can name it while a mistyped name is still an error.
 */
export function fillDeclared(value: Json, schema: unknown, root = schema): Json {
  if (!isObject(schema)) return value;
  if (typeof schema.$ref === 'string' && /^#(\/|$)/.test(schema.$ref)) {
    fillDeclared(value, valueAt(root, schema.$ref.split('/').slice(1).map(decodeURIComponent)), root);
  }
  if (Array.isArray(value)) for (const item of value) fillDeclared(item, schema.items, root);
  if (!isObject(value)) return value;
  for (const branch of [schema.allOf, schema.anyOf, schema.oneOf].flat()) fillDeclared(value, branch, root);
  for (const [key, inner] of Object.entries(isObject(schema.properties) ? schema.properties : {})) {
    if (Object.hasOwn(value, key)) fillDeclared(value[key] ?? null, inner, root);
    else Object.defineProperty(value, key, { value: null, enumerable: false });
  }
  return value;
}
