import type { Claim } from '../../../core/run.ts';
import { clip } from '../../../core/text.ts';
import { listTerms } from '../../../language/terms.ts';
import type { Judge } from '../../gate.ts';
import { askJudge, getOnlyAnswer } from '../../judge.ts';
import { scoreSubject } from '../attribution.ts';
import { type EvidenceSet, getLineId, type Line, listLines } from '../evidence/evidence-set.ts';
import type { Support } from '../support.ts';
import type { TracedFigure, TracedPhrase, TracedStatement } from '../trace.ts';
import type { Match } from '../trace-figure.ts';
import { findCoveringLines, formatExcerpts, LineSelection } from './excerpts.ts';
import {
  parseRuling,
  RULING_INSTRUCTIONS,
  type Ruling,
  rulingsSchema,
  SEARCH_INSTRUCTIONS,
  SKEPTIC_INSTRUCTIONS,
} from './rulings.ts';
import { createEvidenceTools } from './tools.ts';

/** Evidence up to this length is sent whole, in characters. */
const MAX_WHOLE_EVIDENCE_LENGTH = 40_000;
/** The length of the excerpts from larger evidence. It sets most of what a check costs. */
const EXCERPT_LENGTH = { min: 7000, perWord: 22 };
const LOOKUP_COUNT = { min: 7, perStatement: 1 };
/** A result this short was picked out by the writer, with a search or a partial read. */
const MAX_PICKED_SOURCE_LENGTH = 4000;
const MIN_ALTERNATIVE_SCORE_RATIO = 0.7;
const MAX_WORKED_OUT_COUNT = 60;

/** A statement to rule on, with what code found for its figures. */
export interface Question {
  statement: TracedStatement;
  supports: Map<TracedFigure, Support>;
  /** Why code refused the judge's earlier ruling on it. */
  rejection?: string | undefined;
}

export interface RequestOptions {
  /** The claims whose derived figures the statements can build on. */
  earlierClaims: Claim[];
  isSkeptical: boolean;
  /** The same evidence goes out in other calls of this step too. */
  isRepeated: boolean;
}

export function isSentWhole({ length }: EvidenceSet): boolean {
  return length <= MAX_WHOLE_EVIDENCE_LENGTH;
}

export function formatContext({ context }: TracedStatement): string | undefined {
  return clip(context, 300) || undefined;
}

/** The matches worth a judge's look: the best one, and another that fits the subject about as well. */
function pickMatches({ matches, isTied, subject }: TracedFigure): Match[] {
  const [best] = matches;
  if (!best || isTied) return matches.slice(0, 1);
  const other = matches.find(({ segment, level }) => segment !== best.segment && level === best.level);
  const isClose = other && scoreSubject(subject, other) > scoreSubject(subject, best) * MIN_ALTERNATIVE_SCORE_RATIO;
  return isClose ? [best, other] : [best];
}

function describeWording({ wording }: TracedFigure | TracedPhrase): string[] {
  return wording ? [`${wording.isClear ? 'looks_like' : 'may_be'} ${wording.reason}`] : [];
}

function listHints(figure: TracedFigure, support: Support | undefined): string[] {
  const { isTied, conflict } = figure;
  const matches = pickMatches(figure);
  const kind = isTied ? 'likely' : matches[0]?.level === 'exact' ? 'occurs' : 'unit_unstated';
  const hints = matches.length > 0 ? [`${kind} ${matches.map(getLineId).join(' ')}`] : [];
  if (isTied) return hints;
  if (conflict) hints.push(`conflict ${getLineId(conflict)} has ${conflict.mention.figure.text.trim()}`);
  const operandIds = [...new Set(support?.lines.map(getLineId))].join(' ');
  if (support?.derivation)
    hints.push(
      `${support.isGuess ? 'possible_sum' : 'sum'} ${support.derivation.expression.replaceAll(' ', '')} @${operandIds}`,
    );
  return [...hints, ...(support?.citations.length === 0 ? ['looks_like constant'] : describeWording(figure))];
}

function describeQuestion({ statement, supports, rejection }: Question, index: number, questions: Question[]): object {
  const figures = [
    ...statement.figures.map((figure) => [figure.text, ...listHints(figure, supports.get(figure))]),
    ...statement.phrases.filter(({ match }) => !match).map((phrase) => [phrase.text, ...describeWording(phrase)]),
  ];
  const found = listPhraseLines(statement).map(getLineId);
  const isSameContext = statement.context === (questions[index - 1]?.statement.context ?? '');
  return {
    id: index + 1,
    under: isSameContext ? undefined : (formatContext(statement) ?? ''),
    text: statement.text,
    figures: figures.length > 0 ? figures.map((parts) => parts.join(' | ')) : undefined,
    see: found.length > 0 ? [...new Set(found)] : undefined,
    rejected: rejection,
  };
}

/** Where code found the statement's quotations, addresses and dates. A period that only qualifies a figure needs no line. */
function listPhraseLines({ phrases, figures }: TracedStatement): Line[] {
  const isFigureLine = (line: Line): boolean => figures.some(({ matches }) => matches[0]?.segment === line.segment);
  return phrases.flatMap((phrase) => {
    const { match } = phrase;
    const isPeriodOnly =
      phrase.kind === 'date' &&
      figures.length > 0 &&
      (!phrase.date.readings[0]?.month || !match?.range || isFigureLine(match));
    return match && !isPeriodOnly ? match : [];
  });
}

