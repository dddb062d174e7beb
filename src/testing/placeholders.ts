import { type JsonObject, toText } from '../core/json.ts';
import type { Definition } from '../store/definitions.ts';

/** What each `{{ name }}` in a script stands for. */
export type Values = Map<string, string>;

/** Stands for two braces that would otherwise start a placeholder. */
const BRACES = '"{{"';
const NAME = String.raw`index|workspace|scratch|(?:inputs|mounts)\.[^\s{}]+|"\{\{"`;
const PLACEHOLDER = new RegExp(String.raw`\{\{ *(${NAME}) *\}\}`, 'g');

/** Those that hold for a whole run. */
export function listValues(inputs: JsonObject, definition?: Pick<Definition, 'workflow'>): Values {
  const mounts = (definition?.workflow.agents ?? []).flatMap(({ name, mounts }) =>
    mounts.map((path, at) => [`mounts.${name}.${at}`, path] as const),
  );
  return new Map([
    ...Object.entries(inputs).map(([name, value]) => [`inputs.${name}`, toText(value)] as const),
    ...mounts,
  ]);
}

/** A name with no value stays as it is written. */
export function fillIn(text: string, values: Values): string {
  return text.replace(PLACEHOLDER, (written, name: string) => (name === BRACES ? '{{' : (values.get(name) ?? written)));
}

/** The reverse of `fillIn`, for paths. `names` has each one's placeholder, and the longest that fits is taken. */
export function hollowOut(text: string, names: [path: string, name: string][]): string {
  const escaped = text.replace(PLACEHOLDER, (written) => `{{ ${BRACES} }}${written.slice(2)}`);
  const present = new Map(names.filter(([path]) => escaped.includes(path)).sort(([a], [b]) => b.length - a.length));
  if (present.size === 0) return escaped;
  const paths = [...present.keys()].map((text) => RegExp.escape(text));
  // Neither /data in https://example.com/data, nor in /database.
  const whole = new RegExp(String.raw`(?<![\w.-])(?:${paths.join('|')})(?![\w-]|\.\w)`, 'g');
  return escaped.replace(whole, (path) => `{{ ${present.get(path)} }}`);
}
