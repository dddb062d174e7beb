export type Json = null | boolean | number | string | Json[] | JsonObject;
export type JsonObject = { [key: string]: Json };

export function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** Text stays as it is, nil is empty, and anything else is written as JSON. */
export function toText(value: unknown): string {
  if (value === null || value === undefined) return '';
  return typeof value === 'string' ? value : JSON.stringify(value);
}

/** A copy of the value with each text in it changed. Keys stay. */
export function mapTexts<T>(value: T, change: (text: string) => string): T {
  return JSON.parse(JSON.stringify(value), (_key, node: unknown) => (typeof node === 'string' ? change(node) : node));
}

/** The first whole number in this JSON text that is too long to be read without changing it. */
export function findInexactInteger(json: string): string | undefined {
  const numbers = json.match(/\d{16}/)
    ? json
        .replace(/\\./g, '')
        .replace(/"[^"]*"/g, '')
        .match(/(?<![\d.eE+-])-?\d{16,}(?![\d.eE])/g)
    : [];
  return numbers?.find((digits) => !Number.isSafeInteger(Number(digits)));
}

export function isDeeperThan(value: Json, depth: number): boolean {
  return (
    typeof value === 'object' &&
    value !== null &&
    (depth === 0 || Object.values(value).some((part) => isDeeperThan(part, depth - 1)))
  );
}

/** `undefined` when the text is not JSON. */
export function tryParseJson(text: string): Json | undefined {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

export function valueAt(data: unknown, path: readonly PropertyKey[]): unknown {
  return path.reduce<unknown>(
    (value, part) =>
      typeof value === 'object' && value !== null && Object.hasOwn(value, part) ? Reflect.get(value, part) : undefined,
    data,
  );
}
