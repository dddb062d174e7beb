import { Composer, type CST, Document, Lexer, type LineCounter, Parser, YAMLParseError } from 'yaml';
import { messageOf } from '../core/errors.ts';
import { isDeeperThan, type Json } from '../core/json.ts';
import { LIMITS } from '../core/limits.ts';

const TOO_DEEP = `It is nested more than ${LIMITS.nesting} deep`;

/** Tags such as `!!set` would give what JSON cannot hold. */
const OPTIONS = { merge: true, resolveKnownTags: false, logLevel: 'error' } as const;

/** The library's `parseDocument`, which has no limit on depth, with one that stops it early. */
export function parseYaml(
  text: string,
  { lines, uniqueKeys = true }: { lines?: LineCounter; uniqueKeys?: boolean } = {},
): Document {
  const parser = new Parser(lines?.addNewLine);
  lines?.addNewLine(0);
  const tokens: CST.Token[] = [];
  for (const lexeme of new Lexer().lex(text)) {
    tokens.push(...parser.next(lexeme));
    // The stack also holds the document, and the scalar that is being read.
    if (parser.stack.length <= LIMITS.nesting + 2) continue;
    const error = new YAMLParseError([parser.offset, parser.offset], 'RESOURCE_EXHAUSTION', TOO_DEEP);
    return Object.assign(new Document(), { errors: [error] });
  }
  const [document = new Document(), second] = new Composer({ ...OPTIONS, uniqueKeys }).compose(
    [...tokens, ...parser.end()],
    true,
    text.length,
  );
  if (second)
    document.errors.push(
      new YAMLParseError([second.range[0], second.range[1]], 'MULTIPLE_DOCS', 'Source contains multiple documents'),
    );
  return document;
}

/** Throws for an alias that has no anchor, lies inside its own, or multiplies the data past the limit. */
export function toData(document: Document): Json {
  let data: Json;
  try {
    data = document.toJS({ maxAliasCount: LIMITS.yamlAliases });
  } catch (error) {
    if (!messageOf(error).startsWith('Excessive alias count')) throw error;
    throw new Error(`Its aliases repeat their anchors more than ${LIMITS.yamlAliases.toLocaleString('en-US')} times`);
  }
  if (isDeeperThan(data, LIMITS.nesting)) throw new Error(TOO_DEEP);
  return data;
}

/** `undefined` if the document is faulty. */
export function tryToData(document: Document): Json | undefined {
  try {
    return document.errors.length + document.warnings.length === 0 ? toData(document) : undefined;
  } catch {
    return undefined;
  }
}
