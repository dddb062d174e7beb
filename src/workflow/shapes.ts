import type { Graph } from '../core/graph.ts';
import { isObject, type JsonObject } from '../core/json.ts';
import type { Input, InputType, Step } from '../core/workflow.ts';
import { suggest } from './suggest.ts';

/** What is known of a value before the run, as a JSON Schema. `{}` is a value of which nothing is known. */
export type Shape = JsonObject;

const TEXT: Shape = { type: 'string' };
const NUMBER: Shape = { type: 'number' };
const INPUT_SHAPES: Record<InputType, Shape> = {
  string: TEXT,
  path: TEXT,
  number: NUMBER,
  boolean: { type: 'boolean' },
  list: { type: 'array' },
  object: { type: 'object' },
};

export function objectShape(properties: Record<string, Shape>): Shape {
  return { type: 'object', properties };
}

export function shapeInputs(inputs: Input[]): Shape {
  return objectShape(
    Object.fromEntries(
      inputs.map(({ name, type, enum: choices }) => [
        name,
        { ...INPUT_SHAPES[type], ...(choices && { enum: choices }) },
      ]),
    ),
  );
}

export function shapeStep(step: Step): Shape {
  const output = step.output ?? TEXT;
  return objectShape({ status: TEXT, output: step.each === undefined ? output : { type: 'array', items: output } });
}

/** What is known of the items of an `each` step that goes through a list in another step's output. */
export function shapeItems(
  graph: Graph<Step>,
  { name, each, within }: Step,
): { items: Shape; root?: Shape | undefined } {
  const [root, named = '', ...keys] = typeof each === 'string' ? (each.split('|')[0] ?? '').trim().split('.') : [];
  const ancestor = (within?.prefix ?? '') + named;
  if (root !== 'steps' || !graph.isAncestor(ancestor, name)) return { items: {} };
  const list = keys.reduce<Shape | string>(
    (shape, key) => (typeof shape === 'string' ? shape : stepInto(shape, key, '')),
    shapeStep(graph.step(ancestor)),
  );
  return { items: typeof list === 'string' ? {} : itemsOf(list), root: graph.step(ancestor).output };
}

export function typeOf(shape: Shape): string | undefined {
  if (typeof shape.type === 'string') return shape.type;
  return shape.type === undefined && shape.properties ? 'object' : undefined;
}

export function itemsOf(shape: Shape): Shape {
  return isObject(shape.items) && !shape.prefixItems ? shape.items : {};
}

/** The shape of `owner[key]`, or a hint when it is certain that there is no such thing. */
export function stepInto(shape: Shape, key: unknown, owner: string): Shape | string {
  const type = typeOf(shape);
  if (type === undefined || (typeof key !== 'string' && typeof key !== 'number')) return {};
  if (type === 'array') {
    if (key === 'size') return NUMBER;
    if (typeof key === 'number' || key === 'first' || key === 'last') return itemsOf(shape);
    return `${owner} is a list. Use size, first, last or [0], or take a field from each item with | map: "${key}".`;
  }
  if (type !== 'object') {
    if (type === 'string' && key === 'size') return NUMBER;
    const advice = owner.endsWith('.output') ? ' Give that step an output schema to get fields.' : '';
    return `${owner} is ${type === 'string' ? 'text' : `a ${type}`}, which has no fields.${advice}`;
  }
  const { properties } = shape;
  if (isObject(properties) && Object.hasOwn(properties, key)) return isObject(properties[key]) ? properties[key] : {};
  if (key === 'size') return NUMBER;
  const isOpen = ['additionalProperties', 'patternProperties', 'allOf', 'anyOf', 'oneOf', '$ref', 'then'].some(
    (word) => shape[word],
  );
  return !isObject(properties) || isOpen
    ? {}
    : suggest(String(key), Object.keys(properties), `${owner} has nothing in it.`);
}
