import { NotFoundError, UsageError } from '../core/errors.ts';
import { locatePhrase } from '../core/phrase.ts';
import type { TextRange } from '../core/text-range.ts';
import { readBlob } from '../store/blobs.ts';
import type { Db } from '../store/tables.ts';
import { extractTableExcerpt, type TableExcerpt } from './table-excerpt.ts';

const CONTEXT_LENGTH = 500;

export interface Passage {
  before: string;
  quote: string;
  after: string;
  table?: TableExcerpt | undefined;
}

/** Either `start` and `end`, or `quote`. */
export interface PassageQuery extends Partial<TextRange> {
  quote?: string | undefined;
  /** Also return the table around the range, if there is one. */
  table?: boolean | undefined;
}

/** Any text that the run has stored: evidence, or the whole of an excerpt in its log. */
export async function readRunText(db: Db, runId: string, hash: string): Promise<string> {
  const use = db.selectFrom('blob_uses').select('hash').where('run_id', '=', runId).where('hash', '=', hash);
  if (!(await use.executeTakeFirst())) throw new NotFoundError(`The run ${runId} has no text with that hash.`);
  return (await readBlob(db, hash)).toString();
}

/** Returns the requested part of `text` with its context. A `quote` that is not found is returned without context. */
export function extractPassage(text: string, { start, end, quote, table }: PassageQuery): Passage {
  if (quote !== undefined && start === undefined && end === undefined) {
    const range = locatePhrase(text, quote);
    return range ? extractRange(text, range, table) : { before: '', quote, after: '' };
  }
  if (quote !== undefined || start === undefined || end === undefined)
    throw new UsageError('Expected either both start and end, or quote.');
  if (start > end || end > text.length)
    throw new UsageError(
      `Invalid range ${start} to ${end}: expected start <= end <= ${text.length}, the text's length.`,
    );
  return extractRange(text, { start, end }, table);
}

function extractRange(text: string, { start, end }: TextRange, includesTable = false): Passage {
  const [contextStart, contextEnd] = [start - CONTEXT_LENGTH, end + CONTEXT_LENGTH];
  // The limit on a truncated word's length preserves the context in text that has no spaces.
  return {
    before: contextStart > 0 ? text.slice(contextStart, start).replace(/^\S{0,40}/u, '…') : text.slice(0, start),
    quote: text.slice(start, end),
    after: contextEnd < text.length ? text.slice(end, contextEnd).replace(/\S{0,40}$/u, '…') : text.slice(end),
    table: includesTable ? extractTableExcerpt(text, { start, end }) : undefined,
  };
}
