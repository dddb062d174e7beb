import { createScanner } from 'jsonc-parser';
import { tryParseJson } from '../core/json.ts';
import { splitCamelCase } from '../core/text.ts';
import { type Block, PART_LENGTH, type Part, type Reader, type RecordBlock } from './document.ts';
import { createSpan, replaceInSpan, type Span, sliceSpan } from './span.ts';

/** An object with more values than this is a table of its own, and each value becomes a record. */
const MAX_RECORD_FIELDS = 16;
/** A longer string, or one with a line break, is a text of its own. */
const MAX_FIELD_LENGTH = 200;
/** Levels beyond this depth are left out of paths, so that memory stays linear in the source's length. */
const MAX_PATH_DEPTH = 100;

/** A container that is open at some offset, and the key or index of its current value. */
interface Level {
  isArray: boolean;
  key: string | number;
}

interface JsonPart extends Part {
  openLevels: Level[];
}

interface Container extends Level {
  path: string;
  /** The nearest key above it, which names the items of an array. */
  name: string;
  parent: Container | undefined;
  fields: RecordBlock['fields'];
}

/** Whether the text is one JSON object or array, or JSON Lines of them. */
export function isStrictJson(text: string): boolean {
  const body = text.trim();
  if (!/^[[{]/.test(body)) return false;
  return tryParseJson(body) !== undefined || body.split(/\s*\n\s*/).every((line) => tryParseJson(line) !== undefined);
}

/** JSON Lines are read as the items of an array that has no brackets. */
function getRootLevels(text: string): Level[] {
  return /[}\]]\s*\n\s*[[{]/.test(text.slice(0, 1_000_000)) ? [{ isArray: true, key: 0 }] : [];
}

function isShortText({ text }: Span): boolean {
  return text.length <= MAX_FIELD_LENGTH && !text.includes('\n');
}

function toRecords({ path, fields, isArray, parent }: Container): RecordBlock[] {
  const inherited: string[] = [];
  for (
    let above = parent;
    above && inherited.length < MAX_RECORD_FIELDS;
    above = above.parent?.parent ? above.parent : undefined
  )
    if (!above.isArray)
      for (const { value } of above.fields.slice(0, MAX_RECORD_FIELDS))
        if (isShortText(value) && !/^[\d.-]+$/.test(value.text)) inherited.push(value.text);
  const inheritedText = inherited.join(' | ');
  const short = fields.filter(({ value }) => isShortText(value));
  // An array within an array is a row. Any other array is a list of separate items.
  const isOneRecord = short.length > 0 && short.length <= MAX_RECORD_FIELDS && (!isArray || parent?.isArray);
  return [
    ...(isOneRecord ? [{ path, fields: short }] : []),
    ...fields
      .filter(({ value }) => !isOneRecord || !isShortText(value))
      .map((field) => ({ path: field.path, fields: [field] })),
  ].map((record) => ({ kind: 'record', inheritedText, ...record }));
}

/** `span` is valid JSON, or a part of it that starts where `openLevels` are open. */
export function readJson(span: Span, openLevels = getRootLevels(span.text)): Block[] {
  const containers: Container[] = [];
  const stack: Container[] = [];
  const getValuePath = (): string => {
    const top = stack.at(-1);
    if (!top || stack.length > MAX_PATH_DEPTH) return top?.path ?? '';
    return `${top.path}/${String(top.key).replaceAll('~', '~0').replaceAll('/', '~1')}`;
  };
  const getValueName = (): string => (stack.at(-1)?.isArray ? stack.at(-1)?.name : stack.at(-1)?.key.toString()) ?? '';
  const open = (level: Level): Container => {
    const parent = stack[Math.min(stack.length, MAX_PATH_DEPTH) - 1];
    const container = { ...level, path: getValuePath(), name: getValueName(), parent, fields: [] };
    containers.push(container);
    stack.push(container);
    return container;
  };
  const endValue = (): void => {
    const top = stack.at(-1);
    if (top?.isArray) top.key = Number(top.key) + 1;
  };
  for (const level of openLevels) open(level);

  const scanner = createScanner(span.text, true);
  const colon = /\s*:/y;
  for (scanner.scan(); scanner.getTokenOffset() < span.text.length; scanner.scan()) {
    const [from, to] = [scanner.getTokenOffset(), scanner.getPosition()];
    const first = span.text[from] as string;
    colon.lastIndex = to;
    if (first === '{' || first === '[') open({ isArray: first === '[', key: 0 });
    else if (first === '}' || first === ']') {
      stack.pop();
      endValue();
    } else if (first === '"' && colon.test(span.text))
      Object.assign(stack.at(-1) ?? {}, { key: scanner.getTokenValue() });
    else if (/["\w-]/.test(first)) {
      const value =
        first === '"'
          ? replaceInSpan(sliceSpan(span, from + 1, to - 1), /\\(?:u\w{4}|.)/g, (code) =>
              String(tryParseJson(`"${code}"`) ?? ''),
            )
          : sliceSpan(span, from, to);
      const field = { key: getValueName(), path: getValuePath(), value };
      if (first !== 'n') (stack.at(-1) ?? open({ isArray: true, key: 0 })).fields.push(field);
      endValue();
    }
  }
  const getStart = ({ fields }: RecordBlock): number => fields[0]?.value.pieces[0]?.start ?? 0;
  return containers.flatMap(toRecords).sort((a, b) => getStart(a) - getStart(b));
}

/** Cuts between the items of the outermost array, so that records stay whole, or failing that after any comma. */
function split(source: string): JsonPart[] {
  const parts: JsonPart[] = [];
  let openLevels = getRootLevels(source);
  /** `key` is an array's index. An object's current key is at the range `keyStart` to `keyEnd`. */
  const stack = openLevels.map(({ isArray }) => ({ isArray, key: 0, keyStart: 0, keyEnd: 0 }));
  const isLines = stack.length > 0;
  let [start, stringStart, stringEnd] = [0, 0, 0];
  for (let offset = 0; offset < source.length; offset++) {
    const character = source[offset];
    if (character === '"') {
      stringStart = offset++;
      while (offset < source.length && source[offset] !== '"') offset += source[offset] === '\\' ? 2 : 1;
      stringEnd = offset + 1;
      continue;
    }
    if (character === '{' || character === '[')
      stack.push({ isArray: character === '[', key: 0, keyStart: 0, keyEnd: 0 });
    else if (character === '}' || character === ']') stack.pop();
    const top = stack[stack.length - 1];
    if (top && character === ':') {
      top.keyStart = stringStart;
      top.keyEnd = stringEnd;
    }
    const endsLine = isLines && stack.length === 1 && (character === '}' || character === ']');
    if (!top || (character !== ',' && !endsLine)) continue;
    top.key++;
    const length = offset - start;
    if (length < PART_LENGTH.target || stack.length > MAX_PATH_DEPTH) continue;
    const isBetweenItems = top.isArray && (length > PART_LENGTH.max || stack.find(({ isArray }) => isArray) === top);
    if (!isBetweenItems && length < PART_LENGTH.max * 2) continue;
    parts.push({ start, end: offset + 1, openLevels });
    start = offset + 1;
    openLevels = stack.map(({ isArray, key, keyStart, keyEnd }) => ({
      isArray,
      key: isArray ? key : String(tryParseJson(source.slice(keyStart, keyEnd))),
    }));
  }
  return [...parts, { start, end: source.length, openLevels }];
}

export const jsonReader: Reader<JsonPart> = {
  split,
  read: (source, part) =>
    readJson(createSpan(source.slice(part?.start, part?.end), part?.start ?? 0), part?.openLevels),
  stripMarkup: (text) => splitCamelCase(text.replace(/\\[nt]/g, ' ')),
};