/** The lines that bear on each statement, taken from all statements in turn until the length is used up. */
function selectLines(evidence: EvidenceSet, questions: Question[]): LineSelection {
  const wordCount = questions.reduce((sum, { statement }) => sum + statement.text.split(' ').length, 0);
  const selection = new LineSelection(Math.max(EXCERPT_LENGTH.min, wordCount * EXCERPT_LENGTH.perWord));
  const addInTurn = (lists: Line[][], isGenerous: boolean): void => {
    for (let rank = 0; lists.some((lines) => rank < lines.length); rank++)
      for (const line of lists.flatMap((lines) => lines[rank] ?? [])) selection.addInContext(line, isGenerous);
  };
  const located = questions.map(({ statement, supports }) => [
    ...statement.figures.flatMap((figure) => [
      ...(supports.get(figure)?.lines.slice(0, 4) ?? []),
      ...[figure.conflict ?? []].flat(),
    ]),
    ...listPhraseLines(statement),
  ]);
  const alternatives = questions.map(({ statement }) =>
    statement.figures.flatMap((figure) =>
      figure.isTied ? [] : [...figure.nearest.slice(0, 1), ...pickMatches(figure)],
    ),
  );
  const related = questions.map(({ statement }) => findCoveringLines(evidence, statement));
  addInTurn(located, false);
  addInTurn(
    related.map((lines) => lines.slice(0, 2)),
    false,
  );
  addInTurn(alternatives, false);
  addInTurn(related, false);
  for (const { text, origin, isInstruction, firstId, indexed } of evidence.sources.toReversed())
    if (origin.tool && !isInstruction && text.length <= MAX_PICKED_SOURCE_LENGTH)
      selection.addLines(indexed.document.parts.flatMap((_, index) => listLines(evidence.getPassage(firstId + index))));
  addInTurn(located, true);
  addInTurn(related, true);
  return selection;
}

/** Of many, those that have a figure of the statements, and then those that share the most terms with them. */
function listWorkedOut(questions: Question[], earlierClaims: Claim[]): object[] | undefined {
  const open = questions.flatMap(({ statement }) => statement.figures.filter(({ isTied }) => !isTied));
  if (open.length === 0 || earlierClaims.length === 0) return undefined;
  const terms = new Set(open.flatMap(({ subject }) => subject.terms));
  const figures = new Set(open.map(({ text }) => text));
  const rateClaim = ({ text, derived = [] }: Claim): number =>
    (derived.some(({ figure }) => figures.has(figure)) ? 100 : 0) +
    listTerms(text).filter((term) => terms.has(term)).length;
  return earlierClaims
    .map((claim) => ({ claim, rating: rateClaim(claim) }))
    .sort((a, b) => b.rating - a.rating)
    .slice(0, MAX_WORKED_OUT_COUNT)
    .map(({ claim }) => ({ text: clip(claim.text, 600), figures: claim.derived?.map(({ figure }) => figure) }));
}

/** How many of the first passages the judges of a step's siblings are sent too. */
function countSharedPassages(evidence: EvidenceSet, sharedTexts: string[]): number {
  const isShared = ({ source, index }: Line['passage']): boolean =>
    sharedTexts.some(
      (text) => source.text.startsWith(text) && (source.indexed.document.parts[index]?.end ?? 0) <= text.length,
    );
  const index = evidence.listPassages().findIndex((passage) => !isShared(passage));
  return index < 0 ? evidence.passageCount : index;
}

/** One ruling for each question, in order. */
export async function requestRulings(
  judge: Judge,
  evidence: EvidenceSet,
  questions: Question[],
  { earlierClaims, isSkeptical, isRepeated }: RequestOptions,
): Promise<Ruling[]> {
  const isWhole = isSentWhole(evidence);
  const selection = isWhole ? undefined : selectLines(evidence, questions);
  const excerpts = selection?.listExcerpts() ?? formatExcerpts(evidence.listPassages());
  const maxLookupCount = Math.ceil(LOOKUP_COUNT.min + questions.length * LOOKUP_COUNT.perStatement);
  const material = {
    evidence: excerpts,
    worked_out: listWorkedOut(questions, earlierClaims),
    statements: questions.map(describeQuestion),
    max_lookups: selection && maxLookupCount,
  };
  const sharedCounts = isWhole
    ? [countSharedPassages(evidence, judge.alike?.evidence ?? []), isRepeated ? excerpts.length : 0]
    : [];
  const { rulings } = await askJudge(judge, {
    instructions:
      RULING_INSTRUCTIONS + (isWhole ? '' : SEARCH_INSTRUCTIONS) + (isSkeptical ? SKEPTIC_INSTRUCTIONS : ''),
    material,
    schema: rulingsSchema,
    sharedStarts: sharedCounts.filter(Boolean).map((count) => ({ evidence: excerpts.slice(0, count) })),
    tools: selection ? createEvidenceTools(evidence, selection, questions.length, maxLookupCount) : [],
  });
  const message = `The judge did not rule once on each of ${questions.length} statements.`;
  return questions.map((_, index) => parseRuling(getOnlyAnswer(rulings, index + 1, message)));
}
