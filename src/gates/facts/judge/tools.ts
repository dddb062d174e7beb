import { z } from 'zod';
import { readFigures } from '../../../language/figures.ts';
import { listWords } from '../../../language/terms.ts';
import type { JudgeTool } from '../../judge.ts';
import { type EvidenceSet, getSegments, type Line, listLines } from '../evidence/evidence-set.ts';
import { hasKeyIn } from '../evidence/number-index.ts';
import { listKeyRanges } from '../trace-figure.ts';
import { LineSelection, rankLines } from './excerpts.ts';

/** The length of a search's result, in characters. The more statements share a request, the shorter each result. */
const RESULT_LENGTH = { min: 450, max: 1800, shared: 12_000 };
const READ_LENGTH_FACTOR = 2.5;
const SEARCHED_PASSAGE_COUNT = 10;
const MAX_QUERY_LENGTH = 500;
const LINES_BEFORE = 4;

function searchEvidence(evidence: EvidenceSet, query: string, shown: LineSelection, maxLength: number): object {
  const words = [...new Set(listWords(query))];
  const numbers = readFigures(query, undefined).map((figure) => {
    const keyRanges = listKeyRanges({ figure });
    return { keyRanges, ids: evidence.findByNumber(keyRanges) };
  });
  const postings = [...words.map((word) => evidence.findByWord(word)), ...numbers.map(({ ids }) => ids)];
  const passages = evidence.rankPassages(postings, SEARCHED_PASSAGE_COUNT).map(({ passage }) => passage);
  const rateNumbers = ({ segment }: Line): number =>
    numbers.reduce(
      (sum, { keyRanges, ids }) => sum + (hasKeyIn(segment.span.text, keyRanges) ? evidence.getWeight(ids.length) : 0),
      0,
    );
  const selection = new LineSelection(maxLength);
  for (const line of rankLines(evidence, passages, words, rateNumbers)
    .filter((one) => !shown.has(one))
    .slice(0, 8))
    selection.addInContext(line, false);
  return selection.listExcerpts(shown);
}

function readEvidence(evidence: EvidenceSet, lineId: string, shown: LineSelection, maxLength: number): object {
  const line = evidence.findLine(lineId);
  if (!line) return { error: `No line has the id ${JSON.stringify(lineId)}.` };
  const { passage } = line;
  const next = passage.id < evidence.passageCount ? listLines(evidence.getPassage(passage.id + 1)) : [];
  const following = listLines(passage).slice(Math.max(0, getSegments(passage).indexOf(line.segment) - LINES_BEFORE));
  const selection = new LineSelection(maxLength);
  const table = listLines(passage).filter(({ segment }) => segment.table && segment.table === line.segment.table);
  for (const other of [...table.slice(0, 1), ...following, ...table, ...next].filter((one) => !shown.has(one)))
    if (!selection.addLines([other])) break;
  return selection.listExcerpts(shown);
}

/**
 * What a judge can call to see more of the evidence than `shown`, which each call adds to. A call takes a list, since
 * each costs tokens of its own. All calls together have `maxLookupCount` queries and lines.
 */
export function createEvidenceTools(
  evidence: EvidenceSet,
  shown: LineSelection,
  statementCount: number,
  maxLookupCount: number,
): JudgeTool[] {
  const maxLength = Math.min(Math.max(RESULT_LENGTH.shared / statementCount, RESULT_LENGTH.min), RESULT_LENGTH.max);
  let lookupCount = 0;
  const lookUpEach = (inputs: string[], lookUp: (input: string) => object): object =>
    inputs.flatMap((input) => (lookupCount++ < maxLookupCount ? lookUp(input) : { error: 'No look-ups are left.' }));
  return [
    {
      name: 'search',
      description:
        'For each query, finds the lines that best match its words and numbers, among those that you have not seen.',
      schema: z.strictObject({ queries: z.array(z.string()) }),
      run: ({ queries = [] }) =>
        lookUpEach(queries, (query) => searchEvidence(evidence, query.slice(0, MAX_QUERY_LENGTH), shown, maxLength)),
    },
    {
      name: 'read',
      description:
        'For each line id, shows the lines around it and the rest of its table, less those that you have seen.',
      schema: z.strictObject({ lines: z.array(z.string()) }),
      run: ({ lines = [] }) =>
        lookUpEach(lines, (lineId) => readEvidence(evidence, lineId, shown, maxLength * READ_LENGTH_FACTOR)),
    },
  ];
}
