/** Anything shorter turns up in ordinary text, which redacting it would garble. */
export const SHORTEST_SECRET = 8;
/** A line of a secret file that is secret by itself: it holds a long token, or sets a password or the like. */
const SECRET_LINE = /[a-z\d+/=]{20}|(password|passwd|secret|token|key)["']?\s*[:=]\s*\S{6}|:\/\/[^/@]+:[^/@]+@/i;
/** Where `base64` and `openssl` break their lines. */
const BASE64_WIDTHS = [76, 64];

/** Every spelling of every secret that this process has held, and the secret's name. A worker serves many runs at once. */
const names = new Map<string, string>();
let pattern: RegExp | undefined;

/** A value that prints as its name alone. Making one has it redacted from all that this process stores or sends to a model. */
export class Secret {
  readonly name: string;
  readonly #value: string;

  constructor(name: string, value: string, shortest = SHORTEST_SECRET) {
    this.name = name;
    this.#value = value;
    if (value.length < shortest || names.has(value)) return;
    // One that was read from a file ends in a newline, which a shell drops.
    const forms = [value, value.trim()].filter((form) => form.length >= shortest);
    for (const spelling of forms.flatMap(listSpellings)) names.set(spelling, name);
    const longestFirst = [...names.keys()].sort((a, b) => b.length - a.length);
    pattern = new RegExp(longestFirst.map((text) => RegExp.escape(text)).join('|'), 'g');
  }

  reveal(): string {
    return this.#value;
  }

  toString(): string {
    return `[redacted ${this.name}]`;
  }

  toJSON(): string {
    return this.toString();
  }
}

/** As programs print a value: plain, line by line, in JSON, in a URL, and at each of the three offsets in Base64. */
function listSpellings(value: string): string[] {
  const bytes = Buffer.from(value);
  const encoded = [0, 1, 2].map((offset) => {
    const text = Buffer.concat([Buffer.alloc(offset), bytes]).toString('base64');
    return text.slice(Math.ceil((offset * 4) / 3), Math.floor(((offset + bytes.length) * 4) / 3));
  });
  const wrapped = BASE64_WIDTHS.flatMap(
    (width) => encoded[0]?.match(new RegExp(`.{${SHORTEST_SECRET},${width}}`, 'g')) ?? [],
  );
  const lines = value.split(/\r?\n/).filter((line) => SECRET_LINE.test(line));
  const loose = encodeURIComponent(bytes.toString());
  const strict = loose.replace(/[!'()*]/g, (sign) => `%${sign.charCodeAt(0).toString(16).toUpperCase()}`);
  const inForm = String(new URLSearchParams({ '': value })).slice(1);
  const inUrls = [loose, strict, strict.replaceAll('%2F', '/'), strict.replaceAll('%20', '+'), inForm];
  const plain = [value, ...lines.map((line) => line.trim()), ...inUrls, ...encoded, ...wrapped];
  const inJson = (text: string): string => JSON.stringify(text).slice(1, -1);
  return [...plain, inJson(value), inJson(inJson(value))];
}

export function redact(text: string): string {
  return pattern ? text.replace(pattern, (found) => `[redacted ${names.get(found)}]`) : text;
}

/** Only the texts in the value are touched, so the result is still JSON. */
export function stringifyRedacted(value: unknown): string {
  const json = JSON.stringify(value);
  if (!pattern || json === undefined || json.search(pattern) < 0) return json;
  return JSON.stringify(value, (_key, node: unknown) => {
    if (typeof node === 'string') return redact(node);
    if (typeof node === 'number') return redact(String(node)) === String(node) ? node : redact(String(node));
    const isMap = typeof node === 'object' && node !== null && !Array.isArray(node);
    return isMap ? Object.fromEntries(Object.entries(node).map(([key, inner]) => [redact(key), inner])) : node;
  });
}

export function redactAll<T>(value: T): T {
  return pattern && value !== undefined ? JSON.parse(stringifyRedacted(value)) : value;
}

/** Overwrites each secret with asterisks, so that a file keeps its length and its offsets. */
export function maskSecrets(bytes: Buffer): Buffer {
  for (const spelling of names.keys()) {
    const length = Buffer.byteLength(spelling);
    for (let at = bytes.indexOf(spelling); at >= 0; at = bytes.indexOf(spelling, at + length))
      bytes.fill('*', at, at + length);
  }
  return bytes;
}
